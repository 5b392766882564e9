package io.keyway.redis.toolkit.internal.lock;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.TransactionListener;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The locks of one factory that were released inside one Jakarta transaction. They are held and
 * renewed until it completes, with any outcome. The loss of one prevents the commit.
 */
final class LockTransaction implements TransactionListener {
  /** Each lock has a timer, and is renewed on its own. */
  private static final int MAX_LOCKS = 10_000;

  // Guarded by this, since a timeout completes the transaction on another thread.
  private final Set<RenewingLock> locks = new LinkedHashSet<>();
  private final Map<Object, RenewingLock> heldLocksById = new HashMap<>();
  private final Set<RenewingLock> requiredLocks = new LinkedHashSet<>();
  private boolean completed;

  /**
   * Returns the listener of the thread's transaction. An acquire calls this too, since a
   * transaction that is marked for rollback by the time of the release accepts no new listener.
   *
   * @param transactionKey identifies the factory
   * @return null if the thread has no transaction, or one that accepts no listener
   */
  static @Nullable LockTransaction join(CallerContext caller, Object transactionKey) {
    try {
      return caller.registerTransactionListener(
          transactionKey, LockTransaction.class, LockTransaction::new);
    } catch (RedisException _) {
      return caller.findTransactionListener(transactionKey, LockTransaction.class);
    }
  }

  /**
   * Adds this transaction's reference to {@code lock}, unless the transaction has completed.
   *
   * @param required whether the loss of {@code lock} must roll the transaction back
   */
  synchronized void retainLock(RenewingLock lock, boolean required) {
    if (completed) {
      return;
    }
    if (required) {
      requiredLocks.add(lock);
    }
    if (locks.add(lock)) {
      lock.addTransaction();
      if (lock.isHeld()) {
        heldLocksById.put(lock.getLockId(), lock);
      }
    }
  }

  /**
   * Returns the retained lock with this ID and login, with a reference for a new handle.
   *
   * @return null if the lock must be acquired in Redis
   * @throws RedisException with reason {@code LIMIT_EXCEEDED} if it could not be retained then
   */
  synchronized @Nullable RenewingLock reacquireLock(Object lockId, CallerContext caller) {
    RenewingLock lock = heldLocksById.get(lockId);
    if (lock != null && lock.getCaller().hasSameLogin(caller) && lock.tryOpenHandle()) {
      return lock;
    }
    if (locks.size() >= MAX_LOCKS) {
      throw new RedisException(
          Reason.LIMIT_EXCEEDED,
          false,
          "the transaction holds %s released locks. Commit sooner, or use releaseNow()."
              .formatted(locks.size()));
    }
    return null;
  }

  @Override
  public synchronized void beforeCommit() {
    for (RenewingLock lock : requiredLocks) {
      if (lock.hasExpiredBeforeRelease()) {
        throw new RedisException(
            Reason.ROLLED_BACK,
            false,
            lock + " was lost before the commit, so the transaction rolls back");
      }
    }
  }

  /** The next holder must also see this transaction's cache evictions and Redis writes. */
  @Override
  public void afterCompletion(Outcome outcome) {}

  @Override
  public void afterAllListeners(CompletableFuture<?> writesEnded) {
    if (!writesEnded.isDone()) {
      var _ = writesEnded.thenRun(() -> removeReferences().forEach(RenewingLock::releaseAsync));
      return;
    }
    boolean failed = false;
    for (RenewingLock lock : removeReferences()) {
      try {
        if (failed) {
          lock.releaseAsync(); // Limits an outage's cost to one timeout.
        } else {
          lock.release();
        }
      } catch (RedisException e) {
        failed = true;
        lock.logReleaseFailure(e);
      }
    }
  }

  /** Returns the locks that have no other reference. */
  private synchronized List<RenewingLock> removeReferences() {
    completed = true;
    List<RenewingLock> unreferenced =
        locks.stream().filter(RenewingLock::removeTransaction).toList();
    locks.clear();
    requiredLocks.clear();
    heldLocksById.clear();
    return unreferenced;
  }
}
