/**
 * What an administrator can set. {@link io.keyway.redis.config.Setting} defines each setting, and
 * {@link io.keyway.redis.config.Settings} holds checked values from a URL or from properties.
 *
 * <p>No message from this package repeats a rejected value: a mistyped URL can move part of a
 * password into any other setting.
 */
@NullMarked
package io.keyway.redis.config;

import org.jspecify.annotations.NullMarked;
