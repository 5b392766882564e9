/**
 * A small shop that keeps all its state in Redis. Read {@link io.keyway.redis.sample.Visits} for a
 * single command, {@link io.keyway.redis.sample.Carts} for a MULTI..EXEC block, and {@link
 * io.keyway.redis.sample.Orders} for an optimistic transaction and JSON values.
 */
@NullMarked
package io.keyway.redis.sample;

import org.jspecify.annotations.NullMarked;
