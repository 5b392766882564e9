package io.keyway.redis.jca.tx.queue;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.util.Deadline;
import java.util.function.BooleanSupplier;

/** Timed waits on a monitor. */
final class Monitors {
  private Monitors() {}

  /** Requires {@code monitor} to be held. An interrupt ends the wait, and stays set. */
  static void waitUntil(Object monitor, BooleanSupplier condition, Deadline deadline) {
    try {
      while (!condition.getAsBoolean() && deadline.remainingNanos() > 0) {
        NANOSECONDS.timedWait(monitor, deadline.remainingNanos());
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
