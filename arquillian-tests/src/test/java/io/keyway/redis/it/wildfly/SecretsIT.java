package io.keyway.redis.it.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's page on secrets, in a WildFly of its own. */
@Tag("crashes")
class SecretsIT {
  private static final Path HOME = Path.of(System.getProperty("keyway.server.home"));
  private static final String PASSWORD = "change-me";

  @TempDir private static Path directory;
  private static RedisServer redis;
  private static WildFly server;
  private static Cli cli;

  @BeforeAll
  static void start() throws IOException {
    redis = RedisServer.start("--requirepass", "the-observers-own");
    issueToken("first");
    server =
        WildFly.at(HOME)
            .deploy(buildArchiveWithSupplier())
            .property(Tokens.FILE_PROPERTY, directory.resolve("user").toString())
            .javaOptions("-XX:TieredStopAtLevel=1")
            .start();
    cli = new Cli(HOME, Loopback.HOST + ":" + server.managementPort(), directory);
  }

  @AfterAll
  static void stop() {
    server.close();
    redis.close();
  }

  private static Path buildArchiveWithSupplier() throws IOException {
    Path jar = directory.resolve("tokens.jar");
    ShrinkWrap.create(JavaArchive.class)
        .addClass(Tokens.class)
        .as(ZipExporter.class)
        .exportTo(jar.toFile());
    Path archive =
        Files.copy(
            ServerEnvironment.projectFile("connector-rar/target/redis.rar"),
            directory.resolve("redis.rar"));
    try (FileSystem inside = FileSystems.newFileSystem(archive)) {
      Files.copy(jar, inside.getPath("tokens.jar"));
    }
    return archive;
  }

  private static void issueToken(String user) throws IOException {
    redis.call("ACL", "SETUSER", user, "on", ">token-of-" + user, "+@all");
    Files.writeString(directory.resolve("user"), user);
  }

  private static List<String> listConnectedUsers() {
    return redis.clients().stream().map(socket -> socket.get("user")).toList();
  }

  @Test
  void anEncryptedPasswordAndASupplierLogInAndNothingShowsTheirSecrets() throws Exception {
    redis.call("ACL", "SETUSER", "shop", "on", ">" + PASSWORD, "+@all");
    List<String> manual = Cli.readCodeBlocks("docs/secrets.md");
    String expression =
        Pattern.compile("\\$\\{ENC::[^}]+}")
            .matcher(cli.run(manual.get(0)))
            .results()
            .findFirst()
            .orElseThrow()
            .group();
    String withSupplier =
        """
        ./connection-definitions=tokens:add(jndi-name=java:/eis/tokens, \
            class-name=io.keyway.redis.jca.outbound.RedisManagedConnectionFactory)
        ./connection-definitions=tokens/config-properties=url:add( \
            value="%s?secretsCheckInterval=50ms&credentialsSupplier=%s")
        :activate
        ./connection-definitions=tokens:test-connection-in-pool
        """
            .formatted(redis.url(), Tokens.class.getName());
    String showEverything =
        """
        :read-resource(recursive=true, include-runtime=true)
        :read-resource(recursive=true, resolve-expressions=true)
        /deployment=redis.rar:read-resource(recursive=true, include-runtime=true)
        /core-service=platform-mbean/type=runtime:read-resource(include-runtime=true)
        /:resolve-expression(expression="${ENC::...}")
        /:read-config-as-xml
        """;

    String shown =
        cli.run(
            (manual.get(1).replace(":activate\n", withSupplier) + showEverything)
                .replace("cache-1:6379", redis.address())
                .replace("${ENC::...}", expression));

    assertThat(shown + server.log()).contains(expression).doesNotContain(PASSWORD, "token-of-");
    assertThat(shown).doesNotContain("\"failed\"");
    assertThat(listConnectedUsers()).containsOnly("shop", "first");

    issueToken("second");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(listConnectedUsers()).containsOnly("shop", "second"));
  }
}
