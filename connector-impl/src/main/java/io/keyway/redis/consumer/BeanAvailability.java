package io.keyway.redis.consumer;

import io.keyway.redis.util.Deadline;
import java.lang.System.Logger.Level;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tracks whether the container can call a bean, and logs the first failure of each series. */
final class BeanAvailability {
  /** Other servers may take all further messages, so a failure must expire by itself. */
  private static final Duration FAILURE_EXPIRY = Duration.ofSeconds(5);

  private final String warningPrefix;

  /** Null after a successful call. */
  private volatile @Nullable Deadline unavailableUntil;

  BeanAvailability(String warningPrefix) {
    this.warningPrefix = warningPrefix;
  }

  void recordSuccess() {
    if (unavailableUntil != null) {
      unavailableUntil = null;
    }
  }

  void recordFailure(Exception failure) {
    if (unavailableUntil == null) {
      AbstractConsumer.LOG.log(Level.WARNING, warningPrefix + failure);
    }
    unavailableUntil = Deadline.after(FAILURE_EXPIRY);
  }

  boolean isAvailable() {
    Deadline deadline = unavailableUntil;
    return deadline == null || deadline.remainingNanos() <= 0;
  }
}
