package io.keyway.redis.jca.tx;

import io.keyway.redis.RedisException;
import io.keyway.redis.jca.tx.server.NarayanaTransaction;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.spi.TransactionListener.Outcome;
import io.keyway.redis.util.SafeLogger;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.System.Logger.Level;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * Determines one transaction's outcome for one factory and login. It applies the writes that follow
 * the commit, and then notifies the listeners, the last registered first.
 */
final class CompletionSynchronization implements Synchronization {
  private static final System.Logger LOG =
      SafeLogger.getLogger(CompletionSynchronization.class.getName());

  final AfterCommitListener writes;

  private final TransactionSynchronizationRegistry registry;
  private final @Nullable NarayanaTransaction narayana;
  private final Deque<TransactionListener> listeners = new ConcurrentLinkedDeque<>();
  private final Deque<LiveBranch> xaBranches = new ConcurrentLinkedDeque<>();
  private volatile boolean commitStarted;

  /** Must be called on a thread whose transaction is active. */
  CompletionSynchronization(
      TransactionSynchronizationRegistry registry, AfterCommitListener writes) {
    this.registry = registry;
    this.writes = writes;
    this.narayana = NarayanaTransaction.find(registry.getTransactionKey());
  }

  void addXaBranch(LiveBranch branch) {
    xaBranches.add(branch);
  }

  boolean hasCommitStarted() {
    return commitStarted;
  }

  void addListener(TransactionListener listener) {
    listeners.addFirst(listener);
  }

  /** Other synchronizations, such as a JPA flush, may still add writes after this. */
  @Override
  public void beforeCompletion() {
    if (!registry.getRollbackOnly()) {
      writes.checkAvailable();
      listeners.forEach(TransactionListener::beforeCommit);
      commitStarted = true;
    }
  }

  /** Repeats the availability check of {@link #beforeCompletion}, if a write was added after it. */
  void checkAddedWrite() {
    if (commitStarted) {
      try {
        writes.checkAvailable();
      } catch (RedisException e) {
        commitStarted = false;
        registry.setRollbackOnly();
        throw e;
      }
    }
  }

  @Override
  public void afterCompletion(int status) {
    Outcome outcome = resolveOutcome(status);
    xaBranches.forEach(branch -> notifyListener(branch, outcome));
    notifyListener(writes, outcome);
    listeners.forEach(listener -> notifyListener(listener, outcome));
  }

  boolean hasListeners() {
    return !listeners.isEmpty();
  }

  void notifyAfterAllListeners(CompletableFuture<?> writesEnded) {
    listeners.forEach(listener -> listener.afterAllListeners(writesEnded.copy()));
  }

  /** A manager may report a non-XA commit whose reply was lost as a rollback. */
  private Outcome resolveOutcome(int status) {
    if (narayana != null) {
      return narayana.resolveOutcome(status);
    }
    return switch (status) {
      case Status.STATUS_COMMITTED -> Outcome.COMMITTED;
      case Status.STATUS_ROLLEDBACK -> commitStarted ? Outcome.UNKNOWN : Outcome.ROLLED_BACK;
      default -> Outcome.UNKNOWN;
    };
  }

  private static void notifyListener(TransactionListener listener, Outcome outcome) {
    try {
      listener.afterCompletion(outcome);
    } catch (RuntimeException | Error e) {
      LOG.log(Level.WARNING, listener.getClass().getName() + ".afterCompletion failed", e);
    }
  }
}
