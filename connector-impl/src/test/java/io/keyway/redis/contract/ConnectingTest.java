package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.CONNECT_FAILED;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectingTest extends ContractTestBase {
  private String urlWithoutHello() {
    return closeAfter(RedisServer.start("--rename-command", "HELLO", "")).url();
  }

  @Test
  void aServerWithoutHelloFailsTheConnectAndTheErrorNamesResp2() {
    RedisClient client = createClientFor(urlWithoutHello(), "password=s3cret");

    assertNotRun(CONNECT_FAILED, () -> client.redis().get("k"))
        .hasMessageContaining("protocol=resp2")
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+OK\r\n", "*0\r\n", "%1\r\n+proto\r\n:2\r\n"})
  void resp3RequiresAValidHelloReply(String answer) {
    ScriptedServer proxy = closeAfter(ScriptedServer.start()).on("HELLO", Response.raw(answer));

    assertNotRun(CONNECT_FAILED, () -> createClientFor(proxy.url()).redis().get("k"))
        .hasMessageContaining("protocol=resp2");
    assertThat(proxy.commandNames()).containsExactly("HELLO");
  }

  @Test
  void aProxyThatDisconnectsOnHelloCausesTheSameError() {
    relay.disconnectOnNextReply();

    assertNotRun(CONNECT_FAILED, () -> client().redis().get("k"))
        .hasMessageContaining("protocol=resp2");
  }

  @Test
  void resp2SendsNoHelloOnConnectingOrOnReset() {
    RedisClient client = client("protocol=resp2");

    client.lease().close();
    awaitIdleLeases(client, 1);

    assertThat(client.redis().execute("HGETALL", "k").type()).isEqualTo(Reply.Type.ARRAY);
    assertThat(server.countCommandCalls("HELLO")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3"})
  void aPasswordAloneLogsInTheDefaultUser(String protocol) {
    server.call("CONFIG", "SET", "requirepass", "s3cret");

    assertThat(getClientInfo(client(protocol, "password=s3cret").lease()))
        .containsEntry("user", "default");
    assertNotRun(AUTHENTICATION, () -> client(protocol).redis().get("k"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3"})
  void aNamedUserMayHaveAnEmptyPassword(String protocol) {
    addUser("ann", "");

    assertThat(getClientInfo(client(protocol, "username=ann").lease()))
        .containsEntry("user", "ann");
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3"})
  void nothingRunsAsTheDefaultUserAfterAFailedLogin(String protocol) {
    addUser("ann", "right");
    RedisClient client = client(protocol, "username=ann", "password=mistaken");

    assertNotRun(AUTHENTICATION, () -> client.redis().incr("n"))
        .hasMessageNotContaining("mistaken");
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void nothingRunsInDatabaseZeroAfterAFailedSelect() {
    assertNotRun(CONNECT_FAILED, () -> client("database=99").redis().incr("n"))
        .hasMessageContaining("SELECT");
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void aRefusedClientNameFailsNeitherTheConnectNorTheReset() {
    server.call("ACL", "SETUSER", "ann", "on", ">pw", "~*", "+@all", "-client");
    RedisClient client = client("username=ann", "password=pw", "clientName=shop");

    try (RedisConnection connection = client.lease()) {
      assertThat(connection.incr("n")).isOne();
    }

    awaitIdleLeases(client, 1);
    assertThat(server.clients())
        .singleElement()
        .satisfies(each -> assertThat(each).containsEntry("name", ""));
  }

  @Test
  void hostNamesAreResolvedAtEachConnectAndNeverOnTheIoThread(@TempDir Path directory)
      throws Exception {
    Path hosts = Files.createFile(directory.resolve("hosts"));
    Path log = directory.resolve("log");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + hosts,
                "-cp",
                System.getProperty("java.class.path"),
                ChangingHostsFile.class.getName(),
                "redis://cache_1.test:" + server.port() + "?connectTimeout=1m&commandTimeout=1m")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    closeAfter(jvm::destroyForcibly);

    assertThat(jvm.waitFor()).as(Files.readString(log)).isZero();
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  /** Runs in a separate JVM, since a resolver can be chosen only at startup. */
  static final class ChangingHostsFile {
    private ChangingHostsFile() {}

    public static void main(String[] url) throws IOException {
      Security.setProperty("networkaddress.cache.ttl", "0");
      Security.setProperty("networkaddress.cache.negative.ttl", "0");
      Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
      try (RedisClient client = RedisClient.create(url[0])) {
        Throwable lookup = catchFailure(client::lease).getCause();
        assertThat(lookup)
            .isInstanceOf(UnknownHostException.class)
            .hasStackTraceContaining("ThreadPoolExecutor");
        assertThat(lookup.getStackTrace())
            .noneMatch(frame -> frame.getClassName().contains("IoLoop"));

        Files.writeString(hosts, Loopback.HOST + " cache_1.test\n");
        client.lease().incr("n");

        Files.writeString(hosts, "");
        assertNotRun(CONNECT_FAILED, client::lease).hasMessageContaining("unknown host");
      }
    }
  }

  @Test
  void aSocketNeverReconnectsAndANewOneOpensOnlyOnDemand() {
    RedisClient client = client();
    RedisConnection connection = openConnection(client);
    client.lease().close();
    awaitIdleLeases(client, 1);

    relay.closeAllSockets();

    waitUntilAsserted(() ->
        assertThat(client.diagnostics().sharedSockets() + client.diagnostics().pooledSockets())
            .isZero());
    await().during(Duration.ofMillis(400)).until(() -> relay.acceptedSocketCount() == 2);
    assertThat(connection.incr("n")).isOne();
    assertThat(relay.acceptedSocketCount()).isEqualTo(3);
  }

  @Test
  void aLeaseEndsWithItsSocketAndItsTransactionIsNotResumed() {
    RedisClient client = client();
    RedisConnection connection = client.getConnection();
    connection.execute("MULTI");
    connection.execute("INCR", "n");

    relay.closeAllSockets();
    waitUntilAsserted(() -> assertThat(client.diagnostics().pooledSockets()).isZero());

    assertNotRun(CONNECTION_LOST, () -> connection.execute("INCR", "n"));
    assertNotRun(CONNECTION_LOST, () -> connection.execute("EXEC"));
    assertThat(server.call("GET", "n")).isNull();
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @Test
  void withTheServerDownAClientIsCreatedAndItsCallsFailClearlyUntilItIsBack() {
    server.stop();
    RedisClient client = createClientFor(server.url());

    assertNotRun(CONNECT_FAILED, () -> client.redis().incr("n"))
        .hasMessageContaining(":" + server.port());
    assertNotRun(CONNECT_FAILED, client::lease).hasMessageContaining(":" + server.port());

    server.restart();
    assertThat(client.redis().incr("n")).isOne();
    assertThat(client.lease().incr("n")).isEqualTo(2);
  }

  @Test
  void afterAServerRestartTheFirstCallsSucceed() {
    RedisClient client = createClientFor(server.url());
    RedisConnection connection = openConnection(client);
    List.of(client.lease(), client.lease()).forEach(RedisConnection::close);
    awaitIdleLeases(client, 2);

    server.restart();

    assertThat(connection.incr("n")).isOne();
    assertThat(client.lease().incr("n")).isEqualTo(2);
    assertThat(client.lease().incr("n")).isEqualTo(3);
  }

  @Test
  void afterAFailedConnectOneCallerProbesAndTheOthersFailAtOnce() {
    RedisClient client = client();
    relay.disconnectOnNextReply();
    assertNotRun(CONNECT_FAILED, () -> client.redis().incr("n"));

    relay.holdReplies();
    CompletableFuture<Long> probe = client.redis().async().incr("n");

    assertRefusedAtOnce(CONNECT_FAILED, client.redis().async().incr("n"));
    assertRefusedAtOnce(CONNECT_FAILED, client.leaseAsync());
    assertNotRun(CONNECT_FAILED, () -> client.redis().incr("n"));
    relay.releaseReplies();
    assertThat(probe.join()).isOne();
    assertThat(relay.acceptedSocketCount()).isEqualTo(2);
    assertThat(client.lease().incr("n")).isEqualTo(2);
  }

  @Test
  void connectTimeoutCoversTheHandshake() {
    relay.holdReplies();

    assertNotRun(CONNECT_FAILED, () -> client("connectTimeout=100ms").redis().incr("n"))
        .hasMessageContaining("connectTimeout");
    awaitOpenSockets(0);
  }
}
