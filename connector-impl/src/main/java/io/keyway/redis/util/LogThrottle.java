package io.keyway.redis.util;

import java.util.concurrent.atomic.AtomicLong;

/** Permits one log message per interval, starting with the first. Thread-safe. */
public final class LogThrottle {
  private final long intervalNanos;
  private final AtomicLong lastPermitNanos;

  public LogThrottle(long intervalNanos) {
    this.intervalNanos = intervalNanos;
    this.lastPermitNanos = new AtomicLong(System.nanoTime() - intervalNanos);
  }

  /** Returns whether to log at {@code nowNanos}, a reading of {@link System#nanoTime()}. */
  public boolean tryAcquire(long nowNanos) {
    long lastNanos = lastPermitNanos.get();
    return nowNanos - lastNanos >= intervalNanos
        && lastPermitNanos.compareAndSet(lastNanos, nowNanos);
  }
}
