package io.keyway.redis.toolkit.internal.cache.region;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/** Converts {@link System#nanoTime()} to a lower bound of one Redis server's time. */
final class RedisClock {
  /** The clocks' rates are assumed to differ by at most one part in this many. */
  static final long DRIFT_DIVISOR = 5_000;

  private static final long STEP_TOLERANCE_MICROS = MILLISECONDS.toMicros(50);
  private static final long MAX_SAMPLE_AGE_NANOS = SECONDS.toNanos(1);

  private boolean sampled;
  private long lastSampleNanos;

  // The sample that gives the greatest lower bound.
  private long baseMicros;
  private long baseNanos;

  // The upper bound that the last sample gives.
  private long lastSampleMicros;
  private long lastSentNanos;

  /** Returns zero if there is no sample. */
  synchronized long toLowerBound(long localNanos) {
    long elapsedNanos = localNanos - baseNanos;
    long minElapsedNanos = elapsedNanos - Math.abs(elapsedNanos) / DRIFT_DIVISOR;
    return sampled ? baseMicros + Math.floorDiv(minElapsedNanos, 1000) : 0;
  }

  synchronized boolean hasRecentSample() {
    return sampled && System.nanoTime() - lastSampleNanos < MAX_SAMPLE_AGE_NANOS;
  }

  /**
   * Adds the time that Redis reported for a call.
   *
   * @return whether Redis's clock has stepped, which makes earlier conversions invalid
   */
  synchronized boolean addSample(long redisMicros, long sentNanos, long receivedNanos) {
    long maxElapsedMicros = Math.max(0, receivedNanos - lastSentNanos) / 1000;
    long upperBound = lastSampleMicros + maxElapsedMicros + maxElapsedMicros / DRIFT_DIVISOR;
    boolean stepped =
        sampled
            && (redisMicros < toLowerBound(sentNanos) - STEP_TOLERANCE_MICROS
                || redisMicros > upperBound + STEP_TOLERANCE_MICROS);
    if (redisMicros >= toLowerBound(receivedNanos) || redisMicros < toLowerBound(sentNanos)) {
      baseMicros = redisMicros;
      baseNanos = receivedNanos;
    }
    sampled = true;
    lastSampleNanos = receivedNanos;
    lastSampleMicros = redisMicros;
    lastSentNanos = sentNanos;
    return stepped;
  }
}
