package io.keyway.redis.toolkit;

import io.keyway.redis.RedisException;
import org.jspecify.annotations.Nullable;

/**
 * A cache whose puts reach the source later. They wait in Redis until the {@link CacheWriter} of
 * some server has written them: at least once, in batches, and only the latest value of each key.
 * The writer runs on a background thread, outside any transaction. A miss returns a value that is
 * still pending without running the loader.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public interface WriteBehindCache<K, V> extends TypedCache<K, V>, AutoCloseable {
  /**
   * Returns once the write is in Redis. In a Jakarta transaction it is an {@code onCommit()} write.
   * An eviction or a clear does not cancel it.
   *
   * @param value not null
   * @throws RedisException with reason {@code LIMIT_EXCEEDED} if {@code maxBacklog} other keys are
   *     pending, or another if Redis failed
   */
  @Override
  void put(K key, @Nullable V value);

  /** Queries how many keys wait for a writer, on all servers. */
  long countPendingWrites();

  /**
   * Stops this server's writer, and waits for its running call. Undeployment also stops it. Pending
   * writes stay in Redis.
   */
  @Override
  void close();
}
