package io.keyway.redis.commands;

import io.keyway.redis.Command;
import java.util.List;

/**
 * A condition on the value that a key holds now.
 *
 * @param <V> the type of values
 */
public final class IfValue<V> {
  private final List<String> words;
  private final List<V> compared;

  private IfValue(List<String> words, List<V> compared) {
    this.words = words;
    this.compared = compared;
  }

  /** Holds if the key has this value: IFEQ. Needs Redis 8.4 or Valkey 8.1. */
  public static <V> IfValue<V> equalTo(V value) {
    return new IfValue<>(List.of("IFEQ"), List.of(value));
  }

  /** Holds unless the key has this value: IFNE. Needs Redis 8.4; not in Valkey. */
  public static <V> IfValue<V> notEqualTo(V value) {
    return new IfValue<>(List.of("IFNE"), List.of(value));
  }

  /** Holds if the value has this {@code digest}: IFDEQ. Needs Redis 8.4; not in Valkey. */
  public static <V> IfValue<V> digestEqualTo(String digest) {
    return new IfValue<>(List.of("IFDEQ", digest), List.of());
  }

  /** Holds unless the value has this {@code digest}: IFDNE. Needs Redis 8.4; not in Valkey. */
  public static <V> IfValue<V> digestNotEqualTo(String digest) {
    return new IfValue<>(List.of("IFDNE", digest), List.of());
  }

  <K> Command.Builder<K, V> addTo(Command.Builder<K, V> command) {
    return command.args(words).values(compared);
  }
}
