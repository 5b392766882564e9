package io.keyway.redis.it.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.PostgresServer;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.xa.PGXADataSource;

/** The default factory beside PostgreSQL, when the database's commit or Redis fails. */
@ArquillianTest
@RunAsClient
@Tag("crashes")
public class FailedCommitIT {
  private static PostgresServer postgres;
  private static FaultRelay relay;
  private static RedisServer redis;
  private static Application application;

  private final String id = UUID.randomUUID().toString();

  @BeforeAll
  static void deploy() throws SQLException {
    postgres = PostgresServer.startOrSkip();
    redis = RedisServer.start();
    ServerEnvironment.redeployAdapter(redis.url());
    relay = FaultRelay.to(postgres.port());
    try (Connection connection = DriverManager.getConnection(formatUrl(postgres.port()));
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE orders (id text, number bigint)");
    }
    String webXml =
        """
        <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
          <context-param><param-name>url</param-name><param-value>%s</param-value></context-param>
          %s %s
        </web-app>
        """
            .formatted(
                formatUrl(postgres.port()),
                formatDataSource("xa", PGXADataSource.class),
                formatDataSource("non-xa", PGSimpleDataSource.class));
    application =
        Application.deploy(
            Archives.war(
                    "orders",
                    OrderBean.class,
                    OrderServlet.class,
                    FailingXaResource.class,
                    TransactionLevelFactories.class)
                .addAsLibrary(Archives.jarOf(PGXADataSource.class))
                .setWebXML(new StringAsset(webXml)));
  }

  private static String formatUrl(int port) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=" + PostgresServer.USER;
  }

  /** With prepareThreshold=0 every COMMIT is sent as text, which the relay can match. */
  private static String formatDataSource(String name, Class<?> type) {
    return """
    <data-source>
      <name>java:app/jdbc/%s</name><class-name>%s</class-name>
      <url>%s&amp;prepareThreshold=0</url><user>postgres</user>
    </data-source>
    """
        .formatted(name, type.getName(), formatUrl(relay.port()));
  }

  @AfterAll
  static void undeploy() {
    try (PostgresServer _ = postgres;
        FaultRelay _ = relay;
        RedisServer _ = redis) {
      if (application != null) {
        application.close();
      }
      ServerEnvironment.redeployAdapter(ServerEnvironment.redis().url());
    }
  }

  @BeforeEach
  void storeOldValues() throws Exception {
    for (String dataSource : List.of("xa", "non-xa")) {
      // The pool discards a connection that an earlier test broke only when it is next used.
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> application.get("delete/" + dataSource + "/warm-up").equals("[] []"));
    }
    redis.call("SET", id + ":summary", "old");
    // The cache stores nothing while its circuit breaker is open after an earlier test's outage.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() ->
            application.get("fill/xa/" + id).equals("[] []") && listKeys().contains("evicted"));
  }

  @ParameterizedTest
  @CsvSource({"place/xa", "place/non-xa", "two-phase/xa"})
  void aCommitAppliesEverything(String action) throws Exception {
    assertThat(application.get(action + "/" + id)).isEqualTo("[COMMITTED] []");

    assertThat(hasRow()).isTrue();
    assertThat(listKeys()).containsExactlyInAnyOrder("stream", "notifications", "filled");
  }

  @ParameterizedTest
  @CsvSource({"conflict/xa, false", "heuristic-rollback/xa, true"})
  void aHeuristicOutcomeOnlyEvicts(String action, boolean rowExists) throws Exception {
    assertThat(application.get(action + "/" + id)).startsWith("[UNKNOWN]").contains("Heuristic");

    assertThat(hasRow()).isEqualTo(rowExists);
    assertThat(listKeys()).isEmpty();
    assertThat(ServerEnvironment.server().log()).contains("the transaction's outcome is unknown");
  }

  @ParameterizedTest
  @CsvSource({"non-xa", "xa"})
  void aLostReplyToCommitOnlyEvicts(String dataSource) throws Exception {
    relay.disconnectOnReplyTo("COMMIT");

    assertThat(application.get("place/" + dataSource + "/" + id)).startsWith("[UNKNOWN]");

    assertThat(hasRow()).isTrue();
    assertThat(listKeys()).isEmpty();
  }

  @Test
  void aLostReplyToANonXaCommitRunsTheEvictionsOfAnXaBranch() throws Exception {
    redis.call("SET", id + ":xa-summary", "old");
    relay.disconnectOnReplyTo("COMMIT");

    assertThat(application.get("write-at-xa/non-xa/" + id)).startsWith("[UNKNOWN]");

    assertThat(hasRow()).isTrue();
    assertThat(redis.call("EXISTS", id + ":xa-summary", id + ":xa-counter")).isEqualTo(0L);
  }

  @ParameterizedTest
  @CsvSource({"fail-flush/xa", "fail-flush/non-xa", "fail-prepare/xa", "conflict/non-xa"})
  void aRollbackThatCertainlyCommittedNothingAppliesNothing(String action) throws Exception {
    assertThat(application.get(action + "/" + id)).startsWith("[ROLLED_BACK]");

    assertThat(hasRow()).isFalse();
    assertThat(listKeys()).containsExactlyInAnyOrder("summary", "evicted");
  }

  @Test
  void whileRedisIsDownAnOrderRollsBackAndADeleteIsRetried() throws Exception {
    redis.call("SAVE");
    redis.stop();
    try {
      assertThat(application.get("delete/non-xa/deleted-" + id)).isEqualTo("[] []");
      assertThat(application.get("place/non-xa/" + id))
          .startsWith("[ROLLED_BACK]")
          .contains("so it rolls back: cannot connect");
      assertThat(hasRow()).isFalse();

      assertThat(application.get("delete/non-xa/" + id)).isEqualTo("[] []");
      assertThat(hasRow()).isTrue();
    } finally {
      redis.restart();
    }

    await().atMost(Duration.ofMinutes(1)).until(() -> listKeys().equals(List.of("evicted")));
  }

  /** Returns which of this test's Redis keys exist, and which of its cache keys are hits. */
  private List<String> listKeys() throws Exception {
    List<String> keys = new ArrayList<>();
    for (String key : List.of("stream", "summary", "notifications")) {
      if (redis.call("EXISTS", id + ":" + key).equals(1L)) {
        keys.add(key);
      }
    }
    for (String key : List.of("evicted", "filled")) {
      if (application.get("is-cached/" + key + "/" + id).equals("true")) {
        keys.add(key);
      }
    }
    return keys;
  }

  private boolean hasRow() throws SQLException {
    try (Connection connection = DriverManager.getConnection(formatUrl(postgres.port()));
        PreparedStatement query = connection.prepareStatement("SELECT FROM orders WHERE id = ?")) {
      query.setString(1, id);
      try (ResultSet rows = query.executeQuery()) {
        return rows.next();
      }
    }
  }
}
