package io.keyway.redis.it.transactions;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * XA between H2 and Redis while processes are killed and sockets cut. It has a WildFly of its own,
 * since the one that Arquillian manages serves the other tests.
 */
@Tag("crashes")
@Timeout(600)
class CrashesIT {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static RedisServer redis;
  private static FaultRelay relay;
  private static Path archive;
  private static WildFly server;

  private final String book = UUID.randomUUID().toString();

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    redis = RedisServer.start("--appendonly", "yes", "--appendfsync", "always");
    relay = FaultRelay.to(redis);
    archive = directory.resolve("ledger.war");
    Archives.war("ledger", Ledger.class, LedgerServlet.class, BlockingXaResource.class)
        .addAsWebInfResource("ledger-ds.xml")
        .as(ZipExporter.class)
        .exportTo(archive.toFile());
    server = startServer(directory);
    get("create");
  }

  private static WildFly startServer(Path directory) {
    return WildFly.at(Path.of(System.getProperty("keyway.server.home")))
        .deploy(ServerEnvironment.projectFile("connector-rar/target/redis.rar"), archive)
        .property("redis.url", relay.url() + "?transactionLevel=xa")
        // By default H2 writes a commit to its file some time after it has answered.
        .property("ledger.url", "jdbc:h2:" + directory.resolve("ledger") + ";WRITE_DELAY=0")
        // Recovery runs every two minutes by default.
        .property("RecoveryEnvironmentBean.periodicRecoveryPeriod", "1")
        .property("RecoveryEnvironmentBean.recoveryBackoffPeriod", "1")
        .property("JTAEnvironmentBean.orphanSafetyInterval", "2000")
        .javaOptions("-XX:TieredStopAtLevel=1")
        .start();
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable each : new AutoCloseable[] {server, relay, redis}) {
      if (each != null) {
        each.close();
      }
    }
  }

  @Test
  void wildFlyKilledAfterTheDecisionAppliesTheWritesOnceWhenItIsBack() throws Exception {
    get("pause-after-decision/" + book);
    server.kill();
    assertPreparedOnly();

    server.restart();

    assertThat(awaitConsistentStores()).containsExactly("7");
    // The blocking resource cannot be recovered, so the transaction's log remains.
    assertThat(server.log()).contains("no longer wait for its other resources");
  }

  @Test
  void wildFlyKilledBeforeTheDecisionRemovesTheWritesWhenItIsBack() throws Exception {
    get("pause-before-decision/" + book);
    server.kill();
    assertPreparedOnly();

    server.restart();

    assertThat(awaitConsistentStores()).isEmpty();
  }

  @Test
  void aSecondServerWithTheDefaultNodeIdentifierLeavesAPreparedBranchAlone(@TempDir Path directory)
      throws Exception {
    try (WildFly second = startServer(directory)) {
      get("pause-before-decision/" + book);
      try {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> second.log().contains("was not rolled back") || countPreparedBranches() == 0);
        assertPreparedOnly();
      } finally {
        get("resume");
      }
    }

    assertThat(awaitConsistentStores()).containsExactly("7");
  }

  @Test
  void redisKilledAfterPrepareGetsTheWritesOnceWhenItIsBack() throws Exception {
    get("pause-after-decision/" + book);
    assertPreparedOnly();
    redis.stop();
    get("resume");
    assertThat(get("ids/" + book)).isEqualTo("7");

    redis.restart();

    assertThat(awaitConsistentStores()).containsExactly("7");
  }

  @Test
  void aCommitWhoseReplyIsCutRunsOnce() throws Exception {
    get("pause-after-decision/" + book);
    int cuts = relay.droppedReplyCount();
    relay.disconnectOnReplyTo("RPUSH");

    get("resume");

    assertThat(relay.droppedReplyCount()).isEqualTo(cuts + 1);
    assertThat(awaitConsistentStores()).containsExactly("7");
  }

  @Test
  void twoThousandTransfersUnderRandomCutsLeaveBothStoresInAgreement() throws Exception {
    List<Callable<String>> transfers = new ArrayList<>();
    for (int id = 1; id <= 2_000; id++) {
      String path = "transfer/" + book + "/" + id;
      transfers.add(() -> get(path));
    }
    int cuts = relay.droppedReplyCount();
    Random random = new Random(7);
    ExecutorService callers = Executors.newFixedThreadPool(4);
    var faultInjector = Executors.newSingleThreadScheduledExecutor();
    List<Future<String>> outcomes;
    try {
      var _ =
          faultInjector.scheduleWithFixedDelay(
              () -> injectRandomFault(random), 0, 25, MILLISECONDS);
      outcomes = callers.invokeAll(transfers);
    } finally {
      faultInjector.shutdownNow();
      callers.shutdownNow();
    }

    List<String> committed = new ArrayList<>();
    for (int id = 1; id <= outcomes.size(); id++) {
      if (outcomes.get(id - 1).get().equals("committed")) {
        committed.add(Integer.toString(id));
      }
    }
    cuts = relay.droppedReplyCount() - cuts;
    System.out.printf("%s transfers committed, with %s replies cut%n", committed.size(), cuts);
    assertThat(awaitConsistentStores()).isEqualTo(committed).isNotEmpty();
    assertThat(cuts).isGreaterThan(20);
  }

  /** Cuts every socket, or the reply to a prepare, to a commit, or to whatever comes next. */
  private static void injectRandomFault(Random random) {
    switch (random.nextInt(6)) {
      case 0 -> relay.closeAllSockets();
      case 1 -> relay.disconnectOnReplyTo("SADD");
      case 2 -> relay.disconnectOnReplyTo("SREM\r\n");
      case 3 -> relay.disconnectOnNextReply();
      default -> {}
    }
  }

  private void assertPreparedOnly() {
    assertThat(countPreparedBranches()).isEqualTo(1);
    assertThat(redis.call("EXISTS", book + ":ids", book + ":from", book + ":to")).isEqualTo(0L);
  }

  /** Waits for recovery to end, checks that the stores agree, and returns the ids in them. */
  private List<String> awaitConsistentStores() throws Exception {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> countPreparedBranches() == 0 && get("in-doubt").equals("0"));
    List<String> ids =
        Stream.of(get("ids/" + book).split(" ")).filter(id -> !id.isEmpty()).toList();
    long sum = ids.stream().mapToLong(Long::parseLong).sum();

    assertThat(redis.call("LRANGE", book + ":ids", "0", "-1"))
        .asInstanceOf(LIST)
        .containsExactlyInAnyOrderElementsOf(ids);
    assertThat(redis.call("INCRBY", book + ":to", "0")).isEqualTo(sum);
    assertThat(redis.call("INCRBY", book + ":from", "0")).isEqualTo(-sum);
    return ids;
  }

  private static long countPreparedBranches() {
    return (Long) redis.call("SCARD", "keyway:xa:{0}:index");
  }

  private static String get(String path) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(server.url() + "/ledger/" + path))
            .timeout(Duration.ofMinutes(2))
            .build();
    HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
