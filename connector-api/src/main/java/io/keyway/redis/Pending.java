package io.keyway.redis;

import org.jspecify.annotations.Nullable;

/**
 * The result of a command in a {@link Pipeline}, in a {@link Transaction} or given to {@link
 * RedisConnection#onCommit()}, readable once that has run.
 *
 * @param <T> the result
 */
@FunctionalInterface
public interface Pending<T extends @Nullable Object> {
  /**
   * Returns the result without waiting.
   *
   * @throws RedisException if this command failed, or with reason {@code REFUSED} if its pipeline
   *     or transaction has not run yet
   */
  T get();
}
