package io.keyway.redis.messaging;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The options of one {@link MessageSender#send(Object, SendOptions) send}.
 *
 * <pre>{@code
 * SendOptions.orderingKey(cargoId).withTimeToLive(Duration.ofMinutes(5))
 * }</pre>
 *
 * @param orderingKey messages of a stream with the same key are handled one at a time, in the order
 *     in which they entered the stream. 1 to 1,024 characters, or null for no order
 * @param delay the time from the commit until the message enters the stream, from zero to 100 years
 * @param timeToLive the time after entering the stream at which the message is dropped instead of
 *     delivered: positive and up to 100 years, or null for never
 */
public record SendOptions(
    @Nullable String orderingKey, Duration delay, @Nullable Duration timeToLive) {
  private static final int MAX_KEY_LENGTH = 1024;
  private static final Duration MAX_DURATION = Duration.ofDays(36_525);

  /** No ordering key, delay or time to live. */
  public static final SendOptions NONE = new SendOptions(null, Duration.ZERO, null);

  /** Validates the options. */
  public SendOptions {
    if (orderingKey != null && (orderingKey.isEmpty() || orderingKey.length() > MAX_KEY_LENGTH)) {
      throw new IllegalArgumentException(
          "orderingKey must have 1 to 1024 characters, not " + orderingKey.length());
    }
    if (requireNonNull(delay, "delay").isNegative() || delay.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException("delay must be from zero to 100 years, not " + delay);
    }
    if (timeToLive != null
        && (!timeToLive.isPositive() || timeToLive.compareTo(MAX_DURATION) > 0)) {
      throw new IllegalArgumentException(
          "timeToLive must be positive and at most 100 years, not " + timeToLive);
    }
  }

  /** Returns options with only an ordering key. */
  public static SendOptions orderingKey(String key) {
    return NONE.withOrderingKey(key);
  }

  /** Returns options with only an ordering key: {@code key} in decimal. */
  public static SendOptions orderingKey(long key) {
    return orderingKey(Long.toString(key));
  }

  /** Returns options with only a delay. */
  public static SendOptions delay(Duration delay) {
    return NONE.withDelay(delay);
  }

  /** Returns options with only a time to live. */
  public static SendOptions timeToLive(Duration timeToLive) {
    return NONE.withTimeToLive(timeToLive);
  }

  /** Returns a copy with this ordering key. */
  public SendOptions withOrderingKey(String key) {
    return new SendOptions(requireNonNull(key, "key"), delay, timeToLive);
  }

  /** Returns a copy with this delay. */
  public SendOptions withDelay(Duration delay) {
    return new SendOptions(orderingKey, delay, timeToLive);
  }

  /** Returns a copy with this time to live. */
  public SendOptions withTimeToLive(Duration timeToLive) {
    return new SendOptions(orderingKey, delay, requireNonNull(timeToLive, "timeToLive"));
  }
}
