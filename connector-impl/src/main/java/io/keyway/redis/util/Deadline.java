package io.keyway.redis.util;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/**
 * A span of time that began at submission.
 *
 * @param start a reading of {@link System#nanoTime()}
 */
public record Deadline(long start, long nanos) {
  /** Decades, yet small enough that sums of spans and clock readings do not overflow. */
  public static final long FOREVER = Long.MAX_VALUE / 8;

  public static Deadline after(Duration timeout) {
    return after(nanos(timeout));
  }

  public static Deadline after(long nanos) {
    return new Deadline(System.nanoTime(), Math.min(nanos, FOREVER));
  }

  /** Returns a timeout that a caller passed, in nanoseconds. */
  public static long nanos(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("a timeout must be positive, but is " + timeout);
    }
    return Math.min(NANOSECONDS.convert(timeout), FOREVER);
  }

  public long remainingNanos() {
    return nanos - (System.nanoTime() - start);
  }

  /** Formats a span as settings spell it: {@code 5s}, {@code 250ms}. */
  public static String format(long nanos) {
    long millis = NANOSECONDS.toMillis(nanos);
    return millis >= 1000 && millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
  }

  @Override
  public String toString() {
    return format(nanos);
  }
}
