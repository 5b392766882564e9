package io.keyway.redis.messaging;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Thrown by a listener to reject a message permanently. The delivery's transaction is rolled back,
 * and the message becomes a dead letter at once, without retries. It has the same effect as the
 * cause of another exception.
 */
public class RejectedMessageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose {@code reason} is stored with the dead letter. */
  public RejectedMessageException(String reason) {
    this(reason, null);
  }

  /** Creates an exception whose {@code reason} and innermost cause are stored with the letter. */
  public RejectedMessageException(String reason, @Nullable Throwable cause) {
    super(requireNonNull(reason, "reason"), cause);
  }
}
