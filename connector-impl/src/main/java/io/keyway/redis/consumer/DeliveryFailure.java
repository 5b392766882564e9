package io.keyway.redis.consumer;

import io.keyway.redis.messaging.RejectedMessageException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Why a delivery failed.
 *
 * @param exceptionClass the only part that may be logged: an exception's message can quote a value
 * @param reason the text that is stored with a dead letter
 * @param permanent whether the entry becomes a dead letter without further deliveries
 */
record DeliveryFailure(String exceptionClass, String reason, boolean permanent) {
  private static final int MAX_REASON_LENGTH = 1000;

  /** A chain of causes can be cyclic. */
  private static final int MAX_CAUSES = 16;

  /** Describes a rejection, or else the innermost cause, since containers wrap what beans throw. */
  static DeliveryFailure of(Throwable failure) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES).toList();
    int rejectionIndex = 0;
    while (rejectionIndex < causes.size()
        && !(causes.get(rejectionIndex) instanceof RejectedMessageException)) {
      rejectionIndex++;
    }
    boolean permanent = rejectionIndex < causes.size();
    Throwable reported = permanent ? causes.get(rejectionIndex) : causes.getLast();
    String reason = describeException(reported);
    if (rejectionIndex < causes.size() - 1) {
      reason += "; caused by " + describeException(causes.getLast());
    }
    return new DeliveryFailure(
        reported.getClass().getName(),
        reason.substring(0, Math.min(reason.length(), MAX_REASON_LENGTH)),
        permanent);
  }

  /** An application's {@code getMessage} can throw, and its delivery must still be counted. */
  private static String describeException(Throwable exception) {
    try {
      return exception.toString();
    } catch (RuntimeException | StackOverflowError | LinkageError _) {
      return exception.getClass().getName();
    }
  }
}
