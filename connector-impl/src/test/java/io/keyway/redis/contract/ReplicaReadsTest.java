package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntil;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Script;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** With {@code readFrom=replica}, a connection's commands still take effect in order. */
@Tag("crashes")
class ReplicaReadsTest extends ContractTestBase {
  @AutoClose static final SentinelGroup group = SentinelGroup.start();

  /** Returns a client that has begun to read from a replica. */
  private RedisClient createReplicaClient(String url, List<RedisServer> replicas) {
    RedisClient client = createClientFor(url, "readFrom=replica");
    replicas.forEach(replica -> replica.call("CONFIG", "RESETSTAT"));
    waitUntil(() ->
        client.redis().hlen("key") == 0
            && replicas.stream().anyMatch(replica -> replica.countCommandCalls("hlen") > 0));
    return client;
  }

  /** {@code write} must increment "n". Replication overtakes the reads unless the write waits. */
  private static void assertReadsPrecedeWrite(RedisClient client, Consumer<RedisConnection> write) {
    for (int round = 0; round < 50; round++) {
      try (RedisConnection connection = client.getConnection()) {
        long before = client.redis().incr("n");
        Pipeline pipeline = connection.pipeline();
        List<Pending<String>> reads = Stream.generate(() -> pipeline.get("n")).limit(1000).toList();
        CompletableFuture<Void> synced = pipeline.syncAsync();
        write.accept(connection);
        synced.join();

        assertThat(reads).map(Pending::get).doesNotContain(Long.toString(before + 1));
      }
    }
  }

  @Test
  void readsDoNotSeeALaterWriteOfTheirConnection() {
    RedisClient client = createReplicaClient(group.url(), group.replicas());

    assertReadsPrecedeWrite(client, connection -> connection.incr("n"));
    assertReadsPrecedeWrite(client, connection -> connection.async().incr("n").join());
    assertReadsPrecedeWrite(
        client,
        connection -> {
          Transaction transaction = connection.multi();
          transaction.incr("n");
          transaction.exec();
        });
  }

  @Test
  void writesWaitInOrderForEarlierReadsAndCanBeCancelled() {
    List<FaultRelay> relays = new ArrayList<>();
    StringJoiner addressMap = new StringJoiner(",", "&addressMap=", "");
    for (RedisServer replica : group.replicas()) {
      relays.add(closeAfter(FaultRelay.to(replica)));
      addressMap.add(replica.address() + "=127.0.0.1:" + relays.getLast().port());
    }
    RedisClient client = createReplicaClient(group.url() + addressMap, group.replicas());
    RedisConnection connection = client.getConnection();
    relays.forEach(FaultRelay::holdReplies);

    CompletableFuture<Long> read = connection.async().llen("list");
    CompletableFuture<Long> first = connection.async().rpush("list", "a");
    CompletableFuture<Long> cancelled = connection.async().rpush("list", "b");
    CompletableFuture<Long> laterRead = connection.async().llen("list");
    assertNotRun(TIMEOUT, () -> connection.withTimeout(SHORT).rpush("list", "c"))
        .hasMessageContaining("earlier reads");
    cancelled.cancel(false);
    connection.close();
    assertThat(group.primary().call("LLEN", "list")).isEqualTo(0L);
    relays.forEach(FaultRelay::releaseReplies);

    assertThat(List.of(read, first, laterRead))
        .map(CompletableFuture::join)
        .containsExactly(0L, 1L, 1L);
    waitUntil(() -> client.diagnostics().pendingCommands() == 0);
  }

  @Test
  void evalshaRoFindsALoadedScript() {
    group.primary().assumeCommand("EVALSHA_RO");

    assertLoadedScriptRuns(createReplicaClient(group.url(), group.replicas()).redis());
  }

  @Test
  void evalshaRoInABatchFindsAScriptThatARawEvalRoSent() {
    group.primary().assumeCommand("EVALSHA_RO");
    String sha1 = "E0E1F9FABFC9D4800C877A703B823AC0578FF8DB"; // Of "return 1", in upper case.
    try (RedisConnection connection =
            createReplicaClient(group.url(), group.replicas()).getConnection();
        Pipeline pipeline = connection.pipeline()) {
      connection.execute("EVAL_RO", "return 1", "1", "key").orThrow();

      var result = pipeline.evalshaRo(sha1, List.of("key"), List.of());
      pipeline.sync();

      assertThat(result.get().asLong()).isOne();
      assertThat(connection.execute("EVALSHA_RO", sha1, "1", "key").asLong()).isOne();
      assertThat(connection.execute("EVALSHA_RO", "0".repeat(40), "1", "key").isError("NOSCRIPT"))
          .isTrue();
    }
  }

  @Test
  void aClusterKeepsTheOrderAndFindsALoadedScript() {
    RedisCluster cluster = closeAfter(RedisCluster.start());
    RedisClient client =
        createReplicaClient(
            cluster.url(), cluster.primaries().stream().map(cluster::findReplica).toList());

    assertReadsPrecedeWrite(client, connection -> connection.async().incr("n").join());
    cluster.nodes().getFirst().assumeCommand("EVALSHA_RO");
    assertLoadedScriptRuns(client.redis());
  }

  private static void assertLoadedScriptRuns(Redis redis) {
    String sha1 = redis.execute("SCRIPT", "LOAD", "return 7").asString();

    assertThat(redis.evalshaRo(sha1, List.of("key"), List.of()).asLong()).isEqualTo(7);

    List<String> keys = List.of("key");
    Script script = Script.of("return 8");
    redis.evalRo(script, keys, List.of());
    assertThat(redis.evalshaRo(script.sha1(), keys, List.of()).asLong()).isEqualTo(8);
    assertThat(redis.async().evalshaRo(script.sha1(), keys, List.of()).join().asLong())
        .isEqualTo(8);
  }
}
