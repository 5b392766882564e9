package io.keyway.redis.toolkit.internal.lock;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One acquisition's state in Redis: on one server, or on a majority of several. */
interface LockGrant {
  /** Returns a value that is equal for all acquisitions of one lock. */
  Object getLockId();

  /** Completes with whether the lock is still owned, or exceptionally if that is unknown. */
  CompletableFuture<Boolean> renew(Duration timeout);

  /** Ends the renewals, after a loss. The lock can still be released. */
  void stopRenewal();

  /** Releases the lock, also on an interrupted thread. Returns whether it was still owned. */
  boolean release();

  /** Sends the release without waiting. */
  void releaseAsync();
}
