package io.keyway.redis.commands;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a class whose static methods define typed commands. The build copies each definition, with
 * its Javadoc and without its first parameter, into the generated interfaces:
 *
 * <ul>
 *   <li>{@code Command<T> name(Codecs<K, V> codecs, ...)} goes into all three forms. {@code Long},
 *       {@code Double}, {@code Boolean} and {@code Void} results are primitive in the blocking one.
 *   <li>{@code T name(BlockingCommands<K, V> commands, ...)} is built of several calls, and goes
 *       into the blocking form only.
 *   <li>A last parameter of type {@code Collection} adds a varargs overload.
 *   <li>Methods that are private or take neither first are helpers.
 * </ul>
 */
@Retention(RetentionPolicy.SOURCE)
@Target(ElementType.TYPE)
@interface CommandGroup {}
