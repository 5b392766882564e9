package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Classifies an {@link IoLoop}'s load, which decides how threads wait for replies. Only the loop's
 * owner records; any thread may call {@link #isSaturated}.
 */
final class LoadMonitor {
  private static final int LENDING_SCORE = 8;
  private static final int MAX_SCORE = 16;

  /** Lending continues while fewer than one in three iterations is contended. */
  private static final int CONTENTION_PENALTY = 2;

  /** Beyond this round trip, threads wait for the network, and yielding would only burn CPU. */
  private static final long LOW_LATENCY_NANOS = MICROSECONDS.toNanos(150);

  /** With longer intervals between replies, a thread would yield to an idle core. */
  private static final long SATURATED_INTERVAL_NANOS = MICROSECONDS.toNanos(50);

  private static final long WINDOW_NANOS = MILLISECONDS.toNanos(20);

  private volatile boolean saturated;
  private boolean lowLatency;
  private int uncontendedScore;
  private long windowStartNanos;
  private long windowRequestCount;

  LoadMonitor(long nowNanos) {
    windowStartNanos = nowNanos;
  }

  void recordRoundTrip(long nanos) {
    lowLatency = nanos < LOW_LATENCY_NANOS;
  }

  /**
   * Records an iteration that answered {@code requestCount} requests.
   *
   * @param uncontended whether that was one blocking request, with no other in flight
   */
  void recordIteration(int requestCount, boolean uncontended, long nowNanos) {
    uncontendedScore =
        Math.clamp(uncontendedScore + (uncontended ? 1 : -CONTENTION_PENALTY), 0, MAX_SCORE);
    windowRequestCount += requestCount;
    long elapsedNanos = nowNanos - windowStartNanos;
    if (elapsedNanos >= WINDOW_NANOS) {
      saturated =
          lowLatency
              && !isMostlyUncontended()
              && windowRequestCount * SATURATED_INTERVAL_NANOS >= elapsedNanos;
      windowStartNanos = nowNanos;
      windowRequestCount = 0;
    }
  }

  /** Records that no caller borrowed the released loop. */
  void recordIdle() {
    uncontendedScore = 0;
  }

  /** Returns whether there is so little to batch that callers should run the loop themselves. */
  boolean isMostlyUncontended() {
    return uncontendedScore >= LENDING_SCORE;
  }

  /** Returns whether replies are so frequent that yielding costs less than parking. */
  boolean isSaturated() {
    return saturated;
  }
}
