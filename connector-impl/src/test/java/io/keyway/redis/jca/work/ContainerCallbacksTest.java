package io.keyway.redis.jca.work;

import static io.keyway.redis.RedisException.Reason.QUEUE_FULL;
import static io.keyway.redis.jca.work.ContainerCallbacks.MAX_BACKLOG;
import static io.keyway.redis.jca.work.ContainerCallbacks.MAX_WORKERS;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisException;
import io.keyway.redis.jca.FakeContainer;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkRejectedException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class ContainerCallbacksTest {
  private final FakeContainer container = new FakeContainer();
  private final ContainerCallbacks callbacks =
      new ContainerCallbacks(WorkScheduler.of(container.workManager()));
  private final ClassLoader shop = newApplicationLoader("shop");
  private final CompletableFuture<String> unblockSignal = new CompletableFuture<>();
  private final AtomicInteger startedCount = new AtomicInteger();

  @AfterEach
  void stopAndAssertIdle() {
    unblockSignal.complete("open");
    assertThat(stop(30)).isEmpty();
    container.close();
  }

  @Test
  void aCallbackRunsOnAContainerThreadWithTheCallersLoader() throws Exception {
    CompletableFuture<List<Object>> threadAndLoader =
        supplyAsync(
            () ->
                List.of(
                    Thread.currentThread().getName(),
                    Thread.currentThread().getContextClassLoader()),
            executorOf(shop));

    assertThat(threadAndLoader.get()).containsExactly(FakeContainer.THREAD_NAME, shop);
  }

  @Test
  void blockedCallbacksExhaustOnlyTheirOwnApplicationsWorkers() throws Exception {
    submitBlockingCallbacks(shop, 100);

    assertThat(supplyAsync(() -> "ran", executorOf(newApplicationLoader("blog"))).get())
        .isEqualTo("ran");
    assertThat(startedCount).hasValue(MAX_WORKERS);
  }

  @Test
  void aFullBacklogRefusesNewCallsOfThatApplicationAndDropsNoCallback() {
    Executor inFlight = executorOf(shop);
    submitBlockingCallbacks(shop, MAX_WORKERS + MAX_BACKLOG);

    RedisException rejection = catchThrowableOfType(RedisException.class, () -> executorOf(shop));
    inFlight.execute(startedCount::incrementAndGet);

    assertThat(rejection.reason()).isEqualTo(QUEUE_FULL);
    assertThat(rejection.mayHaveRun()).isFalse();
    assertThat(executorOf(newApplicationLoader("blog"))).isNotNull();
    unblockSignal.complete("open");
    assertThat(stop(30)).isEmpty();
    assertThat(startedCount).hasValue(MAX_WORKERS + MAX_BACKLOG + 1);
  }

  @Test
  void anErrorOrAnInterruptInOneCallbackDoesNotReachTheNext() throws Exception {
    submitBlockingCallbacks(shop, MAX_WORKERS - 1);
    Executor lastWorker = executorOf(shop);

    lastWorker.execute(() -> {
      Thread.currentThread().interrupt();
      throw new AssertionError("a callback's bug");
    });

    assertThat(supplyAsync(Thread::interrupted, lastWorker).get()).isFalse();
  }

  @Test
  void aWorkManagerThatBlocksDoesNotBlockTheSubmitter() throws Exception {
    container.scheduling =
        (work, listener) -> {
          unblockSignal.join();
          container.accepting.schedule(work, listener);
        };

    CompletableFuture<String> result = supplyAsync(() -> "ran", executorOf(shop));

    assertThat(result).isNotDone();
    unblockSignal.complete("open");
    assertThat(result.get()).isEqualTo("ran");
  }

  @ParameterizedTest
  @CsvSource({"true, false", "false, true", "true, true"})
  void rejectedWorkIsRetriedAndRunsOnce(boolean thrown, boolean reported) {
    AtomicInteger attempts = new AtomicInteger();
    container.scheduling =
        (work, listener) -> {
          if (attempts.incrementAndGet() > 3) {
            container.accepting.schedule(work, listener);
            return;
          }
          WorkRejectedException rejection = new WorkRejectedException("busy");
          if (reported) {
            listener.workRejected(new WorkEvent(this, WorkEvent.WORK_REJECTED, work, rejection));
          }
          if (thrown) {
            throw rejection;
          }
        };

    executorOf(shop).execute(startedCount::incrementAndGet);

    await().until(() -> startedCount.get() > 0);
    assertThat(stop(30)).isEmpty();
    assertThat(startedCount).hasValue(1);
    assertThat(attempts).hasValue(4);
  }

  @Test
  void acceptedCallbacksRunAtStopEvenIfTheWorkManagerHasShutDown() {
    container.scheduling =
        (work, listener) -> {
          throw new WorkRejectedException("shut down");
        };
    executorOf(shop).execute(startedCount::incrementAndGet);

    assertThat(stop(30)).isEmpty();
    assertThat(startedCount).hasValue(1);
  }

  @Test
  void stopNamesTheApplicationWhoseCallbacksExceedTheDeadline() {
    submitBlockingCallbacks(shop, MAX_WORKERS + 2);

    assertThat(stop(0)).contains("callbacks of shop (8 running, 2 waiting)");
  }

  @Test
  void anIdleApplicationsLoaderIsNotRetained() {
    WeakReference<ClassLoader> loader = useLoaderOnce();

    await()
        .until(() -> {
          System.gc();
          return loader.refersTo(null);
        });
    assertThat(startedCount).hasValue(1);
  }

  private WeakReference<ClassLoader> useLoaderOnce() {
    ClassLoader loader = newApplicationLoader("short-lived");
    executorOf(loader).execute(startedCount::incrementAndGet);
    return new WeakReference<>(loader);
  }

  /**
   * Submits callbacks that block on {@code unblockSignal}, and returns when all that can run have
   * begun.
   */
  private void submitBlockingCallbacks(ClassLoader application, int count) {
    Executor executor = executorOf(application);
    for (int i = 0; i < count; i++) {
      executor.execute(() -> {
        startedCount.incrementAndGet();
        unblockSignal.join();
      });
    }
    await().until(() -> startedCount.get() >= Math.min(count, MAX_WORKERS));
  }

  private List<String> stop(int seconds) {
    callbacks.beginShutdown();
    return callbacks.awaitIdle(System.nanoTime() + SECONDS.toNanos(seconds));
  }

  private Executor executorOf(ClassLoader application) {
    Thread thread = Thread.currentThread();
    ClassLoader original = thread.getContextClassLoader();
    thread.setContextClassLoader(application);
    try {
      return callbacks.forCaller();
    } finally {
      thread.setContextClassLoader(original);
    }
  }

  private static ClassLoader newApplicationLoader(String name) {
    return new URLClassLoader(name, new URL[0], null);
  }
}
