/**
 * Redis and Valkey for Jakarta EE. Start at {@link io.keyway.redis.Redis} for single commands,
 * {@link io.keyway.redis.RedisConnectionFactory} for connections, or {@link
 * io.keyway.redis.RedisClient} without a container.
 */
@NullMarked
package io.keyway.redis;

import org.jspecify.annotations.NullMarked;
