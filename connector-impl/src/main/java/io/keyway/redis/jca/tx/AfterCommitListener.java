package io.keyway.redis.jca.tx;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.jca.tx.queue.CommitQueue;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.util.Failure;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The writes that run once a transaction's resources have committed. */
final class AfterCommitListener implements TransactionListener {
  private static final String UNKNOWN_OUTCOME =
      "the commit failed, and the transaction's outcome is unknown";

  private static final CompletableFuture<Boolean> NOTHING_TO_APPLY =
      CompletableFuture.completedFuture(true);

  /** The writes of {@code onCommit()} at {@code transactionLevel=none}. */
  final WriteBuffer required;

  /** The writes of {@code afterCommit()}. */
  final WriteBuffer bestEffort;

  /**
   * Completes when {@link #required} has its final outcome, which a retry can delay past the end of
   * the transaction: with true if all of it was applied.
   */
  final CompletableFuture<Boolean> applied = new CompletableFuture<>();

  private final Committer committer;
  private final CommitQueue queue;
  private volatile boolean checked;
  private volatile @Nullable WriteBuffer rolledBackBranch;
  private volatile CompletableFuture<?> requiredBlockEnd = NOTHING_TO_APPLY;

  AfterCommitListener(TransactionParticipant participant) {
    this.committer = participant.committer;
    this.queue = participant.commitQueue;
    this.required = participant.newBuffer();
    this.bestEffort = participant.newBuffer();
  }

  /**
   * Throws if the transaction must roll back: because the queue is full, or because it stores data
   * and Redis is unavailable.
   */
  void checkAvailable() {
    if (checked || required.isEmpty()) {
      return;
    }
    try {
      queue.checkAvailable(committer, required);
      checked = required.storesData();
    } catch (RedisException e) {
      Failure cause = Failure.of(e).withMayHaveRun(false);
      throw committer.failBuffer(null, "cannot be applied, so it rolls back", cause).toException();
    }
  }

  /**
   * Records the writes of an XA branch that was rolled back. Its evictions still run if the outcome
   * is unknown, as when the reply to a non-XA resource's commit was lost.
   */
  void setRolledBackBranch(WriteBuffer writes) {
    rolledBackBranch = writes;
  }

  @Override
  public void afterCompletion(Outcome outcome) {
    switch (outcome) {
      case COMMITTED -> {
        requiredBlockEnd = submit(required, false).thenAccept(applied::complete);
        var _ = submit(bestEffort, true);
      }
      case ROLLED_BACK -> {
        required.drop();
        bestEffort.drop();
        applied.complete(false);
      }
      case UNKNOWN -> {
        Failure failure =
            new Failure(
                Reason.ROLLED_BACK,
                committer.reportFailure("were dropped, except for evictions", UNKNOWN_OUTCOME));
        WriteBuffer writes = Objects.requireNonNullElse(rolledBackBranch, required);
        requiredBlockEnd = submit(writes.failExceptEvictions(failure), false);
        var _ = submit(bestEffort.failExceptEvictions(failure), true);
        applied.complete(false);
      }
    }
  }

  /** Returns a future that is incomplete while any write of {@link #required} awaits a retry. */
  CompletableFuture<?> getRequiredBlockEnd() {
    return requiredBlockEnd;
  }

  private CompletableFuture<Boolean> submit(WriteBuffer buffer, boolean isBestEffort) {
    return buffer.seal().isEmpty()
        ? NOTHING_TO_APPLY
        : queue.submit(committer, buffer, isBestEffort);
  }
}
