package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.RedisException.Reason.CONNECT_FAILED;
import static io.keyway.redis.RedisException.Reason.POOL_EXHAUSTED;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Counters, latencies and log output. */
class MonitoringTest extends ContractTestBase {
  private final LogCapture log = closeAfter(new LogCapture());
  private final String address = relay.url().substring("redis://".length());

  @Test
  void latenciesCoverTheRepliesOnEveryLoopButNoHandshakeOrBlockingWait() throws Exception {
    RedisClient client = client("ioThreads=2");
    assertThat(client.diagnostics().latency(99)).isZero();

    for (int caller = 0; caller < 4; caller++) {
      Thread thread = new Thread(() -> client.redis().incr("n"));
      thread.start();
      thread.join();
    }
    client.redis().execute("BLPOP", "nothing", "0.05");
    relay.delay(SHORT);
    client.redis().async().get("n").join();

    assertThat(client.diagnostics().recentCalls()).isEqualTo(5);
    assertThat(client.diagnostics().latency(0)).isPositive();
    assertThat(client.diagnostics().latency(100)).isGreaterThanOrEqualTo(SHORT);
  }

  @Test
  void aTimeoutCountsOnceForEachKindOfCall() {
    RedisClient client = client("maxPendingCommands=64");
    RedisConnection connection = openConnection(client);
    connection.multi().exec();
    RedisConnection shortTimeout = connection.withTimeout(SHORT);
    Pipeline pipeline = shortTimeout.pipeline();
    for (int i = 0; i < 100; i++) {
      pipeline.incr("n");
    }
    Transaction transaction = shortTimeout.multi();
    transaction.incr("n");
    relay.holdReplies();

    var failures =
        List.of(
            catchFailure(() -> shortTimeout.incr("n")),
            catchFailure(() -> shortTimeout.async().incr("n").join()),
            catchFailure(transaction::exec),
            catchFailure(pipeline::sync));

    assertThat(failures).allMatch(failure -> failure.reason() == TIMEOUT);
    assertThat(client.diagnostics().timeouts()).isEqualTo(4);
    assertThat(client.diagnostics().unknownOutcomes())
        .isEqualTo(failures.stream().filter(failure -> failure.mayHaveRun()).count());
  }

  @Test
  void anOutcomeIsUnknownOnlyIfTheCommandWasSentAndNotAnswered() {
    RedisClient client = client();
    RedisConnection connection = openConnection(client);
    connection.set("text", "a");
    catchFailure(() -> connection.incr("text"));
    Transaction failing = connection.multi();
    failing.incr("text");
    catchFailure(failing::exec);
    assertThat(client.diagnostics().unknownOutcomes()).isZero();

    sendIncrAndHoldReply(connection, "cancelled").cancel(false);
    CompletableFuture<Long> lost = sendIncrAndHoldReply(connection, "lost");
    relay.closeAllSockets();
    catchFailure(lost::join);
    server.stop();
    assertThat(catchFailure(() -> createClientFor(server.url()).redis().get("key")).mayHaveRun())
        .isFalse();

    assertThat(client.diagnostics().unknownOutcomes()).isEqualTo(2);
    assertThat(client.diagnostics().timeouts()).isZero();
  }

  @Test
  void aClusterCallThatTimesOutOnSeveralNodesCountsOnce() {
    RedisCluster cluster = closeAfter(RedisCluster.builder().withoutReplicas().start());
    RedisClient client =
        createClientFor(cluster.url().replaceFirst("\\?.*", ""), "topology=cluster");
    String[] everywhere = {"MGET", "a", "b", "c"};
    client.redis().execute(everywhere);
    assertThat(client.diagnostics().recentCalls()).isGreaterThanOrEqualTo(3);

    cluster.primaries().forEach(node -> node.call("CLIENT", "PAUSE", "30000", "WRITE"));
    catchFailure(() -> client.redis().withTimeout(SHORT).execute("DEL", "a", "b", "c"));
    catchFailure(
        () -> client.redis().withTimeout(SHORT).async().execute("DEL", "a", "b", "c").join());

    assertThat(client.diagnostics().timeouts()).isEqualTo(2);
  }

  @Test
  void aRefusedLeaseIsCounted() {
    RedisClient client = client("maxLeases=1", "maxWaiters=1");
    closeAfter(client.lease());

    assertThat(catchFailure(() -> client.lease(SHORT)).reason()).isEqualTo(POOL_EXHAUSTED);
    waitUntilAsserted(() -> assertThat(client.diagnostics().refusedLeases()).isEqualTo(1));
    CompletableFuture<RedisConnection> waiting = client.leaseAsync();
    assertThat(catchFailure(client::lease).reason()).isEqualTo(POOL_EXHAUSTED);
    waiting.cancel(false);

    assertThat(client.diagnostics().refusedLeases()).isEqualTo(2);
  }

  @Test
  void slowCallsAreAllCountedAndTheirLogIsThrottledAndOmitsArguments() {
    RedisClient client = client("slowCallThreshold=10ms");
    client.redis().execute("BLPOP", "nothing", "0.05");
    assertThat(log.findContaining(address)).isEmpty();
    relay.delay(Duration.ofMillis(20));

    for (int i = 0; i < 3; i++) {
      client.redis().set("private-key", "private-value");
    }

    assertThat(client.diagnostics().slowCalls()).isEqualTo(3);
    assertThat(log.findContaining(address))
        .singleElement()
        .asString()
        .matches("WARNING SET took \\S+ on " + address + " .*slowCallThreshold is 10ms.*")
        .doesNotContain("private");
  }

