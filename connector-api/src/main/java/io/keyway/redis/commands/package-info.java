/** The typed commands in their three forms, with their options and results. */
@NullMarked
package io.keyway.redis.commands;

import org.jspecify.annotations.NullMarked;
