package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.CircuitBreaker;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs commands through the circuit breaker. */
record GuardedExecutor(CircuitBreaker breaker) {
  /** Runs a command on the Redis key {@code key}, through the circuit breaker. */
  <T extends @Nullable Object> T execute(CallerContext caller, String key, Command<T> command) {
    return breaker.call(
        caller,
        key,
        () -> {
          try (RedisConnection connection = caller.openConnection()) {
            return connection.execute(command);
          }
        });
  }

  /**
   * Runs each command on the Redis key with the same index, in one pipeline. A failure affects only
   * the results of the commands concerned.
   */
  <T extends @Nullable Object> List<Pending<T>> executeAll(
      CallerContext caller, List<String> keys, List<? extends Command<? extends T>> commands) {
    if (commands.isEmpty()) {
      return List.of();
    }
    if (commands.size() == 1) {
      // Unlike a pipeline, this sends a script by its hash.
      try {
        T result = execute(caller, keys.getFirst(), commands.getFirst());
        return List.of(() -> result);
      } catch (RedisException e) {
        return List.of(createFailedResult(e));
      }
    }
    List<Pending<T>> results = new ArrayList<>(commands.size());
    BitSet permitted = new BitSet();
    try (RedisConnection connection = caller.openConnection();
        Pipeline pipeline = connection.pipeline()) {
      for (int i = 0; i < commands.size(); i++) {
        try {
          breaker.checkCallPermitted(caller, keys.get(i));
          Pending<? extends T> reply = pipeline.execute(commands.get(i));
          results.add(reply::get);
          permitted.set(i);
        } catch (RedisException rejection) {
          results.add(createFailedResult(rejection));
        }
      }
    } catch (RedisException e) {
      // The commands that were sent report their own results.
      while (results.size() < commands.size()) {
        results.add(createFailedResult(e));
      }
    }
    permitted.stream()
        .forEach(i -> breaker.recordResult(caller, keys.get(i), findFailure(results.get(i))));
    return results;
  }

  private static <T extends @Nullable Object> Pending<T> createFailedResult(
      RedisException failure) {
    return () -> {
      throw failure;
    };
  }

  static @Nullable RedisException findFailure(Pending<?> result) {
    try {
      var _ = result.get();
      return null;
    } catch (RedisException e) {
      return e;
    }
  }

  <T extends @Nullable Object> T readThroughNearCache(
      CallerContext caller, String key, Command<T> command) {
    return breaker.call(caller, key, () -> caller.readThroughNearCache(command));
  }
}
