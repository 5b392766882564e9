package io.keyway.redis.jca.tx;

import static jakarta.transaction.Status.STATUS_ACTIVE;
import static jakarta.transaction.Status.STATUS_COMMITTED;
import static jakarta.transaction.Status.STATUS_MARKED_ROLLBACK;
import static jakarta.transaction.Status.STATUS_NO_TRANSACTION;
import static jakarta.transaction.Status.STATUS_ROLLEDBACK;
import static jakarta.transaction.Status.STATUS_ROLLING_BACK;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.client.TransactionContext;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.config.TransactionLevel;
import io.keyway.redis.jca.tx.queue.CommitQueue;
import io.keyway.redis.jca.tx.server.TransactionAge;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.TransactionListener;
import jakarta.resource.spi.LocalTransaction;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * One managed connection's part in transactions.
 *
 * <p>A write finds its buffer through the calling thread's transaction, under the settings as key,
 * and never through its handle. So it does not matter when a handle was obtained, which managed
 * connection it is on, or which transaction that is enlisted in. At the local and XA levels a
 * buffer gets there only by the container's enlisting, so the container completes every buffer.
 */
public final class TransactionParticipant implements TransactionContext {
  private record SynchronizationKey(Settings settings) {}

  final TransactionServices transactions;
  final Settings settings;
  final Committer committer;
  final CommitQueue commitQueue;
  final BooleanSupplier appearsUnused;

  private final TransactionSynchronizationRegistry registry;
  private final SynchronizationKey synchronizationKey;
  private final TransactionLevel level;
  private final Runnable borrowAndReturn;
  private final LocalTransaction localTransaction = new RedisLocalTransaction(this);
  private final XAResource xaResource = new RedisXaResource(this);

  /**
   * Creates a participant.
   *
   * @param failedCommits the factory's count
   * @param borrowAndReturn takes a connection from the pool, which makes the container enlist one
   * @param appearsUnused whether this node has no record of having used the factory
   */
  public TransactionParticipant(
      TransactionServices transactions,
      Settings settings,
      AtomicLong failedCommits,
      Runnable borrowAndReturn,
      BooleanSupplier appearsUnused) {
    this.appearsUnused = appearsUnused;
    this.transactions = transactions;
    this.settings = settings;
    this.committer = new Committer(transactions.clients, settings, failedCommits);
    this.commitQueue = transactions.getCommitQueue(committer);
    this.registry = transactions.registry;
    this.synchronizationKey = new SynchronizationKey(settings);
    this.level = settings.get(Setting.TRANSACTION_LEVEL);
    this.borrowAndReturn = borrowAndReturn;
  }

  /** Call it once the server has accepted this login, which may have a new password. */
  public void onLoginVerified() {
    commitQueue.setLatestLogin(committer);
  }

  public LocalTransaction localTransaction() {
    return localTransaction;
  }

  public XAResource xaResource() {
    return xaResource;
  }

  /** A thread keeps a committed transaction while its synchronizations and observers run. */
  @Override
  public boolean isInTransaction() {
    int status = registry.getTransactionStatus();
    return status != STATUS_NO_TRANSACTION && status != STATUS_COMMITTED;
  }

  @Override
  public Duration getTransactionAge() {
    return TransactionAge.measure(registry.getTransactionKey());
  }

  @Override
  public boolean rejectsWrites() {
    return level != TransactionLevel.NONE && isInTransaction();
  }

  @Override
  public <T extends @Nullable Object> Pending<T> deferCommand(
      Command<T> command, int slot, @Nullable CallListener listener, boolean bestEffort) {
    return switch (registry.getTransactionStatus()) {
      case STATUS_ACTIVE -> addWrite(command, slot, listener, bestEffort);
      // Nothing can be enlisted any more, and the result reports the rollback.
      case STATUS_MARKED_ROLLBACK ->
          () -> {
            throw WriteBuffer.ROLLED_BACK.toException();
          };
      case STATUS_ROLLING_BACK, STATUS_ROLLEDBACK -> throw WriteBuffer.ROLLED_BACK.toException();
      default -> throw WriteBuffer.completingError();
    };
  }

