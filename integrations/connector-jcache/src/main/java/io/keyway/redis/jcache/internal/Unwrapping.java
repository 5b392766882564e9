package io.keyway.redis.jcache.internal;

/** Implements JCache's {@code unwrap} methods. */
public final class Unwrapping {
  private Unwrapping() {}

  /** Throws {@link IllegalArgumentException} if {@code target} is not a {@code type}. */
  public static <T> T unwrap(Object target, Class<T> type) {
    if (!type.isInstance(target)) {
      throw new IllegalArgumentException(
          "cannot unwrap " + target.getClass().getName() + " to " + type.getName());
    }
    return type.cast(target);
  }
}
