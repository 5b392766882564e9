package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.CLOSED;
import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static io.keyway.redis.contract.Failures.catchFailure;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClosingTest extends ContractTestBase {
  /** The threads of Keyway and of Netty, its global executor included. */
  private static Set<Thread> findClientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("(keyway|globalEventExecutor).*"))
        .collect(toSet());
  }

  /** Keeps the client's I/O thread inside a callback until the returned future is completed. */
  private CompletableFuture<Void> blockIoThread(RedisClient client) {
    CompletableFuture<Void> entered = new CompletableFuture<>();
    CompletableFuture<Void> release = new CompletableFuture<>();
    closeAfter(() -> release.complete(null));
    var _ =
        sendIncrAndHoldReply(openConnection(client), "callback")
            .thenRun(() -> {
              entered.complete(null);
              release.join();
              server.call("SET", "callback", "finished");
            });
    relay.releaseReplies();
    entered.join();
    return release;
  }

  @Test
  void closeMarksTheClientClosedAtOnceAndFinishesInTheBackground() {
    Set<Thread> before = findClientThreads();
    RedisClient client = client();
    CompletableFuture<Void> release = blockIoThread(client);

    client.close();

    assertNotRun(CLOSED, client::getConnection);
    release.complete(null);
    awaitOpenSockets(0);
    waitUntilAsserted(() -> assertThat(findClientThreads()).isSubsetOf(before));
  }

  @Test
  void closeAndWaitFailsWaitersAndCallsInFlight() {
    RedisClient client = client("maxLeases=1", "maxPendingCommands=2");
    RedisConnection leased = client.lease();
    Caller<Reply> blocked = Caller.start(() -> leased.execute("BLPOP", "list", "0"));
    awaitBlockedClients(1);
    RedisConnection connection = openConnection(client);
    CompletableFuture<Long> inFlight = sendIncrAndHoldReply(connection, "n");
    Caller<Long> blockingInFlight = Caller.start(() -> client.redis().incr("n"));
    awaitValue("n", "2");
    Caller<Long> waitingForCapacity = Caller.start(() -> client.redis().incr("n")).awaitParked();
    Caller<RedisConnection> waiter = Caller.<RedisConnection>start(client::lease).awaitParked();
    CompletableFuture<RedisConnection> asyncWaiter = client.leaseAsync();
    CompletableFuture<Reply> waitingForLease = connection.executeAsync("SELECT", "1");

    client.closeAndWait();

    assertThat(inFlight).isDone();
    assertMayHaveRun(CLOSED, inFlight::join);
    assertMayHaveRun(CLOSED, blockingInFlight::join);
    assertMayHaveRun(CLOSED, blocked::join);
    assertNotRun(CLOSED, waitingForCapacity::join);
    assertNotRun(CLOSED, waiter::join);
    assertRefusedAtOnce(CLOSED, asyncWaiter);
    assertRefusedAtOnce(CLOSED, waitingForLease);
  }

  @Test
  void closeAndWaitClosesEverySocketAndReturnsWhenItsThreadsHaveExited() {
    Set<Thread> before = findClientThreads();
    RedisClient client = client();
    openConnection(client);
    List<RedisConnection> leases = Stream.generate(client::lease).limit(4).toList();
    leases.get(0).close();
    awaitIdleLeases(client, 1);
    relay.holdReplies();
    leases.get(1).close();
    leases.get(2).discardConnection();
    CompletableFuture<Long> connecting = client.getConnection("ann", "pw").async().incr("n");

    client.closeAndWait();

    assertThat(findClientThreads()).isSubsetOf(before);
    assertRefusedAtOnce(CLOSED, connecting);
    awaitOpenSockets(0);
  }

  @Test
  void eachOfSeveralIoThreadsHasASocketAndAllEndWithTheClient() {
    Set<Thread> before = findClientThreads();
    RedisClient client = client("ioThreads=3");
    // The thread id selects a caller's socket.
    waitUntilAsserted(() -> {
      Caller.start(() -> client.redis().incr("n")).join();
      assertThat(client.diagnostics().sharedSockets()).isEqualTo(3);
    });
    assertThat(findClientThreads())
        .filteredOn(thread -> thread.getName().matches("keyway-io-\\d+-[12]"))
        .hasSize(2);
    relay.holdReplies();
    List<Caller<Long>> waiting =
        Stream.generate(() -> Caller.start(() -> client.redis().incr("n")).awaitParked())
            .limit(6)
            .toList();

    client.closeAndWait();

    assertThat(findClientThreads()).isSubsetOf(before);
    waiting.forEach(
        caller -> assertThat(Failures.catchFailure(caller::join).reason()).isEqualTo(CLOSED));
    awaitOpenSockets(0);
  }

  @Test
  void closeAndWaitLetsCallbacksFinishAndGivesConcurrentCallersTheSameOutcome() {
    RedisClient client = client();
    CompletableFuture<Void> release = blockIoThread(client);
    Callable<Object> closeAndListThreads =
        () -> {
          client.closeAndWait();
          return server.call("GET", "callback");
        };
    List<Caller<Object>> closers =
        Stream.generate(() -> Caller.start(closeAndListThreads).awaitParked()).limit(3).toList();

    closers.get(0).thread().interrupt();
    release.complete(null);

    assertThat(closers).map(Caller::join).containsOnly("finished");
  }

  @Test
  void closeAndWaitDropsCallbacksThoughTheirLeaseIsStillHeld() {
    RedisClient client = client();
    RedisConnection connection = client.lease();
    WeakReference<Object> captured = handlePushes(connection);

    client.closeAndWait();

    waitUntilAsserted(() -> {
      System.gc();
      assertThat(captured.get()).isNull();
    });
    assertNotRun(CLOSED, () -> connection.get("k"));
  }

  private static WeakReference<Object> handlePushes(RedisConnection connection) {
    List<Reply> pushes = new ArrayList<>();
    connection.onPush(pushes::add);
    return new WeakReference<>(pushes);
  }

  @Test
  void inACallbackCloseAndWaitIsRefusedClosesNothingAndCanBeTriedAgain() {
    RedisClient client = client();
    CompletableFuture<Void> callback =
        sendIncrAndHoldReply(openConnection(client), "n").thenRun(client::closeAndWait);
    relay.releaseReplies();

    assertNotRun(REFUSED, callback::join);

    assertThat(client.redis().incr("n")).isEqualTo(2);
    assertThat(relay.acceptedSocketCount()).isOne();
    client.closeAndWait();
    awaitOpenSockets(0);
  }

  @Test
  void inACallbackCloseWorks() {
    RedisClient client = client();
    CompletableFuture<Void> callback =
        sendIncrAndHoldReply(openConnection(client), "n").thenRun(client::close);
    relay.releaseReplies();

    callback.join();

    awaitOpenSockets(0);
  }

  @Test
  void anUnusedLoginClosesWithoutStoppingTheSharedIoThread() {
    addUser("ann", "pw");
    RedisClient client = client();
    try (RedisConnection connection = client.getConnection("ann", "pw")) {
      connection.incr("n");
    }

    awaitOpenSockets(0);

    assertThat(client.redis().async().incr("n").join()).isEqualTo(2);
    assertThat(client.getConnection("ann", "pw").incr("n")).isEqualTo(3);
  }

  @Test
  void afterCloseCallsFailWithClosedOnTheCallersThreadAndOtherMethodsAreNoOps() {
    RedisClient client = client();
    RedisConnection shared = openConnection(client);
    RedisConnection leased = client.lease();
    RedisConnection discarded = client.lease();
    Pipeline pipeline = leased.pipeline();
    pipeline.incr("n");
    CompletableFuture<Long> failed = sendIncrAndHoldReply(shared, "n");

    client.closeAndWait();

    awaitOpenSockets(0);
    assertNotRun(CLOSED, client::getConnection);
    assertNotRun(CLOSED, () -> client.getConnection("ann", "pw"));
    assertNotRun(CLOSED, client::lease);
    assertNotRun(CLOSED, () -> client.redis().get("k"));
    assertRefusedAtOnce(CLOSED, client.leaseAsync());
    assertRefusedAtOnce(CLOSED, client.redis().async().get("k"));
    assertRefusedAtOnce(CLOSED, pipeline.syncAsync());
    for (RedisConnection connection : List.of(shared, leased)) {
      assertNotRun(CLOSED, () -> connection.get("k"));
      assertRefusedAtOnce(CLOSED, connection.async().get("k"));
      connection.close();
    }
    assertThat(failed.cancel(true)).isFalse();
    discarded.discardConnection();
    client.close();
    assertThat(relay.acceptedSocketCount()).isEqualTo(3);
  }

  @Test
  void callsThatRaceWithTheCloseAllEnd() {
    for (int round = 0; round < 10; round++) {
      RedisClient client = createClientFor(server.url(), "maxLeases=2");
      CountDownLatch inProgress = new CountDownLatch(round * 5);
      List<Caller<Reason>> callers =
          Stream.<Runnable>of(
                  () -> client.redis().incr("n"),
                  () -> client.redis().async().incr("n").join(),
                  () -> client.redis().async().execute("ACL", "WHOAMI").join(),
                  () -> client.lease().close(),
                  () -> client.leaseAsync().join().discardConnection())
              .map(call -> Caller.start(() -> repeatUntilItFails(call, inProgress)))
              .toList();
      waitUntilAsserted(() -> assertThat(inProgress.getCount()).isZero());

      client.closeAndWait();

      assertThat(callers).map(Caller::join).containsOnly(CLOSED);
    }
    waitUntilAsserted(() -> assertThat(server.clients()).isEmpty());
  }

  private static Reason repeatUntilItFails(Runnable call, CountDownLatch calls) {
    return catchFailure(
            () -> {
              for (int i = 0; i < 1_000_000; i++) {
                call.run();
                calls.countDown();
              }
            })
        .reason();
  }
}
