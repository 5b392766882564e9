package io.keyway.redis;

import org.jspecify.annotations.Nullable;

/**
 * A failed operation. {@link #reason()} gives the failure category and {@link #mayHaveRun()}
 * whether a retry is safe. Keyway itself never sends a command twice.
 */
public class RedisException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The failure category. */
  public enum Reason {
    /** A setting or the URL is not valid. */
    INVALID_SETTINGS,
    /** No socket could be opened: name resolution, TCP, TLS or the handshake failed. */
    CONNECT_FAILED,
    /** The server rejected the credentials, or requires authentication. */
    AUTHENTICATION,
    /** The socket closed before the reply arrived. */
    CONNECTION_LOST,
    /** The reply did not arrive within the call's timeout. */
    TIMEOUT,
    /** The call's future was cancelled. */
    CANCELLED,
    /** The calling thread was interrupted. Its interrupt flag is still set. */
    INTERRUPTED,
    /** The socket has reached {@code maxPendingCommands} or {@code maxPendingBytes}. */
    QUEUE_FULL,
    /** No pooled socket was available before the timeout, or {@code maxWaiters} was reached. */
    POOL_EXHAUSTED,
    /** A command or a reply is larger than a setting allows. The message names the setting. */
    LIMIT_EXCEEDED,
    /** The server sent bytes that are not valid RESP. */
    PROTOCOL,
    /** The server returned an error reply. */
    SERVER_ERROR,
    /** A transaction was aborted because a watched key changed. */
    CONFLICT,
    /** A cluster redirected the command after a later one on its keys ran, so it did not run. */
    REDIRECTED,
    /** The Jakarta transaction rolled back or timed out, so the command was dropped. */
    ROLLED_BACK,
    /** A reply cannot be converted to the requested type. */
    UNEXPECTED_REPLY,
    /** A codec could not encode an argument or decode a reply. */
    CODEC,
    /** The call is not allowed here, and was not sent. The message says what to use instead. */
    REFUSED,
    /** The connection or its factory is closed. */
    CLOSED
  }

  /** The failure category. */
  private final Reason reason;

  /** Whether the server may have run the command. */
  private final boolean mayHaveRun;

  /** Creates a failure with no cause. */
  public RedisException(Reason reason, boolean mayHaveRun, String message) {
    this(reason, mayHaveRun, message, null);
  }

  /** Creates a failure. */
  public RedisException(
      Reason reason, boolean mayHaveRun, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
    this.mayHaveRun = mayHaveRun;
  }

  /** Returns the failure category. */
  public Reason reason() {
    return reason;
  }

  /**
   * Returns false only when the command certainly did not run, so that sending it again cannot
   * apply it twice. For a pipeline it is false only when none of its commands ran.
   */
  public boolean mayHaveRun() {
    return mayHaveRun;
  }
}
