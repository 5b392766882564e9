package io.keyway.redis.extension;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Subscription;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ResourceScope;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.Toolkit;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The listener and the subscriptions of a scope. */
@Timeout(60)
class CallListenerTest {
  @AutoClose static final RedisServer server = RedisServer.start();

  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose final RedisClient client = RedisClient.create(relay.url());

  private final RecordingCallListener listener = new RecordingCallListener();
  private final List<String> calls = listener.calls;
  private final ResourceScope scope = ExtensionContext.of(client).openScope(listener);
  private final Redis redis = scope.factory().redis();

  @AutoClose final RedisConnection connection = scope.factory().getConnection();

  /** Records each call as it ends: its name, batch size, mode and outcome. */
  private static final class RecordingCallListener implements CallListener {
    final List<String> calls = new CopyOnWriteArrayList<>();
    final Set<Thread> startThreads = ConcurrentHashMap.newKeySet();

    @Override
    public Completion onStart(String operationName, int batchSize, boolean blocking) {
      startThreads.add(Thread.currentThread());
      String call = operationName + " " + batchSize + (blocking ? " blocking " : " async ");
      return failure ->
          calls.add(
              call
                  + switch (failure) {
                    case null -> "OK";
                    case RedisException e -> e.reason().name();
                    default -> failure.getClass().getSimpleName();
                  });
    }
  }

  @BeforeEach
  void flushServer() {
    server.call("FLUSHALL");
  }

  @Test
  void eachBlockingCommandIsReportedOnceThroughEveryView() {
    redis.set("key", "1");
    redis.withTimeout(Duration.ofSeconds(30)).immediately().get("key");
    redis.onCommitOrNow().incr("key");
    connection.withTimeout(Duration.ofSeconds(30)).immediately().strlen("key");
    try (RedisConnection leased = scope.factory().lease()) {
      leased.execute("PING");
    }

    assertThat(calls)
        .containsExactly(
            "SET 1 blocking OK",
            "GET 1 blocking OK",
            "INCR 1 blocking OK",
            "STRLEN 1 blocking OK",
            "PING 1 blocking OK");
  }

