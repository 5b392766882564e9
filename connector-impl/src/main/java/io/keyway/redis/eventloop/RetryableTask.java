package io.keyway.redis.eventloop;

import org.jspecify.annotations.Nullable;

/**
 * A task that must not be lost when the heap is full. If it throws a {@link VirtualMachineError},
 * {@link IoLoop} runs it again once there is free heap, so {@link #run} must be idempotent. It is
 * its own node in the {@link RetryQueue}, so queueing it for a retry allocates nothing.
 */
public abstract class RetryableTask implements Runnable {
  // Guarded by the RetryQueue.
  @Nullable RetryableTask nextRetry;
  boolean queuedForRetry;

  /** Consecutive failed retries. Confined to the loop thread. */
  int failedRetryCount;

  public static RetryableTask of(Runnable action) {
    return new RetryableTask() {
      @Override
      public void run() {
        action.run();
      }
    };
  }
}
