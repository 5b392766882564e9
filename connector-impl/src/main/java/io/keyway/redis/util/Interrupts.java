package io.keyway.redis.util;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * For the calls that finish something: a commit, a release, an eviction. An interrupt that came
 * before one of those was meant for the application's work, and must not stop it.
 */
public final class Interrupts {
  private Interrupts() {}

  /** Runs the work with the thread's interrupt flag cleared, and then puts the flag back. */
  public static <T extends @Nullable Object> T callWithInterruptCleared(Supplier<T> work) {
    boolean interrupted = Thread.interrupted();
    try {
      return work.get();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
