package io.keyway.redis.jca.tx.queue;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.TransientFailures;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.jca.tx.write.WriteKinds;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A completed transaction's writes, and the state of the attempts to apply them exactly once. An
 * attempt with an unknown outcome is repeated only if the {@link CommitLog} proves that it did not
 * run, or if it has only evictions. One thread at a time makes attempts.
 */
final class CommitBlock {
  /** A block that is sent so often without a reply probably causes that, as by its size. */
  private static final int STUCK_ATTEMPT_COUNT = 100;

  private static final Failure MARKER_LOST =
      new Failure(
          Reason.CONNECTION_LOST,
          "the reply was lost, and so may be the marker that would show whether they ran: an"
              + " allkeys-* policy has evicted keys, or the attempt is over 7 days old",
          null,
          true);

  final Committer committer;
  final WriteBuffer buffer;

  /** Whether it gets a single attempt, without a marker. */
  final boolean bestEffort;

  /**
   * Completes when the last attempt ends: with true if the block ran and no command is known to
   * have failed.
   */
  final CompletableFuture<Boolean> applied = new CompletableFuture<>();

  /** The attempt that is in progress, or whose outcome is unknown. */
  volatile @Nullable Marker unresolved;

  private final CommitQueue queue;
  private final CommitLog log;
  private volatile boolean repeatable;
  private volatile boolean mayHaveRun;
  private volatile int unansweredCount;

  CommitBlock(CommitQueue queue, Committer committer, WriteBuffer buffer, boolean bestEffort) {
    this.queue = queue;
    this.log = queue.log;
    this.committer = committer;
    this.buffer = buffer;
    this.bestEffort = bestEffort;
    this.repeatable = !bestEffort;
  }

  boolean isStuck() {
    return unansweredCount >= STUCK_ATTEMPT_COUNT;
  }

  /** Makes one attempt. Returns its failure if another is due, or null if the block has ended. */
  @Nullable Failure tryApply() {
    Failure failure = tryApply(committer);
    Committer latestLogin = queue.getLatestLogin();
    return failure != null
            && failure.reason() == Reason.AUTHENTICATION
            && !latestLogin.settings.equals(committer.settings)
        ? tryApply(latestLogin)
        : failure;
  }

  private @Nullable Failure tryApply(Committer login) {
    try {
      applied.complete(login.withConnection(this::apply));
    } catch (RedisException e) {
      Failure failure = Failure.of(e);
      if (repeatable && TransientFailures.isTransient(failure)) {
        return failure.withoutCause();
      }
      abandon(failure);
    }
    return null;
  }

  /** Ends the block without a further attempt, and reports it. */
  void abandon(Failure cause) {
    boolean unknown = cause.mayHaveRun() || mayHaveRun || unresolved != null;
    end(unknown ? "have an unknown outcome" : "were not applied", cause.withMayHaveRun(unknown));
  }

  /** Makes {@code cause} the result of the block's commands, and reports it. */
  synchronized void end(String outcome, Failure cause) {
    if (!applied.isDone()) {
      committer.failBuffer(buffer, outcome, cause);
      applied.complete(false);
    }
  }

  private boolean apply(CommitConnection connection) {
    Marker earlier = unresolved;
    if (earlier != null && hasRun(connection, earlier)) {
      log.removeLater(earlier, queue::getLatestLogin);
      buffer.fail(WriteBuffer.RESULTS_LOST);
      return true;
    }
    unresolved = null;
    return committer.apply(connection, buffer, commands -> send(connection, commands));
  }

  private boolean hasRun(CommitConnection connection, Marker attempt) {
    CommitLog.Result result;
    try {
      result = log.resolve(connection, attempt);
    } catch (RedisException e) {
      // Evictions must not wait for the memory that their fence needs.
      if (!TransientFailures.isOutOfMemory(Failure.of(e)) || !hasOnlyEvictions()) {
        throw e;
      }
      result = CommitLog.Result.UNKNOWN;
    }
    if (result == CommitLog.Result.UNKNOWN) {
      recordUnknownOutcome();
      if (!repeatable) {
        throw MARKER_LOST.toException();
      }
    }
    return result == CommitLog.Result.RAN;
  }

  private List<Reply> send(CommitConnection connection, List<Command<?>> commands) {
    List<Reply> replies =
        bestEffort || log.isSuspended()
            ? sendWithoutMarker(connection)
            : sendWithMarker(connection, commands);
    repeatable = false; // Even if the wait for replicas fails.
    return replies;
  }

  private List<Reply> sendWithMarker(CommitConnection connection, List<Command<?>> commands) {
    Marker marker = log.createMarker(buffer.slot());
    unresolved = marker;
    Failure failure;
    try {
      List<Reply> replies = log.runBlock(connection, marker, commands);
      log.removeLater(marker, queue::getLatestLogin);
      return replies;
    } catch (RedisException e) {
      failure = Failure.of(e);
    }
    if (failure.mayHaveRun() || failure.reason() == Reason.CONNECTION_LOST) {
      recordUnansweredAttempt(failure);
    }
    if (failure.mayHaveRun()) {
      throw failure.toException();
    }
    unresolved = null;
    if (Committer.canRunOnFullServer(buffer, failure)) {
      return sendWithoutMarker(connection);
    } else if (TransientFailures.isTransient(failure)) {
      throw failure.toException();
    }
    // The marker may be the cause, as under an ACL that limits the login's keys.
    List<Reply> replies = sendWithoutMarker(connection);
    log.suspend(failure);
    return replies;
  }

  private List<Reply> sendWithoutMarker(CommitConnection connection) {
    try {
      return Committer.runBlockOrPipeline(connection, buffer);
    } catch (RedisException e) {
      if (e.mayHaveRun()) {
        recordUnknownOutcome();
      }
      throw e;
    }
  }

  private void recordUnknownOutcome() {
    mayHaveRun = true;
    repeatable = !bestEffort && hasOnlyEvictions();
  }

  private boolean hasOnlyEvictions() {
    return buffer.seal().stream().allMatch(WriteKinds::isEviction);
  }

  private synchronized void recordUnansweredAttempt(Failure failure) {
    if (++unansweredCount % STUCK_ATTEMPT_COUNT == 0) {
      committer.reportFailure(
          "were sent %s times without a reply, and are still retried".formatted(unansweredCount),
          "%s. They take about %s bytes: check commandTimeout and the server's request limits"
              .formatted(failure.message(), buffer.sizeBytes()));
    }
  }
}
