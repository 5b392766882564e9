package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/** A blocking call on a dedicated thread. */
record Caller<T>(Thread thread, CompletableFuture<T> outcome) {
  static <T> Caller<T> start(Callable<T> call) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    Thread thread =
        new Thread(() -> {
          try {
            outcome.complete(call.call());
          } catch (Throwable e) {
            outcome.completeExceptionally(e);
          }
        });
    thread.setDaemon(true);
    thread.start();
    return new Caller<>(thread, outcome);
  }

  static Caller<Void> run(Runnable call) {
    return start(Executors.callable(call, null));
  }

  /** Waits until the thread is WAITING or TIMED_WAITING. */
  Caller<T> awaitParked() {
    waitUntilAsserted(
        () -> assertThat(thread.getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING));
    return this;
  }

  T join() {
    return outcome.join();
  }
}
