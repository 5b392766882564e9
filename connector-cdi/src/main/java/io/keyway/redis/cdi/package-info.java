/**
 * Injection of {@link io.keyway.redis.Redis} and {@link io.keyway.redis.RedisConnectionFactory},
 * the qualifier {@link io.keyway.redis.cdi.RedisFactory} for further factories, and {@link
 * io.keyway.redis.cdi.JsonCodec} for objects as values.
 */
@NullMarked
package io.keyway.redis.cdi;

import org.jspecify.annotations.NullMarked;
