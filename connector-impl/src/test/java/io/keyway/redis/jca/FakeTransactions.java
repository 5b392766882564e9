package io.keyway.redis.jca;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The threads' transactions, which a test begins, moves and completes explicitly. */
public final class FakeTransactions implements TransactionSynchronizationRegistry {
  /** What the registry knows of a transaction. */
  public static final class Entry {
    private final Map<Object, Object> resources = new ConcurrentHashMap<>();
    private final List<Synchronization> synchronizations = new CopyOnWriteArrayList<>();
    private volatile int status = Status.STATUS_ACTIVE;

    public <T> T findResource(Class<T> type) {
      return type.cast(
          resources.values().stream().filter(type::isInstance).findAny().orElseThrow());
    }

    /** Starts the commit, and throws what a synchronization throws. */
    public void runBeforeCompletion() {
      synchronizations.forEach(Synchronization::beforeCompletion);
    }

    /** Ends the transaction. It stays on its thread, as in a server. */
    public void complete(int outcome) {
      status = outcome;
      synchronizations.forEach(each -> each.afterCompletion(outcome));
    }
  }

  @SuppressWarnings("ThreadLocalUsage") // Each test has its own container.
  private final ThreadLocal<Entry> current = new ThreadLocal<>();

  /** Gives the thread this transaction, or none. */
  public void associate(Entry transaction) {
    current.set(transaction);
  }

  @Override
  public Object getTransactionKey() {
    return current.get();
  }

  @Override
  public void putResource(Object key, Object value) {
    current.get().resources.put(key, value);
  }

  @Override
  public Object getResource(Object key) {
    return current.get().resources.get(key);
  }

  @Override
  public void registerInterposedSynchronization(Synchronization synchronization) {
    current.get().synchronizations.add(synchronization);
  }

  @Override
  public int getTransactionStatus() {
    return current.get() == null ? Status.STATUS_NO_TRANSACTION : current.get().status;
  }

  @Override
  public void setRollbackOnly() {
    current.get().status = Status.STATUS_MARKED_ROLLBACK;
  }

  @Override
  public boolean getRollbackOnly() {
    return getTransactionStatus() == Status.STATUS_MARKED_ROLLBACK;
  }
}
