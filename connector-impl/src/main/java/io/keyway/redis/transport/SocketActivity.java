package io.keyway.redis.transport;

import org.jspecify.annotations.Nullable;

/** What a socket is waiting for, and since when. The loop writes it, and any thread reads it. */
final class SocketActivity {
  private static final long NOT_WAITING = Long.MIN_VALUE;

  private volatile long lastReadNanos = System.nanoTime();
  private volatile long lastUnblockedNanos = lastReadNanos;
  private volatile long waitingSinceNanos = NOT_WAITING;

  /** Whether the reply that is due next is one that the server may hold back. */
  private volatile boolean awaitsBlocked;

  private volatile boolean awaitsBulk;

  void recordRead(long nowNanos) {
    lastReadNanos = nowNanos;
  }

  /** Notes that the server has just answered a request that it was allowed to hold back. */
  void recordUnblocked() {
    lastUnblockedNanos = lastReadNanos;
  }

  /** Notes whose reply is due next, if anyone's. */
  void setOldestInFlight(@Nullable Request oldest, long sinceNanos) {
    boolean blocked = oldest != null && oldest.blocksServer();
    // In this order, so that a reader never takes the time of a blocking wait for a stall.
    if (blocked) {
      awaitsBlocked = true;
    }
    waitingSinceNanos = oldest == null ? NOT_WAITING : sinceNanos;
    if (!blocked && awaitsBlocked) {
      awaitsBlocked = false;
    }
    if (oldest != null && awaitsBulk != oldest.isBulk()) {
      awaitsBulk = oldest.isBulk();
    }
  }

  long lastReadNanos() {
    return lastReadNanos;
  }

  /** Returns for how long replies have been due with not a byte received. */
  long replyWaitNanos(long nowNanos) {
    long sinceNanos = waitingSinceNanos;
    return sinceNanos == NOT_WAITING ? 0 : nowNanos - sinceNanos;
  }

  /** As {@link #replyWaitNanos}, but none while the server has been asked to wait. */
  long stallNanos(long nowNanos) {
    return awaitsBlocked ? 0 : replyWaitNanos(nowNanos);
  }

  long nanosSinceBlocked(long nowNanos) {
    return awaitsBlocked ? 0 : nowNanos - lastUnblockedNanos;
  }

  boolean awaitsSmallCall() {
    return waitingSinceNanos != NOT_WAITING && !awaitsBlocked && !awaitsBulk;
  }
}
