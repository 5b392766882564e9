package io.keyway.redis.jcache.internal;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** A requested put, or a removal if {@code value} and its {@code stored} bytes are null. */
@SuppressWarnings("ArrayRecordComponent")
record Change<K, V>(EncodedKey<K> key, @Nullable V value, byte @Nullable [] stored) {
  static <K, V> Change<K, V> put(EntryCodec<K, V> codec, EncodedKey<K> key, V value) {
    return new Change<>(key, value, codec.encodeEntry(key, value));
  }

  static <K, V> Change<K, V> remove(EncodedKey<K> key) {
    return new Change<>(key, null, null);
  }

  Cache.Entry<K, V> toEntry() {
    return new RedisCacheEntry<>(key.key(), requireNonNull(value));
  }
}
