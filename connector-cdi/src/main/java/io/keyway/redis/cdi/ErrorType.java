package io.keyway.redis.cdi;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The category of a failure. It omits the message, which can quote keys and values.
 *
 * @param isServerErrorCode whether the name is the prefix of the server's error, such as WRONGTYPE
 */
record ErrorType(String name, boolean isServerErrorCode) {
  /** A pipeline's or transaction's message starts with the name of the failed command. */
  private static final Pattern ERROR_CODE =
      Pattern.compile("(?:\\S+ failed: )?([A-Z]{2,32})(?: |$)");

  static ErrorType of(Reply error) {
    return parseServerMessage(error.errorMessage());
  }

  static ErrorType of(Throwable failure) {
    boolean isWrapper =
        failure instanceof CompletionException || failure instanceof CancellationException;
    Throwable cause = failure.getCause();
    if (isWrapper && cause != null) {
      return of(cause);
    }
    if (!(failure instanceof RedisException redisException)) {
      return new ErrorType(failure.getClass().getName(), false);
    }
    return redisException.reason() == Reason.SERVER_ERROR
        ? parseServerMessage(String.valueOf(redisException.getMessage()))
        : new ErrorType(redisException.reason().name(), false);
  }

  private static ErrorType parseServerMessage(String message) {
    Matcher code = ERROR_CODE.matcher(message);
    return code.lookingAt()
        ? new ErrorType(code.group(1), true)
        : new ErrorType(Reason.SERVER_ERROR.name(), false);
  }
}
