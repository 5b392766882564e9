package io.keyway.redis.dispatch.cluster;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Blocking waits for a request's prerequisites, such as a slot map refresh. */
final class PrerequisiteWaiter {
  private PrerequisiteWaiter() {}

  /** Returns false if the deadline passed first. */
  static boolean await(CompletableFuture<?> event, Deadline deadline) {
    try {
      event.get(deadline.remainingNanos(), NANOSECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw Failure.of(e.getCause() == null ? e : e.getCause()).withMayHaveRun(false).toException();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RedisException(
          Reason.INTERRUPTED, false, "interrupted while waiting for the cluster");
    }
  }
}
