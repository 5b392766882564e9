package io.keyway.redis.dispatch;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Counts one connection's unfinished asynchronous requests and callbacks. It takes no lock, because
 * requests end on any thread, which may hold other locks.
 */
public final class InFlightCounter {
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicInteger sharedRequests = new AtomicInteger();

  /** Callbacks that are scheduled or running, plus one while the connection is open. */
  private final AtomicInteger callbacks = new AtomicInteger(1);

  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private volatile @Nullable Runnable sharedDrainListener;

  void recordRequestStart(boolean onShared) {
    requests.incrementAndGet();
    if (onShared) {
      sharedRequests.incrementAndGet();
    }
  }

  void recordRequestEnd(boolean onShared) {
    requests.decrementAndGet();
    if (onShared && sharedRequests.decrementAndGet() == 0) {
      Runnable action = sharedDrainListener;
      if (action != null) {
        action.run();
      }
    }
  }

  boolean hasRequests() {
    return requests.get() > 0;
  }

  boolean hasSharedRequests() {
    return sharedRequests.get() > 0;
  }

  void setSharedDrainListener(Runnable action) {
    sharedDrainListener = action;
  }

  void recordCallbackScheduled() {
    callbacks.incrementAndGet();
  }

  void recordCallbackCompleted() {
    if (callbacks.decrementAndGet() == 0) {
      finished.complete(null);
    }
  }

  /** Records that the connection is closed. The future completes when its last callback has run. */
  public CompletableFuture<Void> close() {
    recordCallbackCompleted();
    return finished;
  }
}
