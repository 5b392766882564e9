package io.keyway.redis.it;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.it.harness.Archives;
import jakarta.inject.Inject;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where an application's callbacks run. Runs inside the server. */
@ArquillianTest
@Tag("portable")
public class CallbacksIT {
  @Inject RedisConnectionFactory factory;

  @Deployment
  public static WebArchive deployment() {
    return Archives.testWar("callbacks");
  }

  @Test
  public void aCompletionRunsOnAContainerThreadWithTheCallersClassLoader() throws Exception {
    assertThat(runInCallback(() -> Thread.currentThread().getName()).get(30, SECONDS))
        .doesNotStartWith("keyway")
        .isNotEqualTo(Thread.currentThread().getName());
    assertThat(runInCallback(CallbacksIT::getContextLoader).get(30, SECONDS))
        .isSameAs(getContextLoader());
  }

  @Test
  public void aCallbackMayMakeBlockingCalls() throws Exception {
    assertThat(runInCallback(() -> factory.redis().incr("from-callback")).get(30, SECONDS))
        .isEqualTo(1);
  }

  @Test
  public void aPushHandlerRunsWithTheCallersClassLoaderAndSurvivesItsOwnException()
      throws Exception {
    Semaphore pushesWithOurLoader = new Semaphore(0);
    ClassLoader applicationLoader = getContextLoader();
    try (RedisConnection connection = factory.getConnection()) {
      connection.onPush(push -> {
        pushesWithOurLoader.release(applicationLoader.equals(getContextLoader()) ? 1 : 0);
        throw new IllegalStateException("a handler's bug");
      });
      connection.execute("CLIENT", "TRACKING", "ON").orThrow();

      for (int push = 0; push < 2; push++) {
        connection.get("tracked");
        factory.redis().incr("tracked");
        assertThat(pushesWithOurLoader.tryAcquire(30, SECONDS)).isTrue();
      }
    }
  }

  @Test
  public void anotherApplicationsBlockedCallbacksStallNothingHere() throws Exception {
    ClassLoader applicationLoader = getContextLoader();
    Thread caller = Thread.currentThread();
    Semaphore started = new Semaphore(0);
    CompletableFuture<String> unblock = new CompletableFuture<>();
    try {
      Thread.currentThread().setContextClassLoader(new ClassLoader(applicationLoader) {});
      // Far more than the server has threads for adapters.
      for (int i = 0; i < 500; i++) {
        var _ =
            factory
                .redis()
                .async()
                .get("anything")
                .thenRun(() -> {
                  if (Thread.currentThread() != caller) {
                    started.release();
                    unblock.join();
                  }
                });
      }
      Thread.currentThread().setContextClassLoader(applicationLoader);
      assertThat(started.tryAcquire(8, 30, SECONDS)).isTrue();

      assertThat(runInCallback(() -> "ran").get(30, SECONDS)).isEqualTo("ran");
    } finally {
      Thread.currentThread().setContextClassLoader(applicationLoader);
      unblock.complete("open");
    }
  }

  /** The reply is held back until the callback is attached, or it could run on this thread. */
  private <T> CompletableFuture<T> runInCallback(Supplier<T> callback) {
    String list = UUID.randomUUID().toString();
    try (RedisConnection waiter = factory.getConnection();
        RedisConnection producer = factory.getConnection()) {
      // A plain future, which the waiting test cannot be made to complete on its own thread.
      CompletableFuture<T> result = new CompletableFuture<>();
      var _ =
          waiter.executeAsync("BLPOP", list, "60").thenRun(() -> result.complete(callback.get()));
      producer.execute("RPUSH", list, "go").orThrow();
      return result;
    }
  }

  private static ClassLoader getContextLoader() {
    return Thread.currentThread().getContextClassLoader();
  }
}
