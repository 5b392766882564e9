package io.keyway.redis.it.typed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.transactions.BlockingXaResource;
import io.keyway.redis.messaging.StreamKeys;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.h2.engine.SysProperties;
import org.h2.tools.Server;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two WildFly nodes with one database exchange 20,000 typed messages over 50 ordering keys. One
 * node is killed under that load, with a further transaction between its two commits, and restarts.
 */
@Tag("crashes")
@Timeout(900)
class TwoNodesIT {
  private static final int SENDER_COUNT = 10;
  private static final int KEYS_PER_SENDER = 5;
  private static final int BATCHES_PER_SENDER = 50;
  private static final int BATCH_SIZE = 40;
  private static final int BLOCKED_KEY = 99;
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose private final RedisServer redis = RedisServer.start();

  @AutoClose("shutdownNow")
  private final ExecutorService executor = Executors.newCachedThreadPool();

  private final CompletableFuture<Void> recovered = new CompletableFuture<>();

  @AutoClose("stop")
  private Server databaseServer;

  @AutoClose private Connection database;

  @Test
  void eachCommittedSendIsHandledAfterItsRowAndInItsKeysOrder(@TempDir Path directory)
      throws Exception {
    String databaseUrl = startDatabase(directory);
    Path war = directory.resolve("cargo.war");
    Archives.war(
            "cargo",
            Attempt.class,
            SendingServlet.class,
            RowCheckingBean.class,
            BlockingXaResource.class)
        .addAsWebInfResource("ledger-ds.xml")
        .as(ZipExporter.class)
        .exportTo(war.toFile());
    Future<WildFly> starting = executor.submit(() -> startNode("survivor", war, databaseUrl));

    try (WildFly killed = startNode("killed", war, databaseUrl);
        WildFly survivor = starting.get()) {
      List<Future<?>> senders = new ArrayList<>();
      for (int i = 0; i < SENDER_COUNT; i++) {
        WildFly node = i % 2 == 0 ? killed : survivor;
        int firstKey = i * KEYS_PER_SENDER;
        senders.add(executor.submit(() -> sendBatches(node, firstKey)));
      }
      await().until(() -> queryNumber("SELECT COUNT(DISTINCT node) FROM handled") == 2);
      killBetweenTwoCommits(killed);
      killed.restart();
      await().until(this::hasNoBranchInDoubt);
      recovered.complete(null);
      for (Future<?> sender : senders) {
        sender.get();
      }
      // Trimming empties the stream once everything is acknowledged.
      await()
          .until(() ->
              redis.call("XLEN", StreamKeys.ofTyped("keyway", "attempts").stream()).equals(0L));
    }

    String sent = "SELECT cargo, number FROM sent";
    String handled = "SELECT cargo, number FROM handled";
    assertThat(countRows(sent)).isEqualTo(SENDER_COUNT * BATCHES_PER_SENDER * BATCH_SIZE + 1);
    assertThat(countRows(sent + " EXCEPT " + handled)).as("lost").isZero();
    assertThat(countRows(handled + " EXCEPT " + sent)).as("handled, but rolled back").isZero();
    assertThat(countRows(handled + " WHERE NOT has_row")).as("handled before its row").isZero();
    assertThat(
            countRows(
                "SELECT * FROM (SELECT number, LAG(number) OVER (PARTITION BY cargo ORDER BY id)"
                    + " previous FROM handled) WHERE number < previous"))
        .as("out of order")
        .isZero();
    System.out.printf("%s deliveries of %s messages%n", countRows(handled), countRows(sent));
  }

  private void killBetweenTwoCommits(WildFly node) throws SQLException {
    var _ = executor.submit(() -> send(node, BLOCKED_KEY, 0, 1, "block"));
    await().until(() -> countRows("SELECT * FROM sent WHERE cargo = '" + BLOCKED_KEY + "'") == 1);
    node.kill();
    assertThat(countRows("SELECT * FROM handled WHERE cargo = '" + BLOCKED_KEY + "'")).isZero();
    assertThat(hasNoBranchInDoubt()).isFalse();
    assertThat(queryNumber("SELECT COUNT(*) FROM handled"))
        .as("handled at the kill")
        .isLessThan(20_000);
  }

