package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Yields a few times before a thread parks. At low round-trip times, parking and unparking are most
 * of the cost of a call, and a thread that yields usually finds its condition true when it is
 * rescheduled.
 *
 * <p>Either of two conditions suspends spinning, with exponential backoff:
 *
 * <ul>
 *   <li>Slow yields accumulate. A CPU-bound thread keeps the core for a whole time slice, whereas
 *       an unparked thread would have preempted it.
 *   <li>Spins often fail, because latency is high or calls are rare, and so only consume CPU.
 * </ul>
 *
 * <p>Threads update the fields without a lock. A lost update only shifts a decision slightly.
 */
public final class AdaptiveSpinWait {
  private static final int MAX_YIELDS = 64;
  private static final long SLOW_YIELD_NANOS = MILLISECONDS.toNanos(1);

  /** Caps one slow yield's contribution, since it may be a garbage collection pause. */
  private static final long MAX_STALL_SAMPLE_NANOS = MILLISECONDS.toNanos(4);

  private static final long MAX_STALL_NANOS = MILLISECONDS.toNanos(24);

  /** The number of successful spins that offset one failed spin. */
  private static final int FAILURE_WEIGHT = 2;

  private static final int MAX_FAILURE_SCORE = 256;

  private static final long MIN_BACKOFF_NANOS = MILLISECONDS.toNanos(16);
  private static final long MAX_BACKOFF_NANOS = SECONDS.toNanos(1);

  private final LongSupplier nanoClock;
  private final Runnable yieldAction;
  private volatile long resumeAtNanos;
  private long backoffNanos;
  private long lastSlowYieldNanos;
  private long stallNanos;
  private int failureScore;

  @SuppressWarnings("ThreadPriorityCheck") // Yielding is the purpose of this class.
  AdaptiveSpinWait() {
    this(System::nanoTime, Thread::yield);
  }

  AdaptiveSpinWait(LongSupplier nanoClock, Runnable yieldAction) {
    this.nanoClock = nanoClock;
    this.yieldAction = yieldAction;
    resumeAtNanos = nanoClock.getAsLong();
    lastSlowYieldNanos = resumeAtNanos;
  }

  /** Yields until {@code condition} holds. Returns false if suspended or after MAX_YIELDS. */
  public <T> boolean spinUntil(Predicate<T> condition, T subject) {
    long beforeNanos = nanoClock.getAsLong();
    for (int yields = 0; beforeNanos - resumeAtNanos >= 0; yields++) {
      if (condition.test(subject)) {
        if (failureScore > 0 && yields > 0) {
          failureScore--;
        }
        return true;
      }
      if (yields == MAX_YIELDS) {
        recordFailedSpin(beforeNanos);
        break;
      }
      yieldAction.run();
      long afterNanos = nanoClock.getAsLong();
      if (afterNanos - beforeNanos > SLOW_YIELD_NANOS) {
        recordSlowYield(beforeNanos, afterNanos);
      }
      beforeNanos = afterNanos;
    }
    return false;
  }

  /** Accumulates stall time, which decays by half of the time between slow yields. */
  private void recordSlowYield(long startNanos, long endNanos) {
    if (startNanos - lastSlowYieldNanos < 0) {
      return; // Another thread has reported this one.
    }
    stallNanos =
        Math.max(0, stallNanos - (startNanos - lastSlowYieldNanos) / 2)
            + Math.min(endNanos - startNanos, MAX_STALL_SAMPLE_NANOS);
    lastSlowYieldNanos = endNanos;
    if (stallNanos >= MAX_STALL_NANOS) {
      suspendSpinning(endNanos);
    }
  }

  private void recordFailedSpin(long nowNanos) {
    failureScore += FAILURE_WEIGHT;
    if (failureScore >= MAX_FAILURE_SCORE) {
      suspendSpinning(nowNanos);
    }
  }

  private void suspendSpinning(long nowNanos) {
    if (nowNanos - resumeAtNanos >= 0) {
      boolean consecutive = nowNanos - resumeAtNanos < Math.max(backoffNanos, 2 * MAX_STALL_NANOS);
      backoffNanos =
          Math.max(
              MIN_BACKOFF_NANOS, consecutive ? Math.min(backoffNanos * 4, MAX_BACKOFF_NANOS) : 0);
      stallNanos = 0;
      failureScore = 0;
      resumeAtNanos = nowNanos + backoffNanos;
    }
  }
}
