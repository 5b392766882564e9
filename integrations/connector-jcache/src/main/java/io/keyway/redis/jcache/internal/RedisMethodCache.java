package io.keyway.redis.jcache.internal;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import io.keyway.redis.jcache.internal.EntryStore.Operation;
import io.keyway.redis.jcache.internal.EntryStore.Write;
import io.keyway.redis.jcache.keys.DefaultCacheKey;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.Quantities;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Accesses a {@link RedisCache}'s entries with the guarantees of the toolkit's {@link Cache}. */
final class RedisMethodCache<K, V> implements MethodCache {
  private static final System.Logger LOG = System.getLogger(RedisMethodCache.class.getName());
  private static final String TTL_SETTING = "keyway.jcache.ttl";
  private static final Duration DEFAULT_TTL = Duration.ofMinutes(10);
  private static final Duration MAX_TTL = Duration.ofDays(3653);

  /** {@code key} is null in a decoded instance. */
  private record KeyedValue<K, V>(@Nullable EncodedKey<K> key, V value) {}

  private final RedisCache<K, V> cache;
  private final CacheStatistics statistics;
  private final Cache<KeyedValue<K, V>> entries;
  private final long ttlMillis;
  private final boolean acceptsDefaultKeys;

  RedisMethodCache(RedisCache<K, V> cache, ApplicationSettings settings) {
    this.cache = cache;
    statistics = cache.management.statistics;
    acceptsDefaultKeys =
        cache.management.copyConfiguration().getKeyType().isAssignableFrom(DefaultCacheKey.class);
    long policyTtl = cache.expiry.getCreationTtl();
    CacheOptions options =
        policyTtl > 0
            ? CacheOptions.ttl(Duration.ofMillis(Math.min(policyTtl, MAX_TTL.toMillis()))).jitter(0)
            : settings
                .find(
                    TTL_SETTING,
                    "a duration such as 10m",
                    text -> CacheOptions.ttl(Quantities.parseDuration(text)))
                .orElse(CacheOptions.ttl(DEFAULT_TTL));
    ttlMillis = policyTtl == Expiry.EXPIRED ? Expiry.EXPIRED : options.ttl().toMillis();
    entries =
        cache
            .store
            .openEngine(options.absentTtl(Duration.ZERO))
            .asCache(
                Codec.of(
                    entry -> cache.codec.encodeEntry(requireNonNull(entry.key()), entry.value()),
                    bytes -> new KeyedValue<>(null, cache.codec.decodeValueOrThrow(bytes))));
  }

  /** A cache that is configured with a specific key type takes a single argument as its key. */
  @SuppressWarnings("unchecked") // The codec checks the type.
  private EncodedKey<K> encodeKey(Object key) {
    cache.checkOpen();
    if (!acceptsDefaultKeys && key instanceof DefaultCacheKey defaultKey) {
      return cache.codec.encodeKey((K) defaultKey.unwrapSingleArgument());
    }
    return cache.codec.encodeKey((K) key);
  }

  @SuppressWarnings("unchecked") // The codec checks the type.
  private V castValue(Object value) {
    return (V) value;
  }

  @Override
  public @Nullable Object get(Object key, Supplier<@Nullable Object> loader) {
    EncodedKey<K> encodedKey = encodeKey(key);
    if (ttlMillis == Expiry.EXPIRED) {
      return loader.get();
    }
    long startNanos = statistics.startTimer();
    var missed = new AtomicBoolean();
    KeyedValue<K, V> result =
        entries.get(
            encodedKey.text(),
            _ -> {
              missed.set(true);
              statistics.recordGet(false, startNanos);
              Object value = loader.get();
              statistics.recordWrites(value == null ? 0 : 1, 0, statistics.startTimer());
              return value == null ? null : new KeyedValue<>(encodedKey, castValue(value));
            });
    if (!missed.get()) {
      statistics.recordGet(true, startNanos);
      runIgnoringOutage(() -> cache.recordAccess(List.of(encodedKey.text())));
    }
    return result == null ? null : result.value();
  }

  @Override
  public @Nullable Object getIfPresent(Object key) {
    long startNanos = statistics.startTimer();
    KeyedValue<K, V> result = entries.getIfPresent(encodeKey(key).text());
    statistics.recordGet(result != null, startNanos);
    return result == null ? null : result.value();
  }

  @Override
  public void put(Object key, Object value) {
    EncodedKey<K> encodedKey = encodeKey(key);
    long startNanos = statistics.startTimer();
    cache.backingStore.write(encodedKey.key(), castValue(value));
    if (ttlMillis != Expiry.EXPIRED) {
      var entry = new KeyedValue<>(encodedKey, castValue(value));
      runIgnoringOutage(() -> entries.put(encodedKey.text(), entry));
      statistics.recordWrites(1, 0, startNanos);
    }
  }

  @Override
  public void putException(Object key, Exception exception) {
    try {
      EncodedKey<K> encodedKey = encodeKey(key);
      byte[] stored = cache.codec.encodeEntry(encodedKey, castValue(exception));
      var write = new Write(encodedKey.text(), Operation.PUT, stored, ttlMillis, ttlMillis);
      runIgnoringOutage(() -> cache.store.writeAll(List.of(write), false));
    } catch (CacheException | ClassCastException e) { // The method's exception takes precedence.
      LOG.log(Level.WARNING, "Cannot cache an exception: {0}", e.getMessage());
    }
  }

  @Override
  public void remove(Object key) {
    EncodedKey<K> encodedKey = encodeKey(key);
    long startNanos = statistics.startTimer();
    cache.backingStore.write(encodedKey.key(), null);
    runIgnoringOutage(() -> entries.evict(encodedKey.text()));
    statistics.recordWrites(0, 1, startNanos);
  }

  @Override
  public void removeAll() {
    cache.checkOpen();
    if (cache.backingStore.isWriteThrough()) {
      cache.removeAll();
    }
    runIgnoringOutage(entries::clear);
  }

  /** The engine logs a failed put, eviction or clear, and evicts in the background. */
  private static void runIgnoringOutage(Runnable operation) {
    try {
      operation.run();
    } catch (RedisException | CacheException e) {
      if (e instanceof RedisException failure && failure.reason() == Reason.CODEC) {
        throw e;
      }
      LOG.log(Level.DEBUG, "A cache operation failed: {0}", e.getMessage());
    }
  }
}
