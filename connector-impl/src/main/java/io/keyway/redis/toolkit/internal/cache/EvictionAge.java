package io.keyway.redis.toolkit.internal.cache;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The time since an entry's last eviction or its cache's last clear, as measured by Redis.
 *
 * @param micros -1 if none is recorded
 * @param readTimeNanos the {@link System#nanoTime()} of the measurement
 */
record EvictionAge(long micros, long readTimeNanos) {
  /** A read that takes longer no longer shows when Redis measured the age. */
  private static final long SLOW_READ_NANOS = MILLISECONDS.toNanos(20);

  /**
   * Returns {@code readTimeNanos} for a read that was sent at {@code sentNanos} and has just ended.
   */
  static long computeReadTime(long sentNanos) {
    long receivedNanos = System.nanoTime();
    return receivedNanos - sentNanos > SLOW_READ_NANOS ? receivedNanos : sentNanos;
  }

  /**
   * Returns whether a value that the caller reads from the source may predate the last clear. Call
   * it once the entry has the caller's token: a later clear removes that.
   */
  static boolean mayPredateClear(
      CacheStore store,
      CallerContext caller,
      CacheDefinition cache,
      @Nullable CacheTransaction transaction) {
    Duration holdOff = cache.options().holdOff();
    if (transaction == null && holdOff.isZero()) {
      return false;
    }
    CacheEntry record = cache.createClearRecord();
    long sentNanos = System.nanoTime();
    long micros;
    try {
      micros = store.executor.execute(caller, record.key(), record.buildReadEvictionAge());
    } catch (RedisException e) {
      cache.stats().recordFailure(String.valueOf(e.getMessage()));
      return true;
    }
    return micros >= 0
        && (micros < MICROSECONDS.convert(holdOff)
            || new EvictionAge(micros, computeReadTime(sentNanos))
                .mayFollowStartOf(transaction, record));
  }

  /**
   * A transaction that began before the eviction may still read the old row, from its snapshot or
   * its persistence context.
   */
  boolean mayFollowStartOf(@Nullable CacheTransaction transaction, CacheEntry entry) {
    long ageNanos =
        micros < 0 ? entry.computeMinEvictionRetention().toNanos() : MICROSECONDS.toNanos(micros);
    return transaction != null && readTimeNanos - transaction.startNanos > ageNanos;
  }
}