  @Test
  void callsOutsideTheScopeAreNotReported() {
    client.redis().get("key");
    client.toolkit().tokenBucket("limiter", 1, Duration.ofMinutes(1)).tryAcquire("key");

    assertThat(calls).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAsyncCallStartsOnTheCallersThreadAndEndsBeforeItsCallbacks(boolean borrowing) {
    client.redis().get("key");
    relay.holdReplies();
    CompletableFuture<Boolean> callback =
        (borrowing ? redis.async() : connection.async())
            .incr("key")
            .thenApply(_ -> calls.add("callback"));
    assertThat(calls).isEmpty();
    relay.releaseReplies();
    callback.join();

    assertThat(calls).containsExactly("INCR 1 async OK", "callback");
    assertThat(listener.startThreads).containsExactly(Thread.currentThread());
  }

  @Test
  void aCancelledOrTimedOutFutureIsReportedOnce() {
    client.redis().get("key");
    relay.holdReplies();
    CompletableFuture<Long> cancelled = connection.async().incr("key");
    var _ = cancelled.whenComplete((_, _) -> calls.add("callback"));
    assertThat(cancelled.cancel(false)).isTrue();
    assertThatThrownBy(connection.async().decr("key").orTimeout(1, MILLISECONDS)::join)
        .hasCauseInstanceOf(TimeoutException.class);
    relay.releaseReplies();
    connection.async().get("key").join();

    assertThat(calls)
        .containsExactly(
            "INCR 1 async CancellationException",
            "callback",
            "DECR 1 async TimeoutException",
            "GET 1 async OK");
  }

  @Test
  void aPipelineIsOneCallPerNonEmptySync() {
    try (Pipeline pipeline = connection.pipeline()) {
      for (int i = 0; i < 2000; i++) { // More than maxPendingCommands, so several requests.
        pipeline.get("key");
      }
      pipeline.sync();
      pipeline.sync();
      pipeline.syncAsync().join();
      pipeline.set("key", "text");
      pipeline.get("key");
      pipeline.syncAsync().join();
      pipeline.incr("key");
      assertThatThrownBy(pipeline::sync).isInstanceOf(RedisException.class);
    }

    assertThat(calls)
        .containsExactly(
            "PIPELINE GET 2000 blocking OK",
            "PIPELINE 2 async OK",
            "PIPELINE INCR 1 blocking SERVER_ERROR");
  }

  @Test
  void aTransactionIsOneCallAndWatchEnclosesItsReads() {
    Transaction transaction = connection.multi();
    transaction.incr("key");
    transaction.incr("key");
    transaction.exec();
    connection.watch(List.of("key"), 1, queued -> queued.set("key", "" + connection.get("key")));

    assertThat(calls)
        .containsExactly("MULTI INCR 2 blocking OK", "GET 1 blocking OK", "WATCH 1 blocking OK");
  }

  @Test
  void failuresAreReportedWithTheirReason() {
    assertThat(connection.execute("NOSUCHCOMMAND secret").isError()).isTrue();
    assertThat(connection.executeAsync("GET").join().isError()).isTrue();
    assertThat(redis.async().execute("MULTI")).isCompletedExceptionally();
    relay.holdReplies();
    assertThatThrownBy(() -> redis.withTimeout(Duration.ofMillis(50)).get("key"))
        .hasFieldOrPropertyWithValue("reason", Reason.TIMEOUT);
    relay.releaseReplies();
    connection.close();
    assertThat(connection.async().get("key")).isCompletedExceptionally();

    assertThat(calls)
        .containsExactly(
            "NOSUCHCOMMAND 1 blocking SERVER_ERROR",
            "GET 1 async SERVER_ERROR",
            "MULTI 1 async REFUSED",
            "GET 1 blocking TIMEOUT",
            "GET 1 async CLOSED");
  }

  @Test
  void theToolkitsCallsAreReportedInChildScopesToo() {
    try (Toolkit.Scope toolkit = scope.factory().toolkit().openScope()) {
      toolkit.tokenBucket("limiter", 1, Duration.ofMinutes(1)).tryAcquire("key");
      assertThat(calls).containsExactly("EVAL 1 blocking OK");

      toolkit.cache("cache", Codec.STRING, Duration.ofMinutes(1)).get("key", _ -> "value");
      // The read, the claim of the load, and the fill.
      assertThat(calls.stream().skip(1))
          .containsExactly("HMGET 1 blocking OK", "EVAL 1 blocking OK", "EVAL 1 blocking OK");
    }
  }

  @Test
  void aNearCacheMissIsReportedAndAHitIsNot() {
    NearCache cache = scope.factory().toolkit().nearCache();
    await()
        .until(() -> {
          cache.get("key");
          return cache.counts().hits() > 0;
        });

    assertThat(calls).containsOnly("GET 1 blocking OK").hasSize((int) cache.counts().misses());
  }

  @Test
  void anExtensionsAsyncCallsAreNotReported() {
    try (RedisConnection direct = scope.resolveCaller().openConnection()) {
      direct.async().incr("key").join();
      direct.get("key");
    }

    assertThat(calls).containsExactly("GET 1 blocking OK");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aListenerThatThrowsDoesNotAffectTheCall(boolean throwsOnStart) {
    CallListener throwing =
        (_, _, _) -> {
          if (throwsOnStart) {
            throw new IllegalStateException("thrown by the test's onStart");
          }
          return _ -> {
            throw new LinkageError("thrown by the test's onEnd");
          };
        };
    Redis observed = scope.openScope(throwing).factory().redis();

    assertThat(observed.incr("key")).isOne();
    assertThat(observed.async().incr("key").join()).isEqualTo(2);
    assertThatThrownBy(() -> observed.llen("key")).hasMessageContaining("WRONGTYPE");
  }

  @Test
  void aClosedScopeReleasesItsListenerAlthoughAConnectionIsStillOpen() {
    CallListener childListener = new RecordingCallListener();
    ResourceScope child = scope.openScope(childListener);
    var reference = new WeakReference<>(childListener);
    childListener = null;
    try (RedisConnection open = child.factory().getConnection()) {
      open.incr("key");
      child.close();

      awaitCollected(reference);
      assertThat(open.incr("key")).isEqualTo(2);
    }
  }

  @Test
  void closingTheSubscriptionsRejectsNewOnesAndLeavesTheScopeOpen() {
    Subscription subscription = scope.factory().subscribe("channel", _ -> {});

    assertThat(scope.closeSubscriptions()).containsExactly(subscription);
    assertThatThrownBy(() -> scope.factory().subscribe("channel", _ -> {}))
        .hasFieldOrPropertyWithValue("reason", Reason.CLOSED);
    assertThat(client.diagnostics().subscriptions()).isZero();
    scope.checkOpen();
  }

  @Test
  void closingTheScopeClosesOnlyItsOwnSubscriptions() {
    scope.factory().subscribe("channel", _ -> {});
    client.subscribe("channel", _ -> {});

    scope.close();

    assertThat(client.diagnostics().subscriptions()).isOne();
  }

  @Test
  void aScopeDoesNotRetainAClosedSubscription() {
    Subscription subscription = scope.factory().subscribe("channel", _ -> {});
    subscription.close();
    var reference = new WeakReference<>(subscription);
    subscription = null;

    awaitCollected(reference);
  }

  private static void awaitCollected(WeakReference<?> reference) {
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> {
          System.gc();
          return reference.refersTo(null);
        });
  }
}
