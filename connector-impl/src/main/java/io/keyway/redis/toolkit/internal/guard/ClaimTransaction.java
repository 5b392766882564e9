package io.keyway.redis.toolkit.internal.guard;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The results and releases of claims that depend on one Jakarta transaction's outcome. After an
 * unknown outcome a claim stays pending: it neither reports a result nor admits a repeat.
 */
final class ClaimTransaction implements TransactionListener {
  private static final System.Logger LOG = SafeLogger.getLogger(ClaimTransaction.class.getName());

  /** Stores {@code result}, or releases the claim if it is null, after {@code requiredOutcome}. */
  private record Action(Outcome requiredOutcome, FirstClaim claim, @Nullable String result) {}

  // Guarded by this, since a timeout completes the transaction on another thread.
  private final List<Action> actions = new ArrayList<>();
  private @Nullable Outcome outcome;

  /** Returns the listener of the thread's transaction, or null if it has no transaction. */
  static @Nullable ClaimTransaction join(CallerContext caller) {
    ClaimTransaction registered =
        caller.findTransactionListener(ClaimTransaction.class, ClaimTransaction.class);
    return registered != null
        ? registered
        : caller.registerTransactionListener(
            ClaimTransaction.class, ClaimTransaction.class, ClaimTransaction::new);
  }

  /** Adds an {@link Action}. Returns false if the transaction has completed. */
  synchronized boolean tryAdd(Outcome requiredOutcome, FirstClaim claim, @Nullable String result) {
    return outcome == null && actions.add(new Action(requiredOutcome, claim, result));
  }

  synchronized boolean hasFailed() {
    return outcome != null && outcome != Outcome.COMMITTED;
  }

  synchronized boolean isRolledBack() {
    return outcome == Outcome.ROLLED_BACK;
  }

  @Override
  public void afterCompletion(Outcome outcome) {
    List<Action> dueActions;
    synchronized (this) {
      this.outcome = outcome;
      dueActions = actions.stream().filter(action -> action.requiredOutcome() == outcome).toList();
      actions.clear();
    }
    for (int i = 0; i < dueActions.size(); i++) {
      try {
        dueActions.get(i).claim().finish(dueActions.get(i).result());
      } catch (RedisException e) {
        // The scripts are idempotent. Not waiting limits an outage's cost to one timeout.
        List<Action> remaining = dueActions.subList(i, dueActions.size());
        remaining.forEach(action -> action.claim().finishAsync(action.result()));
        LOG.log(
            Level.WARNING,
            "%s claims may stay pending after a transaction's outcome %s: %s"
                .formatted(remaining.size(), outcome, e.getMessage()));
        return;
      }
    }
  }
}
