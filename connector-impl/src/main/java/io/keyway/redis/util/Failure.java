package io.keyway.redis.util;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Why something failed, as a value. One failure often ends many calls, and each caller turns it
 * into an exception of its own, with its own stack.
 */
public record Failure(
    Reason reason, String message, @Nullable Throwable cause, boolean mayHaveRun) {

  // The phrases with which the message of a timeout or full queue says that nothing ran.
  public static final String NOT_SENT = "not sent";
  public static final String NOT_RUN = "without having run";

  public static final Failure CLIENT_CLOSED =
      new Failure(Reason.CLOSED, "the connection factory is closed");

  public static final Failure CONNECTION_CLOSED =
      new Failure(Reason.CLOSED, "the connection is closed");

  /** Preallocated, for when the heap is too full to describe the error. */
  public static final Failure ABORTED =
      new Failure(Reason.CONNECTION_LOST, "aborted by an Error, such as OutOfMemoryError");

  public Failure(Reason reason, String message) {
    this(reason, message, null, false);
  }

  public Failure(Reason reason, String message, @Nullable Throwable cause) {
    this(reason, message, cause, false);
  }

  /** Recovers the failure that a future of ours ended with. */
  public static Failure of(Throwable thrown) {
    Throwable cause = thrown.getCause();
    if (thrown instanceof CompletionException && cause != null) {
      return of(cause);
    }
    return thrown instanceof RedisException e
        ? new Failure(e.reason(), String.valueOf(e.getMessage()), cause, e.mayHaveRun())
        : new Failure(Reason.CONNECT_FAILED, thrown.toString(), thrown);
  }

  /** Returns the exception for a call that the client rejects without sending it. */
  public static RedisException refused(String message) {
    return new RedisException(Reason.REFUSED, false, message);
  }

  /** Returns the exception for a command whose encoded size exceeds {@code maxPendingBytes}. */
  public static RedisException tooLarge(Command<?> command, long bytes, int maxPendingBytes) {
    return new RedisException(
        Reason.LIMIT_EXCEEDED,
        false,
        "%s takes %s bytes, which exceeds maxPendingBytes (%s)"
            .formatted(command, bytes, maxPendingBytes));
  }

  /** Returns the failure of a connection that the client closed deliberately. */
  public static Failure connectionClosed(Object address, String detail) {
    return new Failure(
        Reason.CONNECTION_LOST, "the connection to " + address + " was closed: " + detail);
  }

  /**
   * Returns this failure with the given {@code mayHaveRun}. A call that takes several requests
   * fails with one request's message, so its "not sent" is corrected if another may have run.
   */
  public Failure withMayHaveRun(boolean mayHaveRun) {
    if (mayHaveRun == this.mayHaveRun) {
      return this;
    }
    boolean describesProgress = reason == Reason.TIMEOUT || reason == Reason.QUEUE_FULL;
    String corrected =
        mayHaveRun && describesProgress
            ? message.replace(NOT_SENT, "partly sent").replace(NOT_RUN, "after running in part")
            : message;
    return new Failure(reason, corrected, cause, mayHaveRun);
  }

  /** For long-lived state: the stack trace of a cause can retain an undeployed application. */
  public Failure withoutCause() {
    return cause == null ? this : new Failure(reason, message, null, mayHaveRun);
  }

  public RedisException toException() {
    return new RedisException(reason, mayHaveRun, message, cause);
  }
}
