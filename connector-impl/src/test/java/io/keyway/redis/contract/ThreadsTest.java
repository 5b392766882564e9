package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest extends ContractTestBase {
  /**
   * Runs the action as the callback of a call that is guaranteed to be incomplete when it is
   * attached.
   */
  private <T> T runInCallback(RedisConnection connection, Supplier<T> action) {
    server.call("DEL", "callback");
    CompletableFuture<T> result =
        sendIncrAndHoldReply(connection, "callback").thenApply(count -> action.get());
    relay.releaseReplies();
    return result.join();
  }

  @Test
  void completionsAndPushHandlersOfAllAFactorysSocketsRunOnOneThread() {
    addUser("ann", "pw");
    RedisClient client = client();
    RedisConnection leased = client.lease();
    RedisConnection otherLogin = client.getConnection("ann", "pw");
    otherLogin.get("k");
    CompletableFuture<Thread> handler = new CompletableFuture<>();
    leased.onPush(push -> handler.complete(Thread.currentThread()));
    leased.execute("DEBUG", "PROTOCOL", "push");

    assertThat(handler.join().getName()).startsWith("keyway-io");
    for (RedisConnection connection : List.of(openConnection(client), leased, otherLogin)) {
      assertThat(runInCallback(connection, Thread::currentThread)).isSameAs(handler.join());
    }
  }

  @Test
  void aBlockingCallInACallbackIsRefusedAtOnce() {
    RedisClient client = client();
    RedisConnection connection = openConnection(client);
    Pipeline pipeline = connection.pipeline();
    pipeline.incr("n");
    Transaction transaction = connection.multi();
    transaction.incr("n");
    Redis otherClient = client().redis();

    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> connection.incr("n"),
            () -> client.redis().incr("n"),
            () -> otherClient.incr("n"),
            pipeline::sync,
            transaction::exec,
            client::lease,
            () -> connection.onPush(push -> {}))) {
      runInCallback(connection, () -> assertNotRun(REFUSED, call));
    }

    assertThat(connection.incr("n")).isOne();
  }

  @Test
  void aWaitOnAnUnfinishedFutureInACallbackIsRefusedAtOnce() {
    RedisClient client = client("maxLeases=1");
    CompletableFuture<Reply> unfinished = client.lease().executeAsync("BLPOP", "list", "0");
    CompletableFuture<RedisConnection> lease = client.leaseAsync();
    RedisConnection connection = openConnection(client);
    CompletableFuture<Long> finished = connection.async().incr("n");
    finished.join();

    for (ThrowingCallable wait :
        List.<ThrowingCallable>of(
            unfinished::join,
            unfinished::get,
            () -> unfinished.get(1, TimeUnit.DAYS),
            unfinished.thenApply(Reply::asList)::join,
            lease::join)) {
      assertThat(runInCallback(connection, () -> catchFailure(wait).reason())).isEqualTo(REFUSED);
    }
    assertThat(runInCallback(connection, finished::join)).isOne();
  }

  /** Only the wait is refused. The call continues, so sending it again would run it twice. */
  @Test
  void aRefusedWaitDoesNotClaimThatItsCommandDidNotRun() {
    RedisConnection connection = openConnection(client());

    runInCallback(
        connection, () -> assertMayHaveRun(REFUSED, () -> connection.async().incr("n").join()));

    assertThat(connection.get("n")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sharing=true", "sharing=false"})
  void aCallbackMayMakeAsynchronousCalls(String sharing) {
    RedisClient client = client(sharing);

    assertThat(runInCallback(openConnection(client), () -> client.redis().async().incr("n")).join())
        .isOne();
  }

  @Test
  void anExceptionFromUserCodeDoesNotAffectOtherCallers() {
    RedisClient client = client();
    RedisConnection connection = client.lease();
    AtomicInteger pushes = new AtomicInteger();
    connection.onPush(push -> {
      if (pushes.incrementAndGet() == 1) {
        throw new StackOverflowError("thrown on purpose by a test");
      }
    });

    connection.execute("DEBUG", "PROTOCOL", "push");
    connection.execute("DEBUG", "PROTOCOL", "push");
    assertThatThrownBy(() ->
            runInCallback(
                connection,
                () -> {
                  Thread.currentThread().interrupt();
                  throw new IllegalStateException();
                }))
        .hasCauseInstanceOf(IllegalStateException.class);

    waitUntilAsserted(() -> assertThat(pushes).hasValue(2));
    assertThat(connection.async().incr("n").join()).isOne();
    assertThat(client.redis().incr("n")).isEqualTo(2);
  }

  /** A single blocking caller runs the event loop, and so reads other callers' replies too. */
  @Test
  void userCodeNeverRunsOnAnotherCallersThread() {
    RedisClient client = createClientFor(server.url());
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Codec<String> spy =
        Codec.of(
            Codec.STRING::encode,
            bytes -> {
              threads.add(Thread.currentThread());
              return "";
            });
    RedisConnection tracking = client.lease();
    tracking.onPush(push -> threads.add(Thread.currentThread()));
    tracking.execute("CLIENT", "TRACKING", "ON", "BCAST");
    client.redis().set("k", "v");

    for (int round = 0; round < 50; round++) {
      IntStream.range(0, 20).forEach(i -> client.redis().get("k"));
      CompletableFuture<String> decoded = client.redis().async().with(spy).get("k");
      client.redis().set("k", "v");
      decoded.join();
    }

    assertThat(threads).map(Thread::getName).singleElement().asString().startsWith("keyway-io");
  }

  @Test
  void threadsInheritNoContextFromTheCallerThatStartedThem() {
    InheritableThreadLocal<String> context = new InheritableThreadLocal<>();
    ClassLoader application = new ClassLoader() {};
    RedisConnection connection =
        Caller.start(
                () -> {
                  context.set("the application's");
                  Thread.currentThread().setContextClassLoader(application);
                  RedisConnection first = client().getConnection();
                  first.async().get("k").join();
                  return first;
                })
            .join();

    assertThat(runInCallback(connection, context::get)).isNull();
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("keyway-io"))
        .isNotEmpty()
        .noneMatch(thread -> application.equals(thread.getContextClassLoader()));
  }

  @Test
  void valuesAreDecodedWithTheCallersClassLoader() {
    server.call("SET", "k", "v");
    RedisConnection connection = client().getConnection();
    Codec<ClassLoader> loaderInUse =
        Codec.of(loader -> new byte[0], bytes -> Thread.currentThread().getContextClassLoader());
    ClassLoader application = new ClassLoader() {};

    Caller<List<ClassLoader>> caller =
        Caller.start(() -> {
          Thread.currentThread().setContextClassLoader(application);
          return List.of(
              connection.with(loaderInUse).get("k"),
              connection.async().with(loaderInUse).get("k").join());
        });

    assertThat(caller.join()).containsExactly(application, application);
  }
}
