package io.keyway.redis.jca.tx.xa;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.jca.tx.server.TransactionRecovery;
import io.keyway.redis.jca.tx.server.TransactionRecovery.Progress;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.RetryScheduler;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.jca.tx.xa.BranchRecord.State;
import io.keyway.redis.util.Failure;

/**
 * Applies an XA branch after its transaction has completed. The transaction manager has finished
 * with the branch by then, and some scan for unfinished branches only at startup, so a failure is
 * retried here in the background until the adapter stops.
 */
public final class DecidedCommit {
  private final RetryScheduler retries;
  private final Committer committer;
  private final StoredBranch stored;

  public DecidedCommit(RetryScheduler retries, Committer committer, StoredBranch stored) {
    this.retries = retries;
    this.committer = committer;
    this.stored = stored;
  }

  /** Applies the branch, and completes {@code buffer} with the results or the failure. */
  public void apply(WriteBuffer buffer) {
    try {
      State state = stored.commit(buffer, false);
      if (state == null) {
        committer.failBuffer(buffer, "have an unknown outcome", StoredBranch.RECORD_MISSING);
      } else if (state == State.ROLLED_BACK) {
        committer.failBuffer(buffer, "were not applied", StoredBranch.ROLLED_BACK_ELSEWHERE);
      }
      buffer.fail(WriteBuffer.RESULTS_LOST);
    } catch (RedisException e) {
      buffer.markLeftToRecovery();
      committer.failBuffer(buffer, "are left to recovery", Failure.of(e).withMayHaveRun(true));
      retries.retryUntilDone(this::tryApply);
    }
  }

  /** Applies the branch once {@code recovery} has committed the transaction's other resources. */
  public void applyAfter(TransactionRecovery recovery) {
    retries.retryUntilDone(() -> {
      Progress progress = recovery.checkProgress();
      if (progress == Progress.TIMED_OUT) {
        committer.reportFailure(
            "no longer wait for its other resources", "recovery has not committed all of them");
      }
      if (progress != Progress.PENDING) {
        retries.retryUntilDone(this::tryApply);
      }
      return progress != Progress.PENDING;
    });
  }

  private boolean tryApply() {
    try {
      stored.commit(null, false);
      return true;
    } catch (RedisException e) {
      // An unreadable record is left to recovery, which reports it.
      return e.reason() == Reason.UNEXPECTED_REPLY;
    }
  }
}
