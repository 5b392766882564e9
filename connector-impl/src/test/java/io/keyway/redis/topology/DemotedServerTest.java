package io.keyway.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A standalone URL whose name a hosted service points at another server after a failover. */
class DemotedServerTest {
  @AutoClose final RedisServer server = RedisServer.start();

  private List<String> listClientIds() {
    return server.clients().stream()
        .filter(client -> !"M".equals(client.get("flags"))) // The link to its primary.
        .map(client -> client.get("id"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET key value", "EVAL return(redis.call('SET','key','value')) 0"})
  void aReadOnlyErrorReplacesEverySocket(String write) {
    try (RedisServer successor = RedisServer.start();
        RedisClient client = RedisClient.create(server.url());
        RedisConnection connection = client.getConnection()) {
      client.lease().close();
      connection.get("key");
      List<String> before = listClientIds();
      server.call("REPLICAOF", "127.0.0.1", "" + successor.port());

      assertThat(connection.execute(write.split(" ")).errorMessage()).contains("READONLY");
      connection.get("key");
      client.lease().close();

      assertThat(before).hasSize(2);
      await()
          .untilAsserted(
              () -> assertThat(listClientIds()).hasSize(2).doesNotContainAnyElementsOf(before));
    }
  }

  @Test
  void anAclThatDeniesServerTypeDetectionDoesNotFailTheConnect() {
    server.call("ACL", "SETUSER", "app", "on", ">secret", "~*", "+incr");

    try (RedisClient client =
        RedisClient.create(server.url() + "?protocol=resp2&username=app&password=secret")) {
      assertThat(client.redis().incr("n")).isEqualTo(1);
    }
  }
}
