package io.keyway.redis.consumer;

import java.util.concurrent.TimeUnit;

/** Tracks when a periodic task is due. The task is initially due. */
final class IntervalTimer {
  private final long intervalNanos;
  private long dueNanos = System.nanoTime();

  IntervalTimer(long intervalNanos) {
    this.intervalNanos = intervalNanos;
  }

  boolean isDue() {
    return System.nanoTime() - dueNanos >= 0;
  }

  /** Returns the time until it is due, rounded up. */
  long getRemainingMillis() {
    return Math.max(0, TimeUnit.NANOSECONDS.toMillis(dueNanos - System.nanoTime() + 999_999));
  }

  void restart() {
    dueNanos = System.nanoTime() + intervalNanos;
  }

  /** Makes it due after {@code millis}, or after the interval if that is shorter. */
  void setDueInMillis(long millis) {
    dueNanos = System.nanoTime() + Math.min(TimeUnit.MILLISECONDS.toNanos(millis), intervalNanos);
  }
}
