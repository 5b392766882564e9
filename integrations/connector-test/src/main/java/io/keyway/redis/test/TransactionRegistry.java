package io.keyway.redis.test;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.jspecify.annotations.Nullable;

/** Gives each thread its {@link TestTransaction}. */
final class TransactionRegistry implements TransactionSynchronizationRegistry {
  private final ScopedValue<TestTransaction> current = ScopedValue.newInstance();

  /** Runs {@code block} in a new transaction, which rolls back if it throws. */
  <T extends @Nullable Object, X extends Exception> T callInTransaction(
      ScopedValue.CallableOp<T, X> block, boolean commits) throws X {
    TestTransaction transaction = new TestTransaction();
    return ScopedValue.where(current, transaction)
        .call(() -> {
          try {
            T result = block.call();
            if (commits) {
              transaction.commit();
            }
            return result;
          } finally {
            transaction.rollBackIfOpen();
          }
        });
  }

  @Nullable TestTransaction findCurrent() {
    return current.isBound() ? current.get() : null;
  }

  private TestTransaction requireCurrent() {
    return current.orElseThrow(() -> new IllegalStateException("the thread has no transaction"));
  }

  @Override
  public @Nullable Object getTransactionKey() {
    return findCurrent();
  }

  @Override
  public void putResource(Object key, Object value) {
    requireCurrent().resources.put(key, value);
  }

  @Override
  public @Nullable Object getResource(Object key) {
    return requireCurrent().resources.get(key);
  }

  @Override
  public void registerInterposedSynchronization(Synchronization synchronization) {
    requireCurrent().addSynchronization(synchronization);
  }

  @Override
  public int getTransactionStatus() {
    return current.isBound() ? current.get().getStatus() : Status.STATUS_NO_TRANSACTION;
  }

  @Override
  public void setRollbackOnly() {
    requireCurrent().setRollbackOnly();
  }

  @Override
  public boolean getRollbackOnly() {
    return requireCurrent().getStatus() == Status.STATUS_MARKED_ROLLBACK;
  }
}
