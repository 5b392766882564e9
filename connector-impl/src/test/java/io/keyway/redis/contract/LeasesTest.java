package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.RedisException.Reason.CLOSED;
import static io.keyway.redis.RedisException.Reason.INTERRUPTED;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.POOL_EXHAUSTED;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Diagnostics;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeasesTest extends ContractTestBase {
  @Test
  void acquisitionIsFifo() {
    RedisClient client = client("maxLeases=1");
    RedisConnection holder = client.lease();
    List<CompletableFuture<Long>> acquisitionOrder = new ArrayList<>();
    Function<RedisConnection, Long> acquireAndRecord =
        connection -> {
          try (connection) {
            return connection.incr("turn");
          }
        };
    for (int i = 0; i < 3; i++) {
      acquisitionOrder.add(client.leaseAsync().thenApplyAsync(acquireAndRecord));
      acquisitionOrder.add(Caller.start(() -> acquireAndRecord.apply(client.lease())).outcome());
      waitUntilAsserted(
          () -> assertThat(client.diagnostics().waiters()).isEqualTo(acquisitionOrder.size()));
    }

    holder.close();

    assertThat(acquireAndRecord.apply(client.lease())).as("a newcomer's turn").isEqualTo(7);
    assertThat(acquisitionOrder)
        .map(CompletableFuture::join)
        .containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
  }

  @Test
  void aCancelledOrInterruptedWaiterLeavesTheQueue() {
    RedisClient client = client("maxLeases=1");
    RedisConnection holder = client.lease();
    CompletableFuture<RedisConnection> cancelled = client.leaseAsync();
    Caller<RedisConnection> interrupted =
        Caller.<RedisConnection>start(client::lease).awaitParked();

    cancelled.cancel(false);
    interrupted.thread().interrupt();

    assertNotRun(INTERRUPTED, interrupted::join);
    assertThat(client.diagnostics().waiters()).isZero();
    holder.close();
    awaitIdleLeases(client, 1);
  }

  @Test
  void aGrantThatArrivesLateGoesBackToThePool() {
    RedisClient client = client("maxLeases=1");
    relay.holdReplies();

    assertNotRun(POOL_EXHAUSTED, () -> client.lease(SHORT));

    relay.releaseReplies();
    awaitIdleLeases(client, 1);
    assertThat(client.lease().incr("n")).isOne();
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @Test
  void aWaiterCancelledDuringTheGrantLeaksNoSlot() {
    RedisClient client = createClientFor(server.url(), "maxLeases=1");
    Random random = new Random(1);

    for (int i = 0; i < 300; i++) {
      RedisConnection holder = client.lease();
      CompletableFuture<RedisConnection> waiter = client.leaseAsync();
      holder.close();
      LockSupport.parkNanos(random.nextInt(300_000)); // Spreads the cancels around the grant.
      if (!waiter.cancel(false)) {
        waiter.join().close();
      }
    }

    awaitIdleLeases(client, 1);
    assertThat(client.diagnostics().discards()).isZero();
  }

  @Test
  void aWaiterKeepsItsOriginalDeadlineWhileThoseAheadAreServed() {
    RedisClient client = client("maxLeases=1");
    RedisConnection holder = client.lease();
    List<CompletableFuture<RedisConnection>> ahead =
        Stream.generate(client::leaseAsync).limit(50).toList();
    CompletableFuture<RedisConnection> last = client.leaseAsync(Duration.ofMillis(300));

    // The queue advances at intervals below acquireTimeout, for much longer than it in total.
    relay.delay(SHORT);
    ahead.forEach(waiter -> {
      var _ = waiter.thenAccept(RedisConnection::close);
    });
    holder.close();

    assertNotRun(POOL_EXHAUSTED, last::join).hasMessageContaining("within 300ms");
    assertThat(ahead.get(49)).isNotDone();
  }

  @Test
  void thePoolExhaustedMessageNamesTheRemedy() {
    RedisClient client = client("maxLeases=1", "maxWaiters=1");
    client.lease();

    assertNotRun(POOL_EXHAUSTED, () -> client.lease(SHORT))
        .hasMessageContainingAll("1 of 1 leased", "oldest held", "maxLeases");

    assertThat(client.leaseAsync()).isNotDone();
    assertRefusedAtOnce(POOL_EXHAUSTED, client.leaseAsync()).hasMessageContaining("maxWaiters");
    assertNotRun(POOL_EXHAUSTED, () -> client.getConnection().execute("SELECT", "1"));
    assertThat(client.redis().incr("n")).as("a stateless call").isOne();
  }

  @Test
  void aLeaseNeverExposesTheRawSocket() {
    assertThat(client().lease().getClass().getMethods())
        .extracting(method -> method.getReturnType().getName())
        .noneMatch(type ->
            type.matches(
                "(io\\.netty|java\\.n(et|io)|io\\.keyway\\.redis\\.(transport|pool))\\..*"));
  }

  @Test
  void aReturnWaitsForEarlierRepliesBeforeItSendsReset() {
    RedisClient client = client("maxLeases=1");
    RedisConnection connection = client.lease();
    CompletableFuture<Reply> pop = connection.executeAsync("BLPOP", "list", "0");
    awaitBlockedClients(1);

    connection.close();
    CompletableFuture<RedisConnection> next = client.leaseAsync();

    assertThat(openConnection(client).get("k")).isNull();
    assertThat(server.clients())
        .as("bytes behind BLPOP")
        .filteredOn(each -> each.get("cmd").equals("blpop"))
        .singleElement()
        .satisfies(each -> assertThat(each).containsEntry("qbuf", "0"));
    assertThat(next).isNotDone();
    server.call("LPUSH", "list", "a");
    assertThat(pop.join().asList()).hasSize(2);
    assertThat(next.join().incr("n")).isOne();
    assertThat(server.countCommandCalls("RESET")).isOne();
  }

  @Test
  void aReturnWaitsForTheBorrowersCallbacks() {
    RedisClient client = client();
    RedisConnection connection = client.lease();
    CompletableFuture<Long> resetsInCallback =
        sendIncrAndHoldReply(connection, "n").thenApply(count -> server.countCommandCalls("RESET"));

    connection.close();
    relay.releaseReplies();

    assertThat(resetsInCallback.join()).isZero();
    awaitIdleLeases(client, 1);
  }

  @Test
  void closeDoesNotWaitAndTheSocketIsLentOnlyOnceResetAndHandshakeAreAnswered() {
    RedisClient client = client("maxLeases=1");
    RedisConnection first = client.lease();
    long socket = getClientId(first);
    relay.holdReplies();

    first.close();
    CompletableFuture<Reply> next = client.getConnection().executeAsync("CLIENT", "ID");

    waitUntilAsserted(() -> assertThat(server.countCommandCalls("HELLO")).isEqualTo(2));
    assertThat(client.diagnostics().waiters()).isOne();
    assertThat(server.clients().get(0)).containsEntry("cmd", "hello");
    relay.releaseReplies();
    assertThat(next.join().asLong()).isEqualTo(socket);
  }

  @Test
  void withoutResetEachReturnClosesTheSocket() {
    RedisClient client =
        createClientFor(
            closeAfter(RedisServer.start("--rename-command", "RESET", "")).url(), "maxLeases=1");

    assertNotReused(client, connection -> connection.execute("SELECT", "3"));

    assertThat(client.diagnostics().returnFailures()).isOne();
    assertThat(client.diagnostics().lastReturnFailure().orElseThrow())
        .hasMessageContaining("RESET");
  }

  @ParameterizedTest
  @CsvSource({
    "protocol=resp2, database=0",
    "protocol=resp2, database=1",
    "protocol=resp3, database=0",
    "protocol=resp3, clientName=shop"
  })
  void aLoginThatFailsAfterResetClosesTheSocket(String protocol, String furtherStep) {
    addUser("ann", "old");
    RedisClient client =
        client(protocol, furtherStep, "username=ann", "password=old", "maxLeases=1");
    RedisConnection connection = client.lease();
    server.call("ACL", "SETUSER", "ann", "resetpass", ">new");

    connection.close();

    assertNotRun(AUTHENTICATION, client::lease);
    assertThat(client.diagnostics().returnFailures()).isOne();
    assertThat(client.diagnostics().resets()).isZero();
  }

  @Test
  void aSelectThatFailsAfterResetClosesTheSocket() {
    RedisClient client = client("database=2");
    RedisConnection connection = client.lease();
    server.call("ACL", "SETUSER", "default", "-select");

    connection.close();

    awaitOpenSockets(0);
    waitUntilAsserted(() -> assertThat(client.diagnostics().returnFailures()).isOne());
  }

  @Test
  void anUnhealthySocketIsNotReused() {
    server.call("SET", "large", "x".repeat(2000));

    assertNotReused(
        client("maxLeases=1", "maxBulkBytes=1000"),
        connection -> assertMayHaveRun(LIMIT_EXCEEDED, () -> connection.get("large")));
  }

  @Test
  void discardConnectionReturnsALeaseWithoutReuse() {
    RedisClient client = client("maxLeases=1");

    assertNotReused(client, RedisConnection::discardConnection);

    assertThat(server.countCommandCalls("RESET")).isZero();
    assertThat(client.diagnostics().discards()).isOne();
    assertThat(client.diagnostics().returnFailures()).isZero();
  }

  private static void assertNotReused(RedisClient client, Consumer<RedisConnection> use) {
    long socket;
    try (RedisConnection connection = client.lease()) {
      socket = getClientId(connection);
      use.accept(connection);
    }
    assertThat(getClientId(client.lease())).isNotEqualTo(socket);
  }

  @Test
  void aClosedHandleFailsWithClosedAndCannotReachTheNextBorrower() {
    RedisClient client = client("maxLeases=1");
    RedisConnection old = client.lease();
    RedisConnection view = old.withTimeout(LONG);
    Pipeline pipeline = old.pipeline();
    pipeline.incr("n");
    old.close();
    RedisConnection next = client.lease();

    old.close();
    old.discardConnection();
    assertNotRun(CLOSED, () -> old.incr("n"));
    assertNotRun(CLOSED, () -> view.incr("n"));
    assertNotRun(CLOSED, pipeline::sync);
    assertNotRun(CLOSED, () -> old.onPush(push -> {}));
    assertRefusedAtOnce(CLOSED, old.async().incr("n"));

    assertThat(next.incr("n")).isOne();
    assertThat(client.diagnostics().leased()).isOne();
    assertThat(server.countCommandCalls("RESET")).isOne();
  }

  @Test
  void whenAReturnFailsResultsStayValidAndTheSocketClosesBeforeItsReplacementOpens() {
    RedisClient client = client("maxLeases=1", "resetTimeout=100ms");
    RedisConnection connection = client.lease();
    CompletableFuture<Long> delivered = connection.async().incr("n");
    delivered.join();
    relay.blackholeOpenSockets();

    connection.close();
    RedisConnection next = client.lease();

    Diagnostics diagnostics = client.diagnostics();
    assertThat(diagnostics.pooledSockets()).isOne();
    assertThat(diagnostics.returnFailures()).isOne();
    assertThat(diagnostics.lastReturnFailure().orElseThrow()).hasMessageContaining("resetTimeout");
    assertThat(delivered).isCompletedWithValue(1L);
    assertThat(next.incr("n")).isEqualTo(2);
    awaitOpenSockets(1);
  }

  @Test
  void diagnosticsIsASnapshotOfThePoolsCounts() {
    RedisClient client = client("maxLeases=2");
    RedisConnection first = client.lease();
    RedisConnection second = client.lease();
    CompletableFuture<RedisConnection> third = client.leaseAsync();
    Diagnostics busy = client.diagnostics();

    first.close();
    List.of(second, third.join()).forEach(RedisConnection::close);
    awaitIdleLeases(client, 2);

    assertThat(List.of(busy.pooledSockets(), busy.leased(), busy.idle(), busy.waiters()))
        .containsExactly(2, 2, 0, 1);
    assertThat(client.diagnostics().resets()).isEqualTo(3);
  }

  @Test
  void theCountsOfALoginOutliveItsSockets() {
    addUser("ann", "pw");
    RedisClient client = client();
    try (RedisConnection connection = client.getConnection("ann", "pw")) {
      connection.incr("n");
      getClientId(connection);
      server.call("ACL", "SETUSER", "ann", "resetpass");
    }

    awaitOpenSockets(0);

    assertThat(client.diagnostics().returnFailures()).isOne();
    assertThat(client.diagnostics().lastReturnFailure()).isPresent();
    assertThat(client.diagnostics().sharedSockets()).isZero();
  }

  @Test
  void withoutSharingAnAsynchronousCallDoesNotWaitForItsLease() {
    RedisClient client = client("sharing=false", "maxLeases=1");
    RedisConnection holder = client.getConnection();

    CompletableFuture<Long> count = client.redis().async().incr("n");

    assertThat(count).isNotDone();
    holder.close();
    assertThat(count.join()).isOne();
    waitUntilAsserted(() -> assertThat(client.diagnostics().resets()).isEqualTo(2));
  }
}