  /** Rolls back every tenth batch. After a failure, waits for recovery to decide its outcome. */
  private Void sendBatches(WildFly node, int firstKey) throws Exception {
    for (int batch = 0, committedCount = 0; committedCount < BATCHES_PER_SENDER; batch++) {
      assertThat(batch).as("batches tried").isLessThan(2 * BATCHES_PER_SENDER);
      int from = batch * BATCH_SIZE;
      boolean commits = batch % 10 != 9;
      if (send(node, firstKey, from, from + BATCH_SIZE, commits ? "commit" : "rollback")) {
        committedCount += commits ? 1 : 0;
      } else {
        recovered.get(5, MINUTES);
        committedCount +=
            (int)
                countRows(
                    "SELECT * FROM sent WHERE cargo = '%s' AND number = %s"
                        .formatted(firstKey, from));
      }
    }
    return null;
  }

  private static boolean send(WildFly node, int firstKey, int from, int to, String end)
      throws InterruptedException {
    String url =
        "%s/cargo/send?firstKey=%s&keyCount=%s&from=%s&to=%s&end=%s"
            .formatted(node.url(), firstKey, KEYS_PER_SENDER, from, to, end);
    var request = HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofMinutes(2)).build();
    try {
      return HTTP.send(request, BodyHandlers.discarding()).statusCode() == 200;
    } catch (IOException _) {
      return false;
    }
  }

  private boolean hasNoBranchInDoubt() throws SQLException {
    return countRows("SELECT * FROM INFORMATION_SCHEMA.IN_DOUBT") == 0
        && redis.call("SCARD", "keyway:xa:{0}:index").equals(0L);
  }

  /** On a file, since H2 lists no in-doubt transactions of an in-memory database. */
  private String startDatabase(Path directory) throws SQLException {
    System.setProperty("h2.bindAddress", Loopback.HOST);
    assertThat(SysProperties.BIND_ADDRESS).isEqualTo(Loopback.HOST);
    String path = directory.resolve("cargo").toString();
    database = DriverManager.getConnection("jdbc:h2:" + path, "ledger", "ledger");
    try (Statement statement = database.createStatement()) {
      statement.execute(
          """
          CREATE TABLE sent (cargo VARCHAR, number INT, PRIMARY KEY (cargo, number));
          CREATE TABLE handled (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
              cargo VARCHAR, number INT, node VARCHAR, has_row BOOLEAN)
          """);
    }
    databaseServer = Server.createTcpServer("-tcpPort", "" + Loopback.findFreePort()).start();
    return "jdbc:h2:tcp://%s:%s/%s".formatted(Loopback.HOST, databaseServer.getPort(), path);
  }

  private WildFly startNode(String nodeId, Path war, String databaseUrl) {
    return WildFly.at(Path.of(System.getProperty("keyway.server.home")))
        .deploy(ServerEnvironment.adapterFile(), war)
        .property("redis.url", redis.url())
        .property("ledger.url", databaseUrl)
        .property("jboss.tx.node.id", nodeId)
        .property("RecoveryEnvironmentBean.periodicRecoveryPeriod", "1")
        .property("RecoveryEnvironmentBean.recoveryBackoffPeriod", "1")
        .property("JTAEnvironmentBean.orphanSafetyInterval", "2000")
        .javaOptions("-XX:TieredStopAtLevel=1")
        .start();
  }

  private long countRows(String query) throws SQLException {
    return queryNumber("SELECT COUNT(*) FROM (" + query + ")");
  }

  private long queryNumber(String query) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      return result.getLong(1);
    }
  }

  private static ConditionFactory await() {
    return Awaitility.await().atMost(5, MINUTES).pollInterval(100, MILLISECONDS);
  }
}
