package io.keyway.redis.spi;

import io.keyway.redis.RedisException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A factory's circuit breaker, which all extensions share. It has one state per Redis node, so a
 * dead cluster node affects only its own keys. A timeout, a failed connect or an exhausted lease
 * pool opens it, and calls then fail immediately with the same reason. After a second one caller
 * probes the node, while the others still fail. It is thread-safe and never blocks.
 */
public interface CircuitBreaker {
  /**
   * Runs {@code call}, which uses the node of the Redis key {@code key}, and records its result.
   *
   * @throws RedisException without running {@code call} if the breaker is open
   */
  default <T extends @Nullable Object> T call(CallerContext caller, String key, Supplier<T> call) {
    checkCallPermitted(caller, key);
    try {
      T result = call.get();
      recordResult(caller, key, null);
      return result;
    } catch (RedisException e) {
      recordResult(caller, key, e);
      throw e;
    }
  }

  /** Throws if the breaker is open. Otherwise make the call, and then {@link #recordResult}. */
  void checkCallPermitted(CallerContext caller, String key);

  /** Records the result of a permitted call. {@code failure} is null on success. */
  void recordResult(CallerContext caller, String key, @Nullable RedisException failure);
}
