package io.keyway.redis.jca.tx;

import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.jca.tx.xa.StoredBranch;
import io.keyway.redis.spi.TransactionListener;
import org.jspecify.annotations.Nullable;

/**
 * An XA branch that was started in this JVM and has not completed.
 *
 * <p>Transaction managers commit resources in enlistment order, and JPA enlists only when it
 * flushes. So that Redis's writes become visible last, the XA commit only records the decision, and
 * this listener applies the writes once all resources have committed.
 */
final class LiveBranch implements TransactionListener {
  final WriteBuffer buffer;

  /** Set by the prepare. */
  volatile @Nullable StoredBranch stored;

  // Guarded by this.
  private @Nullable CompletionSynchronization synchronization;
  private @Nullable Runnable deferredCommit;

  LiveBranch(WriteBuffer buffer) {
    this.buffer = buffer;
  }

  synchronized void registerWith(CompletionSynchronization transactionSynchronization) {
    synchronization = transactionSynchronization;
    synchronization.addXaBranch(this);
  }

  /**
   * Has {@code commit} run after the transaction's completion. Returns false if that has passed, or
   * if the transaction manager is not running synchronizations.
   */
  synchronized boolean tryDeferCommit(Runnable commit) {
    boolean completionExpected = synchronization != null && synchronization.hasCommitStarted();
    if (completionExpected) {
      deferredCommit = commit;
    }
    return completionExpected;
  }

  synchronized boolean isCommitDeferred() {
    return deferredCommit != null;
  }

  /** Ignores {@code outcome}: the decision to commit stands, whatever other resources have done. */
  @Override
  public void afterCompletion(Outcome outcome) {
    Runnable commit;
    synchronized (this) {
      commit = deferredCommit;
      if (synchronization != null && buffer.isDropped() && !buffer.isEmpty()) {
        synchronization.writes.setRolledBackBranch(buffer);
      }
      synchronization = null;
    }
    if (commit != null) {
      commit.run();
    }
  }
}
