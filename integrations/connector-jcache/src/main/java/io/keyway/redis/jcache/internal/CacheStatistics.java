package io.keyway.redis.jcache.internal;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import javax.cache.management.CacheStatisticsMXBean;

/** One cache's statistics in this JVM. While they are disabled, it records nothing. */
final class CacheStatistics implements CacheStatisticsMXBean {
  private final LongAdder hitCount = new LongAdder();
  private final LongAdder missCount = new LongAdder();
  private final LongAdder putCount = new LongAdder();
  private final LongAdder removalCount = new LongAdder();
  private final LongAdder getNanos = new LongAdder();
  private final LongAdder putNanos = new LongAdder();
  private final LongAdder removalNanos = new LongAdder();
  private volatile boolean enabled;

  void setEnabled(boolean enabled) {
    this.enabled = enabled;
  }

  /** Returns the {@code startNanos} of an operation, or zero while statistics are disabled. */
  long startTimer() {
    return enabled ? System.nanoTime() : 0;
  }

  void recordGet(boolean isHit, long startNanos) {
    recordGets(isHit ? 1 : 0, isHit ? 0 : 1, startNanos);
  }

  void recordGets(int hits, int misses, long startNanos) {
    if (startNanos != 0) {
      hitCount.add(hits);
      missCount.add(misses);
      getNanos.add(System.nanoTime() - startNanos);
    }
  }

  void recordWrites(int puts, int removals, long startNanos) {
    if (startNanos != 0 && puts + removals > 0) {
      putCount.add(puts);
      removalCount.add(removals);
      (puts > 0 ? putNanos : removalNanos).add(System.nanoTime() - startNanos);
    }
  }

  @Override
  public void clear() {
    Stream.of(hitCount, missCount, putCount, removalCount, getNanos, putNanos, removalNanos)
        .forEach(LongAdder::reset);
  }

  @Override
  public long getCacheHits() {
    return hitCount.sum();
  }

  @Override
  public float getCacheHitPercentage() {
    return divide(getCacheHits(), getCacheGets()) * 100;
  }

  @Override
  public long getCacheMisses() {
    return missCount.sum();
  }

  @Override
  public float getCacheMissPercentage() {
    return divide(getCacheMisses(), getCacheGets()) * 100;
  }

  @Override
  public long getCacheGets() {
    return getCacheHits() + getCacheMisses();
  }

  @Override
  public long getCachePuts() {
    return putCount.sum();
  }

  @Override
  public long getCacheRemovals() {
    return removalCount.sum();
  }

  /** Returns zero: Redis does not report which cache's keys it evicts. */
  @Override
  public long getCacheEvictions() {
    return 0;
  }

  @Override
  public float getAverageGetTime() {
    return divide(getNanos.sum(), getCacheGets()) / 1000;
  }

  @Override
  public float getAveragePutTime() {
    return divide(putNanos.sum(), getCachePuts()) / 1000;
  }

  @Override
  public float getAverageRemoveTime() {
    return divide(removalNanos.sum(), getCacheRemovals()) / 1000;
  }

  private static float divide(long dividend, long divisor) {
    return divisor == 0 ? 0 : (float) dividend / divisor;
  }
}
