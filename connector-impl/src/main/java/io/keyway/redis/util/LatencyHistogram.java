package io.keyway.redis.util;

import java.time.Duration;
import java.util.Arrays;

/**
 * An immutable histogram of how long calls took. Each doubling of the time has eight buckets, so a
 * percentile is at most an eighth too high.
 */
public final class LatencyHistogram {
  private static final int STEP_BITS = 3;
  private static final int STEPS = 1 << STEP_BITS;

  /** The unit is 1024 ns, which takes a shift where a microsecond would take a division. */
  private static final int UNIT_BITS = 10;

  /** The last one ends at 137 seconds, and takes whatever is longer too. */
  static final int BUCKETS = 25 * STEPS;

  public static final LatencyHistogram NONE = new LatencyHistogram(new long[BUCKETS]);

  private final long[] counts;

  LatencyHistogram(long[] counts) {
    this.counts = counts;
  }

  static int bucketOf(long nanos) {
    long units = Math.max(0, nanos) >> UNIT_BITS;
    int doublings = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(units) - STEP_BITS - 1);
    return Math.min(BUCKETS - 1, doublings * STEPS + (int) (units >> doublings));
  }

  private static long endOf(int bucket) {
    int doublings = Math.max(0, bucket / STEPS - 1);
    return (bucket - doublings * STEPS + 1L) << (doublings + UNIT_BITS);
  }

  public long count() {
    return Arrays.stream(counts).sum();
  }

  /** Returns the time within which this share of the calls ended, or zero if there were none. */
  public Duration percentile(double percent) {
    if (!(percent >= 0 && percent <= 100)) {
      throw new IllegalArgumentException("a percentile is from 0 to 100, but is " + percent);
    }
    long rank = Math.max(1, (long) Math.ceil(count() * percent / 100));
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      rank -= counts[bucket];
      if (rank <= 0) {
        return Duration.ofNanos(endOf(bucket));
      }
    }
    return Duration.ZERO;
  }

  public LatencyHistogram plus(LatencyHistogram other) {
    long[] sum = new long[BUCKETS];
    Arrays.setAll(sum, bucket -> counts[bucket] + other.counts[bucket]);
    return new LatencyHistogram(sum);
  }

  @Override
  public String toString() {
    return count() + " calls, median " + percentile(50);
  }
}
