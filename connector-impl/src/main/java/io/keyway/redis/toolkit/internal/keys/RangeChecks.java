package io.keyway.redis.toolkit.internal.keys;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Validates numeric arguments before they reach a script. */
public final class RangeChecks {
  /** Keeps sums of microseconds within the exact integer range of Lua's numbers. */
  private static final Duration MAX_DURATION = Duration.ofDays(3650);

  private RangeChecks() {}

  public static int checkCount(String parameterName, int value, int max) {
    if (value < 1 || value > max) {
      throw new IllegalArgumentException(
          parameterName + " must be between 1 and " + max + ", but is " + value);
    }
    return value;
  }

  public static Duration checkDuration(String parameterName, Duration value, long minMillis) {
    if (requireNonNull(value, parameterName).compareTo(Duration.ofMillis(minMillis)) < 0
        || value.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException(
          "%s must be between %sms and %s days, but is %s"
              .formatted(parameterName, minMillis, MAX_DURATION.toDays(), value));
    }
    return value;
  }
}
