package io.keyway.redis.toolkit.internal.lock;

import io.keyway.redis.RedisException;
import io.keyway.redis.toolkit.HeldLock;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The result of one acquire. A transaction that acquires its lock again gets a new handle. */
final class LockHandle implements HeldLock {
  private final RenewingLock lock;
  private final Object transactionKey;
  private final @Nullable LockTransaction acquiringTransaction;
  private final AtomicBoolean open = new AtomicBoolean(true);

  LockHandle(
      RenewingLock lock, Object transactionKey, @Nullable LockTransaction acquiringTransaction) {
    this.acquiringTransaction = acquiringTransaction;
    this.lock = lock;
    this.transactionKey = transactionKey;
  }

  @Override
  public long fencingToken() {
    return lock.getFencingToken();
  }

  @Override
  public boolean isHeld() {
    return open.get() && lock.isHeld();
  }

  @Override
  public void onLost(Runnable action) {
    lock.addLossAction(action);
  }

  @Override
  public boolean release() {
    if (!open.getAndSet(false)) {
      return false;
    }
    boolean wasHeld = lock.isHeld();
    LockTransaction transaction = LockTransaction.join(lock.getCaller(), transactionKey);
    if (transaction != null) {
      // A transaction that only closes a lost lock, as from onLost, does not depend on it.
      transaction.retainLock(lock, wasHeld || transaction.equals(acquiringTransaction));
    }
    return lock.removeHandle() ? lock.release() : wasHeld;
  }

  /** After a deferred release it still applies, unless the lock has a newer open handle. */
  @Override
  public boolean releaseNow() {
    return (open.getAndSet(false) || lock.tryOpenHandle()) && lock.release();
  }

  @Override
  public void close() {
    try {
      release();
    } catch (RedisException e) {
      lock.logReleaseFailure(e);
    }
  }

  @Override
  public String toString() {
    return "HeldLock(" + lock + ")";
  }
}
