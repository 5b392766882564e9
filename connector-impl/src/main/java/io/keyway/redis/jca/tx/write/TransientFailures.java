package io.keyway.redis.jca.tx.write;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.util.Failure;
import java.util.regex.Pattern;

/** Distinguishes failures of the server's or the network's state from those of the commands. */
public final class TransientFailures {
  /** A server's error code starts the message, or follows a prefix such as "SET failed: ". */
  private static final Pattern TRANSIENT_ERROR =
      Pattern.compile(
          "(^|: )(OOM|LOADING|BUSY|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|MOVED|ASK|NOREPLICAS"
              + "|MISCONF|NOAUTH) ");

  private TransientFailures() {}

  /** Returns whether the same commands may succeed later. */
  public static boolean isTransient(Failure failure) {
    return switch (failure.reason()) {
      case CONNECT_FAILED,
          AUTHENTICATION,
          CONNECTION_LOST,
          TIMEOUT,
          CLOSED,
          INTERRUPTED,
          QUEUE_FULL,
          POOL_EXHAUSTED,
          PROTOCOL,
          CONFLICT,
          REDIRECTED ->
          true;
      case SERVER_ERROR -> TRANSIENT_ERROR.matcher(failure.message()).find();
      default -> false;
    };
  }

  /** Returns whether {@code reply} is an error, and the same command may succeed later. */
  public static boolean isTransient(Reply reply) {
    try {
      reply.orThrow();
      return false;
    } catch (RedisException e) {
      return isTransient(Failure.of(e));
    }
  }

  public static boolean isOutOfMemory(Failure failure) {
    return failure.reason() == Reason.SERVER_ERROR
        && failure.message().contains("OOM command not allowed");
  }
}