  @Test
  void aLongLeaseIsLoggedOnceWhileHeldWithItsAcquisitionStackTrace() {
    RedisClient client = client("longLeaseThreshold=50ms");

    RedisConnection first = leakLease(client);
    waitUntilAsserted(() -> assertThat(log.findContaining(address)).hasSize(1));
    leakLease(client);
    waitUntilAsserted(() -> assertThat(log.findContaining(address)).hasSize(2));

    assertThat(log.findContaining(address))
        .allMatch(line -> line.startsWith("WARNING A lease of " + address))
        .allMatch(line -> line.contains("It was taken\n") && line.contains(".leakLease("))
        .noneMatch(line -> line.contains("at io.keyway.redis.dispatch."));
    assertThat(client.diagnostics().longLeases()).isEqualTo(2);
    assertThat(first.incr("still-usable")).isEqualTo(1);
  }

  @Test
  void anUnsampledLongLeaseLogsItsThreadAndEnablesStackTracesForLaterLeases() {
    RedisClient client = client("longLeaseThreshold=100ms", "maxLeases=100");
    // These requests are fast, so most exceed the per-second limit on recorded stack traces.
    List<CompletableFuture<RedisConnection>> manyLeases = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      manyLeases.add(client.leaseAsync());
    }
    waitUntilAsserted(
        () -> assertThat(log.findContaining("A lease of " + address)).hasSameSizeAs(manyLeases));
    assertThat(log.findContaining("is not known"))
        .isNotEmpty()
        .allMatch(line -> line.contains(Thread.currentThread().getName() + ", is now\n\tat "));

    for (int i = 0; i < 30; i++) {
      leakLease(client);
    }

    waitUntilAsserted(
        () -> assertThat(log.findContaining(".leakLease(")).hasSizeGreaterThanOrEqualTo(30));
    waitUntilAsserted(() -> assertThat(log.findContaining("A lease of " + address)).hasSize(80));
    assertThat(log.findContaining("A lease of " + address).subList(50, 80))
        .allMatch(line -> line.contains("It was taken"));
  }

  @Test
  void aLeaseIsNotReportedAsLongDuringABlockingCommand() {
    RedisClient client = client("longLeaseThreshold=1s");
    // With idle sockets, the commands below are sent immediately after their grants.
    List.of(client.lease(), client.lease()).forEach(RedisConnection::close);
    awaitIdleLeases(client, 2);
    closeAfter(client.getConnection()).onPush(push -> {});
    var blocked = closeAfter(client.getConnection()).executeAsync("BLPOP", "jobs", "0");
    awaitBlockedClients(1);

    leakLease(client);
    waitUntilAsserted(() -> assertThat(log.findContaining(".leakLease(")).isNotEmpty());
    assertThat(client.diagnostics().longLeases()).isEqualTo(1);

    server.call("RPUSH", "jobs", "job");
    blocked.join();
    waitUntilAsserted(() -> assertThat(client.diagnostics().longLeases()).isEqualTo(2));
  }

  @Test
  void anOutageIsLoggedOnceAndItsEndOnceWhateverTheLoginsAndSockets() {
    RedisClient client = createClientFor(server.url());
    for (int outage = 1; outage <= 2; outage++) {
      server.stop();
      waitUntilAsserted(() -> assertThat(client.diagnostics().sharedSockets()).isZero());
      waitUntilAsserted(() -> assertThat(client.diagnostics().pooledSockets()).isZero());
      for (int i = 0; i < 5; i++) {
        assertThat(catchFailure(() -> client.redis().get("key")).reason())
            .isEqualTo(CONNECT_FAILED);
        catchFailure(client::lease);
        catchFailure(() -> client.getConnection("user" + System.nanoTime(), "pw").get("key"));
      }
      server.restart();
      client.redis().get("key");
      client.lease().close();
    }

    assertThat(log.findContaining(server.address()))
        .filteredOn(line -> line.contains("reachable"))
        .extracting(line -> line.substring(0, line.indexOf("reachable")))
        .containsExactly(
            "WARNING Redis is un",
            "INFO Redis at " + server.address() + " is ",
            "WARNING Redis is un",
            "INFO Redis at " + server.address() + " is ");
  }

  @Test
  void aRefusedLoginIsNoOutage() {
    RedisClient client = client();

    assertThat(catchFailure(() -> client.getConnection("nobody", "wrong").get("key")).reason())
        .isEqualTo(AUTHENTICATION);
    client.closeAndWait();

    assertThat(log.findContaining(address)).isEmpty();
  }

  @Test
  void aSubscriptionLogsTwoLinesRegardlessOfReconnectAttempts() {
    RedisServer own = closeAfter(RedisServer.start());
    RedisClient client = createClientFor(own.url());
    client.subscribe("monitored-news", message -> {});

    own.stop();
    waitUntilAsserted(() -> assertThat(log.findContaining("monitored-news")).hasSize(1));
    own.restart();
    waitUntilAsserted(() -> assertThat(log.findContaining("monitored-news")).hasSize(2));

    assertThat(log.findContaining(own.address())).noneMatch(line -> line.contains("reachable"));
  }

  private RedisConnection leakLease(RedisClient client) {
    RedisConnection connection = closeAfter(client.getConnection());
    connection.execute("WATCH", "key");
    return connection;
  }
}
