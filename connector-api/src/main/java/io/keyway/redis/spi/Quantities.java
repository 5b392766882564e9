package io.keyway.redis.spi;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the durations and sizes of all settings. The message of an {@link
 * IllegalArgumentException} starts with "must", and never quotes the text.
 */
public final class Quantities {
  private static final Duration MAX_DURATION = Duration.ofDays(365);

  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,30}(?:\\.\\d{1,30})?)\\h*([a-z]*)");

  private Quantities() {}

  /** Parses a positive duration of at most 365 days, such as 500ms, 5s, 2m or PT5S. */
  public static Duration parseDuration(String text) {
    Duration duration;
    try {
      duration = Duration.parse(text);
    } catch (DateTimeParseException _) {
      duration = Duration.ofNanos(parseQuantity(text, Quantities::getNanosPerUnit));
    }
    if (!duration.isPositive() || duration.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException(
          "must be longer than 0s and at most " + MAX_DURATION.toDays() + "d");
    }
    return duration;
  }

  private static long getNanosPerUnit(String unit) {
    return switch (unit) {
      case "ms", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1).toNanos();
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1).toNanos();
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1).toNanos();
      case "h", "hour", "hours" -> Duration.ofHours(1).toNanos();
      case "d", "day", "days" -> Duration.ofDays(1).toNanos();
      default ->
          throw new IllegalArgumentException(
              "must be a positive duration with a unit, such as 500ms, 5s, 2m or PT5S");
    };
  }

  /** Parses a positive number of bytes below 2 GiB, such as 65536 or 64KiB. */
  public static int parseSize(String text) {
    long bytes = parseQuantity(text, Quantities::getBytesPerUnit);
    if (bytes < 1 || bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("must be at least 1 byte and less than 2GiB");
    }
    return (int) bytes;
  }

  private static long getBytesPerUnit(String unit) {
    return switch (unit) {
      case "", "b", "bytes" -> 1;
      case "k", "kb", "ki", "kib" -> 1 << 10;
      case "m", "mb", "mi", "mib" -> 1 << 20;
      case "g", "gb", "gi", "gib" -> 1 << 30;
      default ->
          throw new IllegalArgumentException(
              "must be a positive size, such as 65536, 64KiB or 16MiB");
    };
  }

  /** Multiplies a number by its unit, saturating. Malformed text is reported as an unknown unit. */
  private static long parseQuantity(String text, Function<String, Long> units) {
    Matcher quantity = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
    if (!quantity.matches()) {
      return units.apply("?");
    }
    return new BigDecimal(quantity.group(1))
        .multiply(BigDecimal.valueOf(units.apply(quantity.group(2))))
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .longValue();
  }
}
