package io.keyway.redis.jca.tx;

import io.keyway.redis.RedisException;
import io.keyway.redis.jca.tx.TransactionServices.BranchKey;
import io.keyway.redis.jca.tx.write.RetryScheduler;
import io.keyway.redis.jca.tx.write.TransientFailures;
import io.keyway.redis.jca.tx.xa.BranchRecord.State;
import io.keyway.redis.jca.tx.xa.StoredBranch;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Applies the decided XA branches of nodes that do not return. A transaction manager ignores the
 * Xids of other node identifiers, so none would complete them. A prepared branch is only reported:
 * its outcome is in its node's transaction log.
 *
 * <p>The grace period starts when this JVM sees a state, not at the prepare. So after a long
 * outage, the branch's own node still has time to commit the database first.
 */
final class OrphanedBranches {
  private static final System.Logger LOG = SafeLogger.getLogger(OrphanedBranches.class.getName());

  /** How long a branch's state must stay unchanged. Only tests set it. */
  volatile Duration gracePeriod = Duration.ofHours(1);

  private final RetryScheduler retries;
  private final Set<BranchKey> monitoredBranches = ConcurrentHashMap.newKeySet();

  OrphanedBranches(RetryScheduler retries) {
    this.retries = retries;
  }

  /** Monitors a branch until it ends, since some managers scan only at startup. */
  void monitorBranch(BranchKey key, StoredBranch stored) {
    if (monitoredBranches.add(key)) {
      retries.retryUntilDone(() -> tryCheckBranch(key, stored, null));
    }
  }

  /** Returns false after a transient failure. */
  private boolean tryCheckBranch(
      BranchKey key, StoredBranch stored, @Nullable State previousState) {
    try {
      State state = stored.readState();
      if (state == State.DECIDED && previousState == State.DECIDED) {
        stored.commit(null, false);
        LOG.log(Level.WARNING, "applied XA branch " + key.id() + ", which its node had not");
      } else if (state == State.DECIDED || state == State.PREPARED) {
        if (state == previousState) {
          LOG.log(
              Level.WARNING,
              ("XA branch %s is still in doubt. If its node's transaction log or dataDirectory is"
                      + " lost, delete %s to discard it.")
                  .formatted(key.id(), stored.getRecordKey()));
        }
        retries.retryUntilDone(gracePeriod, () -> tryCheckBranch(key, stored, state));
        return true;
      }
    } catch (RedisException e) {
      if (TransientFailures.isTransient(Failure.of(e))) {
        return false;
      }
      LOG.log(Level.WARNING, "cannot check or apply XA branch " + key.id() + ": " + e.getMessage());
    }
    monitoredBranches.remove(key);
    return true;
  }
}
