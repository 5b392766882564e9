package io.keyway.redis.commands;

import io.keyway.redis.Command;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Validates Java arguments and formats them as command arguments. */
final class ArgumentFormat {
  /** Low enough that the server can add the current time without overflow. */
  private static final Duration MAX_DURATION = Duration.ofMillis(Long.MAX_VALUE / 2);

  private ArgumentFormat() {}

  static List<String> toStrings(Object... words) {
    return Arrays.stream(words).map(Object::toString).toList();
  }

  static List<String> formatFlag(boolean present, String word) {
    return present ? List.of(word) : List.of();
  }

  /** Formats a condition: {@code XX_GT} is two arguments. */
  static List<String> formatCondition(When condition) {
    return List.of(condition.toString().split("_"));
  }

  /** Fails early, because the server's arity error would abort a whole transaction. */
  static <C extends Collection<?>> C requireNonEmpty(C elements, String name) {
    if (elements.isEmpty()) {
      throw new IllegalArgumentException(name + " is empty, and the command needs at least one");
    }
    return elements;
  }

  static long requirePositive(long number, String name) {
    if (number <= 0) {
      throw new IllegalArgumentException(name + " must be positive, but is " + number);
    }
    return number;
  }

  /** Rounds up, because a zero timeout blocks indefinitely and a zero expiry deletes the key. */
  static long toMillis(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("a duration must not be negative, but is " + duration);
    } else if (duration.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException("the duration " + duration + " is too long for Redis");
    }
    return duration.plusNanos(999_999).toMillis();
  }

  static long toSecondsRoundedUp(Duration duration) {
    return (toMillis(duration) + 999) / 1000;
  }

  /** The timeout of a blocking pop, which is in seconds with a fraction. */
  static String formatTimeoutSeconds(Duration timeout) {
    long millis = toMillis(timeout);
    // Half a millisecond more: Redis 6.2 truncates 0.001 to zero, and then waits indefinitely.
    return millis == 0 ? "0" : BigDecimal.valueOf(millis, 3).toPlainString() + "5";
  }

  /** Never zero or less, which some commands refuse and RESTORE reads as no expiry. */
  static long toEpochMillis(Instant time) {
    if (time.isAfter(Instant.EPOCH.plus(MAX_DURATION))) {
      throw new IllegalArgumentException("the time " + time + " is too late for Redis");
    }
    return time.isAfter(Instant.EPOCH) ? toMillis(Duration.between(Instant.EPOCH, time)) : 1;
  }

  /** Adds the number of keys, then the keys. */
  static <K, V> Command.Builder<K, V> appendCountedKeys(
      Command.Builder<K, V> command, Collection<? extends K> keys) {
    return command.arg(keys.size()).keys(requireNonEmpty(keys, "keys"));
  }

  /** Adds keys or fields, each followed by its value. */
  static <K, V> Command.Builder<K, V> appendFieldValues(
      Command.Builder<K, V> command, Map<? extends K, ? extends V> values) {
    requireNonEmpty(values.entrySet(), "values")
        .forEach(each -> command.key(each.getKey()).value(each.getValue()));
    return command;
  }

  /** Returns the one argument that {@code builder} has encoded, prefixed with a range's bracket. */
  static byte[] prefixBound(char bracket, Command.Builder<?, ?> builder) {
    byte[] bound = builder.raw().argument(1);
    return ByteBuffer.allocate(bound.length + 1).put((byte) bracket).put(bound).array();
  }
}
