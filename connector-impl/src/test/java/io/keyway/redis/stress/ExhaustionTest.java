package io.keyway.redis.stress;

import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After stack overflows or full heaps, calls, leases, subscriptions and the near cache work. */
@Tag("crashes")
@Timeout(180)
class ExhaustionTest {
  @ParameterizedTest
  @ValueSource(strings = {"stack", "heap"})
  void standaloneClientRecovers(String resource) throws Exception {
    try (RedisServer server = RedisServer.start()) {
      runScenario(server.url(), resource);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stack", "heap"})
  void tlsClientRecovers(String resource) throws Exception {
    try (RedisServer server = RedisServer.builder().tls().start()) {
      // A new JVM with a small heap can need many seconds for its first TLS handshake.
      runScenario(
          server.url()
              + "?connectTimeout=30s&commandTimeout=30s&tlsCertificateAuthority="
              + Certificates.authority(),
          resource);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stack", "heap"})
  void sentinelClientRecovers(String resource) throws Exception {
    try (SentinelGroup group = SentinelGroup.start()) {
      runScenario(group.url(), resource);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stack", "heap"})
  void clusterClientRecovers(String resource) throws Exception {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start()) {
      runScenario(cluster.url(), resource);
    }
  }

  private static void runScenario(String url, String resource) throws Exception {
    try (ChildJvm jvm = new ChildJvm(List.of("-Xmx32m"), ExhaustionScenario.class, url, resource)) {
      jvm.awaitSuccess();
    }
  }
}
