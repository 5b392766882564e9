package io.keyway.redis.util;

import java.util.concurrent.ThreadLocalRandom;

/** Exponential backoff: the delay doubles up to {@code maxDelayNanos}. Not thread-safe. */
public final class Backoff {
  private final long initialDelayNanos;
  private final long maxDelayNanos;
  private long delayNanos;

  public Backoff(long initialDelayNanos, long maxDelayNanos) {
    this.initialDelayNanos = initialDelayNanos;
    this.maxDelayNanos = maxDelayNanos;
    this.delayNanos = initialDelayNanos;
  }

  public long nextDelayNanos() {
    long currentNanos = delayNanos;
    delayNanos = Math.min(2 * delayNanos, maxDelayNanos);
    return currentNanos;
  }

  /** Returns 50% to 100% of the next delay, so that clients do not all retry at once. */
  public long nextJitteredDelayNanos() {
    long boundNanos = nextDelayNanos();
    return ThreadLocalRandom.current().nextLong(boundNanos / 2, boundNanos);
  }

  public void reset() {
    delayNanos = initialDelayNanos;
  }
}
