package io.keyway.redis.jca;

import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.jca.work.ContainerCallbacks.MAX_WORKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.outbound.RedisManagedConnectionFactory;
import jakarta.resource.ResourceException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asynchronous calls in a container, where callbacks may block and the leases are shared. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ApplicationsTest {
  private static final String LONG_TIMEOUTS =
      "?connectTimeout=5m&commandTimeout=5m&acquireTimeout=5m&resetTimeout=5m";
  private static final int CALL_COUNT = 10 * MAX_WORKERS;

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FaultRelay relay = FaultRelay.to(server);
  @AutoClose private final FakeContainer container = new FakeContainer();
  private final RedisResourceAdapter adapter = container.start(new RedisResourceAdapter());
  private final CompletableFuture<String> unblockSignal = new CompletableFuture<>();

  @AfterEach
  void stop() {
    unblockSignal.complete("open");
    adapter.stop();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void blockedCallbacksKeepNoLeaseFromOtherBorrowers(boolean throughRedis) throws Exception {
    RedisConnectionFactory factory = createFactory("&maxLeases=1");
    Supplier<CompletableFuture<?>> leasedCall =
        () -> {
          if (throughRedis) {
            return factory.redis().async().execute("CLIENT", "ID");
          }
          try (RedisConnection connection = factory.getConnection()) {
            return connection.executeAsync("CLIENT", "ID");
          }
        };

    var blocked = runInCallbacks(factory.redis(), leasedCall, unblockSignal::join);

    try (RedisConnection other = factory.lease()) {
      assertThat(other.incr("n")).isOne();
    }
    assertThat(factory.diagnostics().discards()).isZero();
    unblockSignal.complete("open");
    assertThat(blocked.get()).containsOnly("open");
  }

  @Test
  void callbacksMayWaitForTheCallsThatTheyMake() throws Exception {
    Redis redis = createFactory("").redis();

    var results =
        runInCallbacks(
            redis,
            () -> redis.async().get("n"),
            () -> {
              var first = redis.async().incr("n");
              var second = redis.async().incr("n");
              CompletableFuture.allOf(first, second).join();
              return redis.async().incr("n").thenCompose(n -> redis.async().incr("n")).join();
            });

    assertThat(results.get()).contains(4L * CALL_COUNT);
  }

  @Test
  void callbacksMayWaitForACallMadeOutsideACallback() throws Exception {
    Redis redis = createFactory("").redis();
    var externalCall = redis.async().execute("BLPOP", "list", "0").thenApply(popped -> "popped");
    CountDownLatch started = new CountDownLatch(MAX_WORKERS);

    var results =
        runInCallbacks(
            redis,
            () -> redis.async().get("n"),
            () -> {
              started.countDown();
              return externalCall.join();
            });
    started.await();
    server.call("LPUSH", "list", "a");

    assertThat(results.get()).containsOnly("popped");
  }

  @Test
  void aWaitThatWouldDeadlockTheWorkersIsRefused() throws Exception {
    Redis redis = createFactory("").redis();

    Throwable failure = nestCallbacks(redis).handle((never, thrown) -> thrown).get();

    assertThat(failure)
        .rootCause()
        .isInstanceOfSatisfying(
            RedisException.class,
            rejection -> {
              assertThat(rejection.reason()).isEqualTo(REFUSED);
              assertThat(rejection.mayHaveRun()).isTrue();
            });
  }

  /** Each callback waits for the next, which takes one thread after another. */
  private CompletableFuture<Object> nestCallbacks(Redis redis) {
    var next =
        redis
            .async()
            .execute("BLPOP", "list", "0")
            .thenApply(popped -> nestCallbacks(redis).join());
    redis.lpush("list", "go");
    return next;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAsynchronousCallWaitsForNeitherALeaseNorTheServer(boolean sharing) throws Exception {
    Redis redis = createFactory("&maxLeases=1&sharing=" + sharing).redis();
    relay.holdReplies();

    var calls = List.of(redis.async().incr("n"), redis.async().incr("n"));

    assertThat(calls).noneMatch(CompletableFuture::isDone);
    relay.releaseReplies();
    assertThat(calls).map(CompletableFuture::join).containsExactly(1L, 2L);
  }

  /** Makes many calls, whose replies are held back until each has its callback. */
  private <T> CompletableFuture<List<T>> runInCallbacks(
      Redis redis, Supplier<CompletableFuture<?>> call, Supplier<T> callback) {
    redis.ping();
    relay.holdReplies();
    List<CompletableFuture<T>> results =
        Stream.generate(call)
            .limit(CALL_COUNT)
            .map(each -> each.thenApply(reply -> callback.get()))
            .toList();
    relay.releaseReplies();
    return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
        .thenApply(all -> results.stream().map(CompletableFuture::join).toList());
  }

  private RedisConnectionFactory createFactory(String settings) throws ResourceException {
    RedisManagedConnectionFactory managed = new RedisManagedConnectionFactory();
    managed.setUrl(relay.url() + LONG_TIMEOUTS + settings);
    managed.setResourceAdapter(adapter);
    return (RedisConnectionFactory)
        managed.createConnectionFactory(FakeContainer.newSingleConnectionPool());
  }
}
