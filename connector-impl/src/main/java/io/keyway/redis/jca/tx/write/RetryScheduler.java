package io.keyway.redis.jca.tx.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.util.Backoff;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** Repeats blocking tasks in the background, until they finish or the adapter stops. */
public final class RetryScheduler {
  private static final System.Logger LOG = SafeLogger.getLogger(RetryScheduler.class.getName());

  private final ClientRegistry clients;
  private final Executor executor;

  public RetryScheduler(ClientRegistry clients, Executor executor) {
    this.clients = clients;
    this.executor = executor;
  }

  /** Calls {@code attempt} until it returns true, each time after a delay of 25 ms to 1 s. */
  public void retryUntilDone(BooleanSupplier attempt) {
    retryUntilDone(Duration.ZERO, attempt);
  }

  /** As {@link #retryUntilDone(BooleanSupplier)}, after a further {@code initialDelay}. */
  public void retryUntilDone(Duration initialDelay, BooleanSupplier attempt) {
    Backoff backoff = new Backoff(MILLISECONDS.toNanos(50), SECONDS.toNanos(1));
    scheduleAttempt(attempt, backoff, initialDelay.toNanos());
  }

  private void scheduleAttempt(BooleanSupplier attempt, Backoff backoff, long extraDelayNanos) {
    try {
      clients.schedule(
          extraDelayNanos + backoff.nextJitteredDelayNanos(),
          () -> executor.execute(() -> runAttempt(attempt, backoff)));
    } catch (RedisException e) {
      LOG.log(Level.DEBUG, "no retry is scheduled, since the adapter has stopped", e);
    }
  }

  private void runAttempt(BooleanSupplier attempt, Backoff backoff) {
    boolean done = false;
    try {
      done = attempt.getAsBoolean();
    } finally {
      if (!done) {
        scheduleAttempt(attempt, backoff, 0);
      }
    }
  }
}
