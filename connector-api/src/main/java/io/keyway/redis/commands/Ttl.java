package io.keyway.redis.commands;

import org.jspecify.annotations.Nullable;

/**
 * When a key or field expires.
 *
 * @param <T> {@code Duration} for the time left, {@code Instant} for the moment
 * @param exists whether there is such a key or field
 * @param value the time, or null if it does not exist or never expires
 */
public record Ttl<T>(boolean exists, @Nullable T value) {
  /** Returns the result for a key or field that does not exist. */
  public static <T> Ttl<T> missing() {
    return new Ttl<>(false, null);
  }

  /** Returns the result for a key or field that never expires. */
  public static <T> Ttl<T> persistent() {
    return new Ttl<>(true, null);
  }

  /** Returns the result for a key or field that expires. */
  public static <T> Ttl<T> of(T value) {
    return new Ttl<>(true, value);
  }

  /** Returns whether it exists and has an expiry. */
  public boolean expires() {
    return value != null;
  }
}
