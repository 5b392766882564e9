package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A timer that survives a full heap. Netty's scheduled tasks swallow failures, both of the action
 * and of the insertion into the timer queue. Here each of the two is a run of a retryable task.
 */
final class LoopTimer extends RetryableTask implements IoThread.Timer {
  private final IoLoop loop;

  private final long startNanos = System.nanoTime();
  private final long delayNanos;
  private volatile @Nullable Future<?> scheduled;

  /** Null once cancelled, so that a timer that is still queued retains nothing. */
  private volatile @Nullable Runnable action;

  /** The link in {@link DeferredTimers}. */
  @Nullable LoopTimer nextDeferred;

  private LoopTimer(IoLoop loop, long delayNanos, Runnable action) {
    this.loop = loop;
    this.delayNanos = Math.max(0, delayNanos);
    this.action = action;
  }

  static LoopTimer start(IoLoop loop, long delayNanos, Runnable action) {
    LoopTimer timer = new LoopTimer(loop, delayNanos, action);
    if (delayNanos >= 4 * DeferredTimers.DEFERRAL_NANOS) {
      loop.deferredTimers.add(timer);
    } else if (loop.inEventLoop()) {
      loop.runSafely(timer);
    } else {
      loop.executeOrRetry(timer);
    }
    return timer;
  }

  boolean isCancelled() {
    return action == null;
  }

  @Override
  public void run() {
    Runnable currentAction = action;
    if (currentAction == null) {
      return;
    }
    if (scheduled != null) {
      currentAction.run();
      return;
    }
    long remainingNanos = delayNanos - (System.nanoTime() - startNanos);
    scheduled = loop.schedule((Runnable) () -> loop.runSafely(this), remainingNanos, NANOSECONDS);
    if (isCancelled()) {
      cancel();
    }
  }

  @Override
  public void cancel() {
    action = null;
    Future<?> future = scheduled;
    try {
      if (future != null) {
        future.cancel(false);
      }
    } catch (VirtualMachineError _) {
      // It stays in the timer queue until its deadline, and then does nothing.
    }
  }
}
