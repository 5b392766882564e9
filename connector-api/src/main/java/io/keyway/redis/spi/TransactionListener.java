package io.keyway.redis.spi;

import java.util.concurrent.CompletableFuture;

/**
 * Notified once all resources of a Jakarta transaction have completed, at every {@code
 * transactionLevel}. The listeners of one factory and login run after its {@code onCommit()}
 * writes, the last registered first.
 *
 * @see CallerContext#registerTransactionListener
 */
public interface TransactionListener {
  /** How a transaction completed. */
  enum Outcome {
    /** It committed. */
    COMMITTED,
    /** It rolled back, and certainly committed nothing. */
    ROLLED_BACK,
    /**
     * Any of its resources may have committed: the outcome is heuristic, or a rollback followed the
     * start of a commit whose reply may have been lost.
     */
    UNKNOWN
  }

  /**
   * Called on the committing thread, unless the transaction is marked for rollback. An exception
   * rolls the transaction back, and becomes the cause.
   */
  default void beforeCommit() {}

  /**
   * Called once, on any thread but an I/O thread. The container's pool may refuse connections by
   * then, so use {@link CallerContext#openConnection()}.
   */
  void afterCompletion(Outcome outcome);

  /**
   * Called once, after {@link #afterCompletion} of all of the transaction's listeners, and after
   * the first attempt to apply its {@code onCommit()} writes.
   *
   * @param writesEnded completes once none of those writes awaits a retry. Its dependent actions
   *     must not block.
   */
  default void afterAllListeners(CompletableFuture<?> writesEnded) {}
}
