package io.keyway.redis.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.spi.HashSlots;
import java.net.URLEncoder;

/**
 * The auxiliary keys of a stream. All are in the stream's cluster slot, for any stream name. Their
 * names are a stored data format.
 */
public final class StreamKeys {
  private final String stream;
  private final String prefix;

  private StreamKeys(String stream) {
    this.stream = stream;
    this.prefix = addHashTag(stream) + ':';
  }

  /** Returns the keys that belong to a stream. */
  public static StreamKeys of(String stream) {
    return new StreamKeys(requireNonNull(stream, "stream"));
  }

  /**
   * Returns the keys of the stream that a {@link MessageSender} and a {@link TypedListener} know as
   * {@code name}. All such streams of a namespace are in one cluster slot, so that one transaction
   * can send to several.
   *
   * @throws IllegalArgumentException if {@code name} is blank or has an unpaired surrogate
   */
  public static StreamKeys ofTyped(String namespace, String name) {
    if (requireNonNull(name, "stream").isBlank() || !UTF_8.newEncoder().canEncode(name)) {
      throw new IllegalArgumentException(
          "a stream's name must not be blank or have an unpaired surrogate");
    }
    // Without colons and braces in the name, no stream's key equals another's auxiliary key.
    String hashTag = URLEncoder.encode(namespace, UTF_8);
    return of(namespace + ":stream:{" + hashTag + "}:" + URLEncoder.encode(name.strip(), UTF_8));
  }

  /** Returns the stream's own key. */
  public String stream() {
    return stream;
  }

  /** Returns the stream of a group's dead-lettered entries. */
  public String deadLetters(String group) {
    return prefix + "dead:" + requireNonNull(group, "group");
  }

  /** Returns the sorted set of a group's entries that await redelivery. */
  public String retries(String group) {
    return prefix + "retry:" + requireNonNull(group, "group");
  }

  /** Returns the sorted set of a group's pending typed messages that have an ordering key. */
  public String ordering(String group) {
    return prefix + "order:" + requireNonNull(group, "group");
  }

  /** Returns the sorted set of the delayed messages' names, scored by when they are due. */
  public String delayed() {
    return prefix + "delayed";
  }

  /** Returns the hash of the delayed messages' fields. */
  public String delayedFields() {
    return prefix + "delayed-fields";
  }

  /** The name comes first where it can, so that an ACL's key prefix covers these keys too. */
  private static String addHashTag(String stream) {
    int open = stream.indexOf('{');
    int close = stream.indexOf('}', open + 1);
    if (open >= 0 && close > open + 1) {
      return stream;
    }
    if (open < 0 && close < 0 && !stream.isEmpty()) {
      return stream + ":{" + stream + '}';
    }
    // A name with stray braces cannot be its own hash tag, so use a number with the same slot.
    int slot = computeSlot(stream);
    int number = 0;
    while (computeSlot(Integer.toString(number)) != slot) {
      number++;
    }
    return "{" + number + "}:" + stream;
  }

  private static int computeSlot(String key) {
    return HashSlots.of(key.getBytes(UTF_8));
  }
}
