package io.keyway.redis.topology;

import static io.keyway.redis.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sentinel behaviour without failover, on one group with TLS and logins. */
class SentinelTest {

  @AutoClose static final SentinelGroup group = SentinelGroup.builder().tls().acl().start();

  private static RedisException captureFailure(String url) {
    try (RedisClient client = RedisClient.create(url)) {
      RedisException failure = assertThrows(RedisException.class, () -> client.redis().get("key"));
      assertThat(failure.mayHaveRun()).isFalse();
      assertThat(failure).message().doesNotContain("-secret");
      return failure;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void anyListedSentinelLeadsToThePrimaryAndClosingLeavesNoSocket(String protocol) {
    String url =
        group
            .url(group.sentinels().subList(2, 3))
            .replace("@", "@127.0.0.1:" + Loopback.findFreePort() + ",");
    try (RedisClient client =
        RedisClient.create(url + "&database=2&clientName=gone&protocol=" + protocol)) {
      client.redis().set("found", protocol);
      assertThat(group.primary().clients())
          .anyMatch(each -> "gone".equals(each.get("name")) && "2".equals(each.get("db")));
    }
    waitUntil(() ->
        Stream.concat(group.servers().stream(), group.sentinels().stream())
            .flatMap(server -> server.clients().stream())
            .noneMatch(each -> "gone".equals(each.get("name"))));
  }

  @Test
  void theErrorNamesAWrongMasterNameOrLogin() {
    assertThat(captureFailure(group.url().replace("=shop", "=shoe")))
        .hasMessageContainingAll("shoe", "sentinelMaster");

    RedisException login = captureFailure(group.url().replace("watcher-secret", "app-secret"));
    assertThat(login.reason()).isEqualTo(Reason.AUTHENTICATION);
    assertThat(login).hasMessageContaining("sentinelPassword");
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void theErrorNamesAWrongServerType(String protocol) {
    RedisServer sentinel = group.sentinels().get(0);
    String primary = group.primary().address();
    String protocolParameter = "&protocol=" + protocol;
    try (RedisServer plain = RedisServer.start();
        RedisServer node = RedisServer.start("--cluster-enabled", "yes")) {
      assertThat(
              captureFailure(
                  "redis://:admin-secret@127.0.0.1:"
                      + sentinel.plainPort()
                      + "?"
                      + protocolParameter))
          .hasMessageContaining("Set topology=sentinel");
      assertThat(captureFailure(node.url() + "?" + protocolParameter))
          .hasMessageContaining("Set topology=cluster");
      assertThat(captureFailure(plain.url() + "?topology=cluster" + protocolParameter))
          .hasMessageContaining("topology=cluster needs");
      assertThat(
              captureFailure(
                  plain.url() + "?topology=sentinel&sentinelMaster=m" + protocolParameter))
          .hasMessageContaining("topology=sentinel needs");
      assertThat(
              captureFailure(
                  group.url()
                      + protocolParameter
                      + "&addressMap="
                      + primary
                      + "="
                      + group.replicas().get(0).address()))
          .hasMessageContaining("it is a replica");
    }
  }

  @Test
  void sentinelTlsCanBeDisabled() {
    RedisServer sentinel = group.sentinels().get(0);
    String url =
        group
            .url(List.of(sentinel))
            .replace(sentinel.address(), "127.0.0.1:" + sentinel.plainPort());
    try (RedisClient client = RedisClient.create(url + "&sentinelTls=false")) {
      assertThat(client.redis().incr("mixed")).isEqualTo(1);
    }
  }

  @Test
  void theMappedAddressIsUsedForConnectAndTlsVerification() {
    String map = "&addressMap=" + group.primary().address() + "=localhost:";
    try (FaultRelay gateway = FaultRelay.to(group.primary());
        RedisServer wrongNameServer =
            RedisServer.builder().tls(Certificates.serverWithWrongName()).start();
        RedisClient client = RedisClient.create(group.url() + map + gateway.port())) {
      assertThat(client.redis().incr("mapped")).isEqualTo(1);
      assertThat(gateway.acceptedSocketCount()).isEqualTo(1);

      assertThat(captureFailure(group.url() + map + wrongNameServer.port()))
          .hasMessageContainingAll("another name", "matching localhost");
    }
  }

  @Test
  void onlyPlainReadsGoToAReplicaAndWritesKeepTheirOrder() {
    try (RedisClient client =
        RedisClient.create(group.url() + "&readFrom=replica&clientName=order")) {
      awaitReplicaServing(client, group.replicas());
      long onReplicas = countCalls(group.replicas(), "strlen");
      try (RedisConnection leased = client.lease()) {
        leased.strlen("key");
      }
      try (RedisConnection connection = client.getConnection()) {
        assertThat(connection.execute("ROLE").asList().get(0).asString()).isEqualTo("master");
        List<CompletableFuture<Reply>> pushes = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
          var _ = connection.executeAsync("GET", "key");
          pushes.add(connection.executeAsync("RPUSH", "ordered", "x"));
        }
        assertThat(pushes.stream().map(push -> (int) push.join().asLong()))
            .containsExactlyElementsOf(IntStream.rangeClosed(1, 200).boxed().toList());
        connection.strlen("key");
      }
      assertThat(countCalls(group.replicas(), "strlen")).isEqualTo(onReplicas);
    }
  }

  @Test
  void readsMoveToAnotherReplicaAndThenToThePrimary() {
    try (SentinelGroup dedicatedGroup = SentinelGroup.start();
        RedisClient client =
            RedisClient.create(dedicatedGroup.url() + "&readFrom=replica&commandTimeout=500ms")) {
      awaitReplicaServing(client, dedicatedGroup.replicas()).suspend();
      awaitReplicaServing(client, dedicatedGroup.replicas()).stop();
      waitUntil(() -> tryRead(client) && dedicatedGroup.primary().countCommandCalls("hlen") > 0);

      for (int i = 0; i < 100; i++) {
        assertThat(client.redis().hlen("key")).isZero();
      }
    }
  }

  private static RedisServer awaitReplicaServing(RedisClient client, List<RedisServer> replicas) {
    waitUntil(() -> tryRead(client) && countCalls(replicas, "hlen") > 0);
    return replicas.stream()
        .filter(replica -> replica.countCommandCalls("hlen") > 0)
        .findFirst()
        .orElseThrow();
  }

  private static boolean tryRead(RedisClient client) {
    try {
      return client.redis().hlen("key") == 0;
    } catch (RedisException e) {
      return false;
    }
  }

  private static long countCalls(List<RedisServer> servers, String command) {
    return servers.stream().mapToLong(server -> server.countCommandCalls(command)).sum();
  }
}
