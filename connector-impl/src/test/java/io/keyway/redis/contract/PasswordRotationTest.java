package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A password file that changes during calls. */
class PasswordRotationTest extends ContractTestBase {
  private static final String FREQUENT_CHECKS = "secretsCheckInterval=20ms";
  private static final String NEVER = "secretsCheckInterval=1h";

  private final LogCapture log = closeAfter(new LogCapture());
  @TempDir private Path volume;
  private Path file;

  @BeforeEach
  void mountTheOldPassword() throws IOException {
    addUser("ann", "first-secret");
    file = Files.createSymbolicLink(volume.resolve("password"), Path.of("..data/password"));
    mount("first-secret");
  }

  /** As Kubernetes does it: a new directory, and one rename of the link to it. */
  private void mount(String password) throws IOException {
    Path version = Files.createTempDirectory(volume, "..version");
    Files.writeString(version.resolve("password"), password + "\n");
    Path link = Files.createSymbolicLink(volume.resolve("..data_tmp"), version.getFileName());
    Files.move(link, volume.resolve("..data"), ATOMIC_MOVE);
  }

  private RedisClient createAnnClient(String... settings) {
    return createClientFor(
        server.url(), "username=ann", "passwordFile=" + file, String.join("&", settings));
  }

  private void awaitLogLine(String text) {
    waitUntilAsserted(() -> assertThat(log.findContaining(text)).hasSize(1));
  }

  private static void assertNewSocketsWork(RedisClient client) {
    for (int i = 0; i < 3; i++) {
      try (RedisConnection connection = client.lease()) {
        assertThat(connection.execute("ACL", "WHOAMI").asString()).isEqualTo("ann");
        connection.discardConnection();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3&ioThreads=2"})
  void aPasswordThatTheServerAcceptsOnlyLaterFailsNoCall(String protocol) throws IOException {
    RedisClient client = createAnnClient(FREQUENT_CHECKS, protocol);
    try (Traffic traffic = new Traffic(client)) {
      mount("second-secret");
      awaitLogLine("cannot use the new login yet");
      assertNewSocketsWork(client);
      traffic.awaitProgress();

      server.call("ACL", "SETUSER", "ann", ">second-secret");
      awaitLogLine("now uses the new login");
      traffic.awaitProgress();
      server.call("ACL", "SETUSER", "ann", "<first-secret");

      assertNewSocketsWork(client);
      traffic.awaitProgress();
    }
    assertThat(client.diagnostics().returnFailures()).isZero();
    assertThat(log.findContaining("WARNING")).singleElement().asString().contains("WRONGPASS");
    assertThat(log.findContaining("-secret")).isEmpty();
  }

  @Test
  void aNewSocketDoesNotWaitForTheNextCheck() throws IOException {
    RedisClient client = createAnnClient(NEVER);
    RedisConnection held = client.lease();

    server.call("ACL", "SETUSER", "ann", "resetpass", ">second-secret");
    mount("second-secret");
    held.close();

    assertNewSocketsWork(client);
  }

  @Test
  void aMissingEmptyOrTruncatedFileFailsNoCall() throws IOException {
    RedisClient client = createAnnClient(NEVER);
    assertNewSocketsWork(client);

    Files.delete(file);
    assertNewSocketsWork(client);
    Files.writeString(file, "");
    assertNewSocketsWork(client);
    Files.writeString(file, "second-se");
    assertNewSocketsWork(client);

    assertThat(log.findContaining("WARNING")).hasSize(2);
    assertThat(log.findContaining("cannot read passwordFile " + file)).hasSize(1);
  }

  @Test
  void aFileThatIsMissingAtFirstFailsCallsOnlyUntilItIsThere() throws IOException {
    Files.delete(file);
    RedisClient client = createAnnClient(NEVER);
    assertNotRun(AUTHENTICATION, client::lease).hasMessageContaining("passwordFile " + file);

    Files.writeString(file, "first-secret");

    assertNewSocketsWork(client);
  }

  @Test
  void aRefusalNamesTheFilesSettingAndAStraySpace() throws IOException {
    mount("first-secret ");

    assertNotRun(AUTHENTICATION, createAnnClient(NEVER)::lease)
        .hasMessageContaining("passwordFile, where spaces around the password count");
  }

  @Test
  void aCallersOwnLoginIsNotRotated() throws IOException {
    addUser("bob", "own");
    RedisClient client = createAnnClient(FREQUENT_CHECKS);
    RedisConnection bob = closeAfter(client.getConnection("bob", "own"));
    assertNewSocketsWork(client);

    server.call("ACL", "SETUSER", "ann", ">second-secret");
    mount("second-secret");

    awaitLogLine("now uses the new login");
    assertThat(bob.execute("ACL", "WHOAMI").asString()).isEqualTo("bob");
  }

  @Test
  @Tag("crashes")
  void theSentinelsPasswordRotatesToo() throws IOException {
    SentinelGroup group = closeAfter(SentinelGroup.builder().acl().start());
    String url = group.url().replaceFirst("sentinelPassword=[^&]*", "sentinelPasswordFile=" + file);
    Consumer<String> requirePassword =
        password ->
            group
                .sentinels()
                .forEach(
                    each -> each.call("ACL", "SETUSER", "watcher", "resetpass", ">" + password));
    requirePassword.accept("first-secret");
    RedisClient client = createClientFor(url, FREQUENT_CHECKS);
    client.redis().incr("n");

    requirePassword.accept("second-secret");
    mount("second-secret");

    waitUntilAsserted(() -> assertThat(log.findContaining("now uses the new login")).hasSize(3));
    group.sentinels().forEach(each -> each.call("CLIENT", "KILL", "USER", "watcher"));
    RedisServer promoted = group.failOver();
    waitUntilAsserted(
        () -> assertThat(log.findContaining("to " + promoted.address())).isNotEmpty());
    assertThat(client.redis().incr("after")).isOne();
  }

  @Test
  @Tag("crashes")
  void eachClusterNodeKeepsThePasswordThatItAccepts() throws IOException {
    RedisCluster cluster = closeAfter(RedisCluster.builder().withoutReplicas().start());
    for (RedisServer node : cluster.nodes()) {
      node.call("ACL", "SETUSER", "ann", "on", ">first-secret", "~*", "+@all");
    }
    RedisClient client =
        createClientFor(cluster.url() + "&username=ann&passwordFile=" + file, NEVER);
    Runnable leaseEverywhere =
        () -> {
          try (RedisConnection connection = client.lease()) {
            IntStream.range(0, 20).forEach(n -> connection.incr("key" + n));
            connection.discardConnection();
          }
        };
    leaseEverywhere.run();

    mount("second-secret");
    for (RedisServer node : cluster.nodes()) {
      node.call("ACL", "SETUSER", "ann", "resetpass", ">second-secret");
      leaseEverywhere.run();
    }

    assertThat(client.redis().get("key0")).isEqualTo("4");
  }
}
