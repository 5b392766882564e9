package io.keyway.redis.toolkit;

import java.util.Optional;

/**
 * Admits one of several submissions with the same id, across all servers. It is thread-safe, and
 * has nothing to close.
 *
 * <pre>{@code
 * OnceGuard.Claim claim = payments.claim(formId);
 * if (!claim.isFirst()) {
 *   return claim.earlierResult().orElse("still in progress");
 * }
 * String receipt = charge(card);
 * claim.complete(receipt);
 * }</pre>
 */
public interface OnceGuard {
  /**
   * Claims the id. Unless it is released, the first claim lasts for the guard's retention time,
   * also if its caller crashes. A call that throws is never the first, so do not do the work then.
   */
  Claim claim(String id);

  /** The result of one submission. */
  interface Claim {
    /** Returns whether this submission is the one that may do the work. */
    boolean isFirst();

    /** Returns the result that the first submission had passed to {@link #complete}, if any. */
    Optional<String> earlierResult();

    /**
     * Stores a result for later submissions. That is optional, and does not extend the retention.
     * Inside a Jakarta transaction, the result is stored after the commit, and never without one.
     *
     * @return false if the claim was completed or released before, or is known to have expired, or
     *     the transaction is known to roll back
     * @throws IllegalStateException unless this is the first submission
     */
    boolean complete(String result);

    /**
     * Lets the id be submitted again. Call it only if the work certainly had no effect. It acts at
     * once, except after a {@link #complete} whose transaction is still open: then it applies only
     * if that transaction rolls back.
     *
     * @return false if the claim has expired, or was completed or released before
     * @throws IllegalStateException unless this is the first submission
     */
    boolean release();

    /**
     * Releases the claim if the thread's Jakarta transaction rolls back. Call it only if a rollback
     * undoes all of the work. Outside a transaction it does nothing.
     *
     * @throws IllegalStateException unless this is the first submission
     */
    void releaseOnRollback();
  }
}
