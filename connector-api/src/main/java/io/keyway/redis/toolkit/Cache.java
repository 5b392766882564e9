package io.keyway.redis.toolkit;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Values kept in Redis in front of a slower source, such as a database. It is thread-safe, and has
 * nothing to close.
 *
 * <pre>{@code
 * Cache<Product> products = toolkit.cache("products", PRODUCT, Duration.ofMinutes(10));
 *
 * Product product = products.get(id, this::findInDatabase);
 * products.evict(id); // after changing the row
 * }</pre>
 *
 * @param <V> the type of the values
 */
public interface Cache<V> extends TypedCache<String, V> {
  @Override
  @Nullable V get(String key, Function<? super String, ? extends @Nullable V> loader);

  @Override
  void evict(String key);

  /**
   * Returns a view of the same entries with keys of another type.
   *
   * @param formatter returns the same text for equal keys on every server, and different text for
   *     different keys
   * @param parser the inverse of {@code formatter}
   */
  <K> TypedCache<K, V> withKeys(
      Function<? super K, String> formatter, Function<String, ? extends K> parser);

  /**
   * Returns a view of the same entries with keys of another type.
   *
   * @throws IllegalArgumentException unless {@code keyType} is {@code String}, {@code Integer},
   *     {@code Long}, {@code UUID} or an enum
   */
  default <K> TypedCache<K, V> withKeys(Class<K> keyType) {
    return withKeys(CacheKeys::formatKey, CacheKeys.getParser(keyType));
  }

  /**
   * A cache's counters in this JVM.
   *
   * @param hits reads of a key that found a value or a cached null, fresh or stale
   * @param misses all other reads, those that waited for another's load included
   * @param loads runs of a loader
   * @param failures reads, fills and puts that Redis failed, values that could not be decoded, and
   *     failed calls of a write-behind writer
   * @param failedEvictions evictions that Redis did not confirm at the first attempt
   */
  record Counts(long hits, long misses, long loads, long failures, long failedEvictions) {}
}
