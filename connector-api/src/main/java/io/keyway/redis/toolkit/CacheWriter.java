package io.keyway.redis.toolkit;

import java.util.Map;

/**
 * Writes a cache's values to their source, such as a database.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface CacheWriter<K, V> {
  /** Writes all of the entries, or throws. */
  void write(Map<K, V> entries);
}
