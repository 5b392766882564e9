package io.keyway.redis.client;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.TransactionListener;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection's access to the calling thread's Jakarta transaction. */
public interface TransactionContext {
  /** Never has a transaction. */
  TransactionContext NONE =
      new TransactionContext() {
        @Override
        public boolean isInTransaction() {
          return false;
        }

        @Override
        public boolean rejectsWrites() {
          return false;
        }

        @Override
        public <T extends @Nullable Object> Pending<T> deferCommand(
            Command<T> command, int slot, @Nullable CallListener listener, boolean bestEffort) {
          throw new IllegalStateException("there is no transaction");
        }
      };

  /** Returns whether the thread has a transaction, including one that has timed out. */
  boolean isInTransaction();

  /** Implements {@link io.keyway.redis.spi.CallerContext#getTransactionAge}. */
  default Duration getTransactionAge() {
    return Duration.ZERO;
  }

  /** Returns whether an ordinary write would escape a rollback that is meant to cover Redis. */
  boolean rejectsWrites();

  /**
   * Buffers a command until the thread's transaction completes.
   *
   * @param slot the cluster slot of its keys, or {@code HashSlots.NONE}
   * @param listener is notified of the block that applies the command
   * @param bestEffort true for {@code afterCommit()}, false for {@code onCommit()}
   */
  <T extends @Nullable Object> Pending<T> deferCommand(
      Command<T> command, int slot, @Nullable CallListener listener, boolean bestEffort);

  /** Implements {@link io.keyway.redis.spi.CallerContext#registerTransactionListener}. */
  default <L extends TransactionListener> @Nullable L registerListener(
      Object key, Class<L> type, Supplier<L> supplier) {
    return null;
  }

  /** Implements {@link io.keyway.redis.spi.CallerContext#findTransactionListener}. */
  default <L extends TransactionListener> @Nullable L findListener(Object key, Class<L> type) {
    return null;
  }
}
