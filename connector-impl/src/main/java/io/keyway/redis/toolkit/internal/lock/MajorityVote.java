package io.keyway.redis.toolkit.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Counts the servers' answers to one request, until the outcome is certain. It is thread-safe. */
final class MajorityVote {
  /** A split vote's grants block other callers, so it must not wait for a server that hangs. */
  private static final long SPLIT_VOTE_TIMEOUT_MILLIS = 50;

  /**
   * True once a majority has agreed, and false once a majority has refused. It fails as soon as a
   * majority has failed, and if all have answered without a majority for either.
   */
  final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

  /** Completes once a majority has agreed or refused, in any proportion, or with the outcome. */
  private final CompletableFuture<Void> majorityAnswered = new CompletableFuture<>();

  private final int serverCount;
  private final int quorum;

  // Guarded by this.
  private int agreedCount;
  private int refusedCount;
  private int failedCount;
  private @Nullable Failure firstFailure;

  private MajorityVote(int serverCount) {
    this.serverCount = serverCount;
    this.quorum = serverCount / 2 + 1;
  }

  static MajorityVote count(List<CompletableFuture<Boolean>> answers) {
    MajorityVote vote = new MajorityVote(answers.size());
    for (CompletableFuture<Boolean> answer : answers) {
      var _ = answer.whenComplete(vote::recordAnswer);
    }
    return vote;
  }

  /** The futures are completed outside the monitor, since their actions take other monitors. */
  private void recordAnswer(@Nullable Boolean agreed, @Nullable Throwable thrown) {
    Boolean result = null;
    RedisException failure = null;
    boolean hasQuorum;
    synchronized (this) {
      if (thrown != null) {
        failedCount++;
        firstFailure = firstFailure == null ? Failure.of(thrown) : firstFailure;
      } else if (Boolean.TRUE.equals(agreed)) {
        agreedCount++;
      } else {
        refusedCount++;
      }
      hasQuorum = agreedCount + refusedCount >= quorum;
      if (agreedCount >= quorum || refusedCount >= quorum) {
        result = agreedCount >= quorum;
      } else if (failedCount >= quorum || agreedCount + refusedCount + failedCount == serverCount) {
        failure = createFailure(Objects.requireNonNull(firstFailure));
      }
    }
    if (result != null) {
      outcome.complete(result);
    } else if (failure != null) {
      outcome.completeExceptionally(failure);
    }
    if (hasQuorum || failure != null) {
      majorityAnswered.complete(null);
    }
  }

  private RedisException createFailure(Failure cause) {
    return new RedisException(
        cause.reason(),
        true,
        "a Redlock has no majority: %s of its %s servers failed. The first failure: %s"
            .formatted(failedCount, serverCount, cause.message()));
  }

  /**
   * Waits until a majority has answered. If those disagree, it waits up to {@code
   * SPLIT_VOTE_TIMEOUT_MILLIS} more for the outcome, or until {@code expectedAnswers} completes.
   *
   * @return the outcome, or empty if there is none by then
   * @throws RedisException if a majority has failed
   */
  Optional<Boolean> await(CompletableFuture<?> expectedAnswers) throws InterruptedException {
    try {
      majorityAnswered.get(); // Each answer has a timeout.
      CompletableFuture.anyOf(outcome, expectedAnswers)
          .get(SPLIT_VOTE_TIMEOUT_MILLIS, MILLISECONDS);
    } catch (ExecutionException | TimeoutException _) {
      // The counts give the result.
    }
    synchronized (this) {
      if (failedCount >= quorum) {
        throw createFailure(Objects.requireNonNull(firstFailure));
      }
      return agreedCount >= quorum || refusedCount >= quorum
          ? Optional.of(agreedCount >= quorum)
          : Optional.empty();
    }
  }
}
