package io.keyway.redis.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerSourceTest {
  @Test
  void aGivenUrlNeedsConsentToFlushAndTheApplicationsUrlIsIgnored() {
    String url = "redis://127.0.0.1:1";

    assertThatThrownBy(() -> chooseSource(Map.of("keyway.test.url", url), ""))
        .hasMessageContaining("keyway.test.flushDatabase=true");
    assertThat(chooseSource(Map.of("redis.url", url, "keyway.test.flushDatabase", "true"), ""))
        .isInstanceOf(ServerSource.Image.class);
    assertThatThrownBy(() -> new KeywayExtension().withSettings(Map.of("database", "1")))
        .hasMessageContaining("database");
  }

  @Test
  void aProgramOnThePathGivesConcurrentTestsSeparateServersAndStopsWithThePool(
      @TempDir Path directory) throws IOException {
    assumeTrue(
        System.getProperty("redis.image", "").isBlank(), "the fixtures use no local program");
    try (RedisServer fixture = RedisServer.start()) {
      Files.createSymbolicLink(
          directory.resolve("redis-server"), Path.of(fixture.info("server").get("executable")));
    }
    TestServer first;
    try (ServerPool pool = new ServerPool(chooseSource(Map.of(), directory.toString()))) {
      first = pool.borrowEmptyServer();
      TestServer second = pool.borrowEmptyServer();
      assertThat(List.of(incrementCount(first), incrementCount(second))).containsOnly(1L);
      pool.returnServer(first);

      assertThat(pool.borrowEmptyServer()).isSameAs(first);
      assertThat(List.of(incrementCount(first), incrementCount(second))).containsExactly(1L, 2L);
      List.of(first, second).forEach(pool::returnServer);
    }
    assertThatThrownBy(() -> incrementCount(first)).isInstanceOf(RedisException.class);
  }

  @Test
  void aMissingProgramIsNamed(@TempDir Path directory) {
    String program = directory.resolve("absent").toString();

    assertThatThrownBy(chooseSource(Map.of("keyway.test.server", program), "")::startServer)
        .hasMessageContaining("cannot start " + program);
  }

  @Test
  void anImageRunsInAContainer() {
    String image = System.getProperty("redis.image", "");
    assumeTrue(!image.isBlank(), "it needs Docker and -Dredis.image");
    try (ServerPool pool = new ServerPool(chooseSource(Map.of("keyway.test.image", image), ""))) {
      TestServer server = pool.borrowEmptyServer();
      pool.returnServer(server);
      assertThat(incrementCount(server)).isOne();
    }
  }

  private static ServerSource chooseSource(Map<String, String> configuration, String searchPath) {
    return ServerSource.choose(name -> Optional.ofNullable(configuration.get(name)), searchPath);
  }

  private static long incrementCount(TestServer server) {
    try (RedisClient client = RedisClient.create(server.url())) {
      return client.redis().incr("count");
    }
  }
}
