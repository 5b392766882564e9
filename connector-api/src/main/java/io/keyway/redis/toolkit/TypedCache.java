package io.keyway.redis.toolkit;

import io.keyway.redis.RedisException;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Cache} whose keys have any type, from {@link Cache#withKeys}. It is thread-safe, and has
 * nothing to close.
 *
 * <p>In a Jakarta transaction, others see its loads, puts, evictions and clears only after the
 * commit. A failure to apply them then is logged, and not thrown.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public interface TypedCache<K, V> {
  /**
   * Returns the cached value, or else runs the loader on this thread and caches its result. Of all
   * callers on all servers who miss a key at once, one loads and the others wait for it. If Redis
   * fails or the stored value cannot be decoded, the loader runs.
   *
   * @param loader returns null if there is no such value, which is cached too. Its exception
   *     propagates to this caller only, and nothing is cached.
   * @return null if there is no such value
   */
  @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader);

  /**
   * As {@link #get} for several keys. Hits take one round trip per node, and the misses one call of
   * the loader. It is called again only for keys whose load by another caller was not stored.
   *
   * @param loader omits the keys that have no value
   * @return the keys that have a value, in their given order
   */
  Map<K, V> getAll(
      Collection<? extends K> keys, Function<? super Set<K>, ? extends Map<K, ? extends V>> loader);

  /** Returns the cached value, or null if there is no fresh one or Redis fails. */
  @Nullable V getIfPresent(K key);

  /**
   * Stores a value, and prevents every running load from storing its result. Call it in the Jakarta
   * transaction that changes the source. If another change of the key overlaps with that, the key
   * is evicted instead, since either could be the later one in the source.
   *
   * @param value null to cache that there is no such value
   * @throws RedisException as {@link #evict} does, if the previous value may still be cached
   */
  void put(K key, @Nullable V value);

  /**
   * Removes the value, and prevents every running load from storing its result. Call it after
   * changing the source, or anywhere in the Jakarta transaction that does so. Until the commit,
   * that transaction bypasses the cache for this key.
   *
   * @throws RedisException if Redis did not confirm it, in which case it is retried in the
   *     background
   */
  void evict(K key);

  /** As {@link #evict} for several keys, with one round trip per node. */
  void evictAll(Collection<? extends K> keys);

  /**
   * As {@link #evict} for all keys. It finds them with SCAN, so it does not block Redis, but takes
   * time in proportion to all the keys that Redis has.
   */
  void clear();

  /** Returns the counts of this factory's caches with this namespace and name. */
  Cache.Counts counts();

  /**
   * Returns a view whose {@link #put} first calls {@code writer}, on the caller's thread and in its
   * transaction. If that throws, the key is evicted and the exception propagates. The value must
   * not be null.
   */
  TypedCache<K, V> writeThrough(CacheWriter<K, V> writer);

  /** As {@link #writeBehind(CacheWriter, WriteBehindOptions)}, with the default options. */
  default WriteBehindCache<K, V> writeBehind(CacheWriter<K, V> writer) {
    return writeBehind(writer, WriteBehindOptions.DEFAULT);
  }

  /**
   * Starts passing this cache's pending writes to {@code writer}, and returns the view whose {@link
   * #put} adds to them. Call it once on each server, at startup.
   */
  WriteBehindCache<K, V> writeBehind(CacheWriter<K, V> writer, WriteBehindOptions options);
}
