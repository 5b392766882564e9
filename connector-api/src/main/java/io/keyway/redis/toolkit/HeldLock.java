package io.keyway.redis.toolkit;

import io.keyway.redis.RedisException;

/**
 * One acquisition of a {@link DistributedLock}, which is renewed in the background until it is
 * released or lost. It is thread-safe, and any thread may release it.
 */
public interface HeldLock extends AutoCloseable {
  /**
   * Returns a number that is higher than that of every earlier acquisition of this lock. A holder
   * can stall between any check and its write, so have the guarded store refuse a write whose token
   * is lower than one that it has seen.
   */
  long fencingToken();

  /**
   * Returns false once it is released or lost. This does not call Redis. The lock is lost when a
   * renewal finds it expired or reassigned, when no renewal has succeeded for the lease time by
   * this JVM's monotonic clock, and when its application, scope or factory ends.
   */
  boolean isHeld();

  /**
   * Runs {@code action} once, on a background thread, if the lock is lost before its release takes
   * effect. If it has been lost already, the action runs now, on this thread.
   */
  void onLost(Runnable action);

  /**
   * Stops the renewal and releases the lock. It never frees the lock of a later holder.
   *
   * <p>Inside a Jakarta transaction, the lock is held and renewed until that completes, so that the
   * next holder sees its writes. Until then, only that transaction can acquire it again. If it is
   * lost before the commit, the transaction rolls back.
   *
   * @return whether it was held up to this call
   * @throws RedisException if Redis failed, in which case the lock expires within its lease time
   */
  boolean release();

  /**
   * As {@link #release}, but at once even inside a transaction, whose uncommitted writes the next
   * holder then does not see.
   */
  boolean releaseNow();

  /**
   * As {@link #release}, but a failure is logged and not thrown, since the guarded work is done by
   * now. Closing again does nothing.
   */
  @Override
  void close();
}
