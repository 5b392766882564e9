package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import org.jspecify.annotations.Nullable;

/**
 * One named cache with a scope and a codec. Its mutable state is in the {@link CacheStore}.
 *
 * @param sourceCodec for pending writes, which another version of the class must still decode
 * @param codec for entries
 * @param <V> the type of the values
 */
record CacheView<V>(
    ExtensionContext context,
    CacheStore store,
    CacheDefinition cache,
    Codec<V> sourceCodec,
    Codec<V> codec) {
  CacheStats stats() {
    return cache.stats();
  }

  /** Returns a null reply for null. */
  Reply encodeValue(@Nullable V value) {
    return encodeValue(codec, value);
  }

  Reply encodeValue(Codec<V> valueCodec, @Nullable V value) {
    try {
      return value == null
          ? Reply.ofNull()
          : Reply.of(Reply.Type.BULK_STRING, requireNonNull(valueCodec.encode(value)));
    } catch (RuntimeException e) {
      throw new RedisException(
          Reason.CODEC,
          false,
          "the codec could not encode a value for the cache " + stats().name,
          e);
    }
  }
}
