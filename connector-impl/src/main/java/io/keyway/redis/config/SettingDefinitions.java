package io.keyway.redis.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the class from whose public fields the build generates {@code FactoryProperties} and the
 * {@code config-property} elements of ra.xml. Each field's initializer must be a call whose first
 * argument is the setting's name as a string literal. A call of {@code secret} makes the property
 * confidential.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.SOURCE)
@interface SettingDefinitions {}
