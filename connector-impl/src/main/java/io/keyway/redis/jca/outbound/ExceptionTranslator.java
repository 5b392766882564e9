package io.keyway.redis.jca.outbound;

import static io.keyway.redis.RedisException.Reason.INTERRUPTED;
import static io.keyway.redis.RedisException.Reason.POOL_EXHAUSTED;
import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.RedisException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.CommException;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Converts between {@link RedisException} and the container's {@link ResourceException}. */
final class ExceptionTranslator {
  /** Bounds the traversal of a cause chain, which can be cyclic. */
  private static final int MAX_CAUSES = 16;

  private ExceptionTranslator() {}

  static ResourceException toResourceException(RedisException failure) {
    String message = failure.getMessage();
    return switch (failure.reason()) {
      case INVALID_SETTINGS -> new InvalidPropertyException(message, failure);
      case AUTHENTICATION -> new jakarta.resource.spi.SecurityException(message, failure);
      case CONNECT_FAILED, CONNECTION_LOST, TIMEOUT -> new CommException(message, failure);
      default -> new ResourceException(message, failure);
    };
  }

  /** Converts a failure to allocate a connection. None of the caller's commands has run yet. */
  static RedisException toRedisException(ResourceException failure, boolean transactionDoomed) {
    List<Throwable> chain =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .toList();
    for (Throwable cause : chain) {
      if (cause instanceof RedisException redisFailure) {
        return new RedisException(
            redisFailure.reason(), false, String.valueOf(redisFailure.getMessage()), failure);
      }
    }
    if (transactionDoomed) {
      String message =
          "cannot allocate a connection: the transaction timed out or is rollback-only";
      return new RedisException(ROLLED_BACK, false, message, failure);
    }
    String messages =
        chain.stream()
            .map(Throwable::getMessage)
            .filter(Objects::nonNull)
            .distinct()
            .collect(joining(": "));
    return new RedisException(
        Thread.currentThread().isInterrupted() ? INTERRUPTED : POOL_EXHAUSTED,
        false,
        "cannot allocate a connection from the application server's pool: " + messages,
        failure);
  }
}
