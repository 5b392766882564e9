package io.keyway.redis.jcache.keys;

import java.util.Arrays;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/** The key parameters of an annotated method, compared with {@link Arrays#deepEquals}. */
public final class DefaultCacheKey implements GeneratedCacheKey {
  private static final long serialVersionUID = 1L;

  final @Nullable Object[] arguments;

  public DefaultCacheKey(@Nullable Object[] arguments) {
    this.arguments = arguments;
  }

  /** Returns the only argument if there is exactly one and it is not null, or else this key. */
  public Object unwrapSingleArgument() {
    Object argument = arguments.length == 1 ? arguments[0] : null;
    return argument == null ? this : argument;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DefaultCacheKey key && Arrays.deepEquals(arguments, key.arguments);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(arguments);
  }

  @Override
  public String toString() {
    return Arrays.deepToString(arguments);
  }
}