  @Override
  public <L extends TransactionListener> @Nullable L registerListener(
      Object key, Class<L> type, Supplier<L> supplier) {
    int status = registry.getTransactionStatus();
    if (status == STATUS_NO_TRANSACTION || status == STATUS_COMMITTED) {
      return null;
    } else if (status != STATUS_ACTIVE) {
      throw inactiveTransactionError();
    }
    try {
      L listener = type.cast(registry.getResource(key));
      if (listener == null) {
        listener = supplier.get();
        getOrRegisterSynchronization().addListener(listener);
        registry.putResource(key, listener);
      }
      return listener;
    } catch (IllegalStateException _) {
      throw inactiveTransactionError();
    }
  }

  @Override
  public <L extends TransactionListener> @Nullable L findListener(Object key, Class<L> type) {
    try {
      return isInTransaction() ? type.cast(registry.getResource(key)) : null;
    } catch (IllegalStateException _) {
      return null; // Some servers detach the resources of a transaction that has timed out.
    }
  }

  private RedisException inactiveTransactionError() {
    return transactions.isDoomed()
        ? WriteBuffer.ROLLED_BACK.toException()
        : WriteBuffer.completingError();
  }

  private <T extends @Nullable Object> Pending<T> addWrite(
      Command<T> command, int slot, @Nullable CallListener listener, boolean bestEffort) {
    try {
      if (bestEffort) {
        return getOrRegisterSynchronization().writes.bestEffort.add(command, slot, listener);
      } else if (level != TransactionLevel.NONE) {
        WriteBuffer buffer = getEnlistedBuffer();
        WriteTracker.recordWrite(buffer);
        return buffer.add(command, slot, listener);
      }
      CompletionSynchronization synchronization = getOrRegisterSynchronization();
      Pending<T> result = synchronization.writes.required.add(command, slot, listener);
      WriteTracker.recordWrite(synchronization.writes.required, synchronization.writes.applied);
      synchronization.checkAddedWrite();
      return result;
    } catch (IllegalStateException _) {
      throw inactiveTransactionError();
    }
  }

  private WriteBuffer getEnlistedBuffer() {
    return registry.getResource(settings) instanceof WriteBuffer buffer
        ? buffer
        : enlistAndGetBuffer();
  }

  CompletionSynchronization getOrRegisterSynchronization() {
    if (registry.getResource(synchronizationKey) instanceof CompletionSynchronization registered) {
      return registered;
    }
    CompletionSynchronization synchronization =
        new CompletionSynchronization(registry, new AfterCommitListener(this));
    SynchronizationGroup.register(registry, synchronization);
    registry.putResource(synchronizationKey, synchronization);
    return synchronization;
  }

  /** For a handle that was obtained before the transaction began, and so is not enlisted. */
  private WriteBuffer enlistAndGetBuffer() {
    borrowAndReturn.run();
    if (registry.getResource(settings) instanceof WriteBuffer buffer) {
      return buffer;
    }
    throw new RedisException(Reason.REFUSED, false, describeLevelMismatch(TransactionLevel.NONE));
  }

  WriteBuffer newBuffer() {
    return new WriteBuffer(settings.get(Setting.MAX_ON_COMMIT_BYTES));
  }

  /**
   * Binds a buffer that the container is enlisting to the thread's transaction. If the transaction
   * already has one, {@code buffer} stays empty, which keeps all writes in one MULTI/EXEC block.
   */
  void bindToTransaction(WriteBuffer buffer) {
    if (registry.getTransactionStatus() != STATUS_NO_TRANSACTION
        && registry.getResource(settings) == null) {
      registry.putResource(settings, buffer);
    }
  }

  boolean hasLevel(TransactionLevel poolLevel) {
    return level == poolLevel;
  }

  String describeLevelMismatch(TransactionLevel poolLevel) {
    return ("the Redis factory has transactionLevel=%s, but the server's pool works at the level %s."
            + " Give both the same level.")
        .formatted(formatLevel(level), formatLevel(poolLevel));
  }

  private static String formatLevel(TransactionLevel level) {
    return level.name().toLowerCase(Locale.ROOT);
  }
}
