package io.keyway.redis.toolkit.internal.guard;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.TransactionListener.Outcome;
import io.keyway.redis.toolkit.OnceGuard.Claim;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The claim of the submission that may do the work. */
final class FirstClaim implements Claim {
  private final CallerContext caller;
  private final ClaimScripts scripts;

  /** The transaction that holds this claim's result. Guarded by this. */
  private @Nullable ClaimTransaction resultTransaction;

  private volatile boolean finished;

  FirstClaim(CallerContext caller, ClaimScripts scripts) {
    this.caller = caller;
    this.scripts = scripts;
  }

  @Override
  public boolean isFirst() {
    return true;
  }

  @Override
  public Optional<String> earlierResult() {
    return Optional.empty();
  }

  @Override
  public boolean complete(String result) {
    // Rejects an unpaired surrogate now, because after the commit nobody would see the failure.
    var _ = Codec.STRING.encode(requireNonNull(result, "result"));
    try {
      if (finished || getResultTransaction() != null) {
        return false;
      }
      ClaimTransaction transaction = ClaimTransaction.join(caller);
      if (transaction != null) {
        return deferResult(transaction, result);
      }
    } catch (RedisException e) {
      rethrowUnlessRolledBack(e);
      return false;
    }
    return finish(result);
  }

  private synchronized boolean deferResult(ClaimTransaction transaction, String result) {
    if (getResultTransaction() != null || !transaction.tryAdd(Outcome.COMMITTED, this, result)) {
      return false;
    }
    resultTransaction = transaction;
    return true;
  }

  /** Returns the transaction whose commit stores, or has stored, this claim's result. */
  private synchronized @Nullable ClaimTransaction getResultTransaction() {
    return resultTransaction == null || resultTransaction.hasFailed() ? null : resultTransaction;
  }

  /** A release in a {@code finally} block must not undo a result that is about to commit. */
  @Override
  public boolean release() {
    ClaimTransaction transaction = getResultTransaction();
    if (transaction == null) {
      return finish(null);
    }
    releaseOnRollbackOf(transaction);
    return false;
  }

  @Override
  public void releaseOnRollback() {
    ClaimTransaction transaction;
    try {
      transaction = ClaimTransaction.join(caller);
    } catch (RedisException e) {
      rethrowUnlessRolledBack(e);
      finish(null);
      return;
    }
    if (transaction != null) {
      releaseOnRollbackOf(transaction);
    }
  }

  private void releaseOnRollbackOf(ClaimTransaction transaction) {
    if (!transaction.tryAdd(Outcome.ROLLED_BACK, this, null) && transaction.isRolledBack()) {
      finish(null);
    }
  }

  private static void rethrowUnlessRolledBack(RedisException e) {
    if (e.reason() != Reason.ROLLED_BACK) {
      throw e;
    }
  }

  /** Stores {@code result} now, or releases the claim if it is null. */
  boolean finish(@Nullable String result) {
    try (RedisConnection connection = caller.openConnection()) {
      boolean wasPending = scripts.finish(connection, result);
      finished = true;
      return wasPending;
    }
  }

  void finishAsync(@Nullable String result) {
    try (RedisConnection connection = caller.openConnection()) {
      scripts.finishAsync(connection, result);
    } catch (RedisException _) {
      // The factory is closed, so the claim stays pending.
    }
  }
}
