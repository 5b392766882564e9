package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Holds long timers briefly before they enter the loop's timer queue. Most are timeouts, which are
 * cancelled by then, and so cost one compare-and-set instead of two tasks and a wake-up.
 */
final class DeferredTimers implements Runnable {
  static final long DEFERRAL_NANOS = MILLISECONDS.toNanos(20);

  private final IoLoop loop;

  /** The newest timer, linked to those before it. */
  private final AtomicReference<@Nullable LoopTimer> newest = new AtomicReference<>();

  /** Starts the timer that ends the deferral. A task, so that a full heap cannot lose it. */
  private final RetryableTask startTask;

  DeferredTimers(IoLoop loop) {
    this.loop = loop;
    this.startTask = RetryableTask.of(() -> LoopTimer.start(loop, DEFERRAL_NANOS, this));
  }

  void add(LoopTimer timer) {
    LoopTimer previous;
    do {
      previous = newest.get();
      timer.nextDeferred = previous;
    } while (!newest.compareAndSet(previous, timer));
    if (previous == null) {
      loop.executeOrRetry(startTask);
    }
  }

  /** Moves the timers that are not cancelled to the timer queue, oldest first. */
  @Override
  public void run() {
    LoopTimer oldest = null;
    for (LoopTimer timer = newest.getAndSet(null); timer != null; ) {
      LoopTimer before = timer.nextDeferred;
      timer.nextDeferred = null;
      if (!timer.isCancelled()) {
        timer.nextDeferred = oldest;
        oldest = timer;
      }
      timer = before;
    }
    for (LoopTimer timer; (timer = oldest) != null; loop.runSafely(timer)) {
      oldest = timer.nextDeferred;
      timer.nextDeferred = null;
    }
  }
}
