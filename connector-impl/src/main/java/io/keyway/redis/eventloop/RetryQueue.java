package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Recovers an {@link IoLoop} from a full heap: a FIFO queue of failed tasks that allocates nothing,
 * and a wait for free heap before they run again.
 */
final class RetryQueue {
  /** Bounds a task that fails although there is free heap. */
  private static final int MAX_FAILED_RETRIES = 32;

  private static final int MIN_FREE_HEAP_BYTES = 256 * 1024;
  private static final long POLL_INTERVAL_NANOS = MILLISECONDS.toNanos(20);

  // Guarded by this.
  private @Nullable RetryableTask head;
  private @Nullable RetryableTask tail;
  private int size;

  private volatile boolean recoveryNeeded;

  @SuppressWarnings("UnusedVariable") // Keeps the JIT compiler from eliminating the allocation.
  private volatile byte @Nullable [] heapProbe;

  boolean isRecoveryNeeded() {
    return recoveryNeeded;
  }

  /** Makes the loop wait for free heap, so that it does not fail one socket after another. */
  void requestRecovery() {
    recoveryNeeded = true;
  }

  /** Adds {@code task} unless it is queued. Thread-safe. */
  synchronized void add(RetryableTask task) {
    if (!task.queuedForRetry) {
      task.queuedForRetry = true;
      if (tail == null) {
        head = task;
      } else {
        tail.nextRetry = task;
      }
      tail = task;
      size++;
    }
    recoveryNeeded = true;
  }

  private synchronized int beginRecovery() {
    recoveryNeeded = false;
    return size;
  }

  private synchronized @Nullable RetryableTask poll() {
    RetryableTask task = head;
    if (task != null) {
      head = task.nextRetry;
      tail = head == null ? null : tail;
      task.nextRetry = null;
      task.queuedForRetry = false;
      size--;
    }
    return task;
  }

  /** Waits for free heap, then runs the tasks queued so far. Call it on the loop thread. */
  void recover(IoLoop loop) {
    while (!hasFreeHeap()) {
      Thread.interrupted(); // A callback may have set the flag, which would defeat parking.
      LockSupport.parkNanos(this, POLL_INTERVAL_NANOS);
    }
    RetryableTask task;
    for (int i = beginRecovery(); i > 0 && (task = poll()) != null; i--) {
      boolean failed = task.failedRetryCount < MAX_FAILED_RETRIES && !loop.runSafely(task);
      task.failedRetryCount = failed ? task.failedRetryCount + 1 : 0;
      if (failed && !hasFreeHeap()) {
        task.failedRetryCount = 0;
        recoveryNeeded = true;
        return;
      }
    }
  }

  private boolean hasFreeHeap() {
    try {
      heapProbe = new byte[MIN_FREE_HEAP_BYTES];
      heapProbe = null;
      return true;
    } catch (OutOfMemoryError _) {
      return false;
    }
  }
}
