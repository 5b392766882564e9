package io.keyway.redis.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.HashSlots;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster whose slots stay where they are, with TLS and a login. */
class RoutingTest {
  private static final List<String> KEYS = IntStream.range(0, 3000).mapToObj(i -> "k" + i).toList();

  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder().tls().acl().nodeTimeout(Duration.ofSeconds(60)).start();

  @AutoClose final RedisClient client = RedisClient.create(cluster.url());
  @AutoClose final RedisConnection connection = client.getConnection();
  final Redis redis = client.redis();

  @BeforeEach
  void flushCluster() {
    cluster.primaries().forEach(node -> node.call("FLUSHALL"));
    cluster.nodes().forEach(node -> node.call("CONFIG", "RESETSTAT"));
  }

  private void storeKeys() {
    try (Pipeline pipeline = connection.pipeline()) {
      KEYS.forEach(key -> pipeline.set(key, "value of " + key));
    }
  }

  private static long countCalls(List<RedisServer> nodes, String command) {
    return nodes.stream().mapToLong(node -> node.countCommandCalls(command)).sum();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void timeoutOnOneNodeDoesNotSayNotSentIfAnotherRan(boolean async) {
    String blockedKey = KEYS.getFirst();
    RedisServer blockedNode = cluster.findSlotOwner(cluster.slotOf(blockedKey));
    String otherKey =
        KEYS.stream()
            .filter(key -> !cluster.findSlotOwner(cluster.slotOf(key)).equals(blockedNode))
            .findFirst()
            .orElseThrow();
    try (RedisClient limited = RedisClient.create(cluster.url() + "&maxLeases=1");
        RedisConnection holder = limited.lease();
        RedisConnection caller = limited.lease()) {
      holder.get(blockedKey);
      caller.set(otherKey, "value");
      RedisConnection shortTimeout = caller.withTimeout(Duration.ofMillis(500));
      String[] delete = {"DEL", blockedKey, otherKey};

      Throwable thrown =
          async
              ? catchThrowable(() -> shortTimeout.executeAsync(delete).join()).getCause()
              : catchThrowable(() -> shortTimeout.execute(delete));

      assertThat(caller.get(otherKey)).isNull();
      assertThat(thrown)
          .hasFieldOrPropertyWithValue("reason", RedisException.Reason.TIMEOUT)
          .hasMessageContaining("partly sent")
          .hasMessageNotContaining("not sent");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "a",
        "123456789",
        "é☃",
        "{a}b",
        "b{a}{c}",
        "{}a",
        "a{}{b}",
        "{{a}}",
        "}a{",
        "{a"
      })
  void slotsMatchTheServer(String key) {
    assertThat(HashSlots.of(key.getBytes(UTF_8))).isEqualTo(cluster.slotOf(key));
  }

  @Test
  void aPipelineGoesToAllNodesUnredirectedAndReturnsInOrder() {
    storeKeys();
    Pipeline pipeline = connection.pipeline();
    List<Pending<String>> values = KEYS.stream().map(pipeline::get).toList();
    pipeline.sync();

    assertThat(values.stream().map(Pending::get))
        .containsExactlyElementsOf(KEYS.stream().map(key -> "value of " + key).toList());
    assertThat(cluster.primaries())
        .allSatisfy(node -> assertThat(node.countCommandCalls("get")).isPositive())
        .allSatisfy(node -> assertThat(node.info("errorstats")).isEmpty());
  }

  @Test
  void splittableCommandsAreSplitBySlot() {
    storeKeys();
    List<String> requestedKeys = new ArrayList<>(KEYS);
    requestedKeys.addAll(List.of("missing", "k7"));

    assertThat(redis.mget(requestedKeys))
        .hasSize(3002)
        .startsWith("value of k0", "value of k1")
        .endsWith("value of k2999", null, "value of k7");
    assertThat(redis.execute("EXISTS", "k1", "k2", "k1", "missing").asLong()).isEqualTo(3);
    assertThat(redis.execute("TOUCH", "k1", "k2", "missing").asLong()).isEqualTo(2);
    assertThat(redis.async().unlink("k1", "k2").join()).isEqualTo(2);
    assertThat(redis.del(requestedKeys)).isEqualTo(2998);
  }

  @Test
  void crossSlotAtomicOperationsAreRefusedBeforeSending() {
    Transaction transaction = connection.multi();
    transaction.set("a", "1");
    transaction.set("b", "2");
    List<Runnable> acrossSlots =
        List.of(
            () -> redis.execute("MSET", "a", "1", "b", "2"),
            () -> connection.pipeline().execute("RENAME", "a", "b"),
            () -> redis.eval(Script.of("return 1"), List.of("a", "b")),
            () -> connection.watch(List.of("a"), 1, block -> block.incr("b")),
            transaction::exec);

    assertThat(acrossSlots)
        .allSatisfy(call ->
            assertThatThrownBy(call::run)
                .hasMessageContaining("hash tag")
                .hasFieldOrPropertyWithValue("reason", Reason.REFUSED)
                .hasFieldOrPropertyWithValue("mayHaveRun", false));
    assertThat(redis.dbsize()).isZero();
    assertThat(redis.execute("MSET", "{t}a", "1", "{t}b", "2").isError()).isFalse();
  }

  @Test
  void aRefusedTransactionLeavesNoWatchBehind() {
    assertThatThrownBy(() -> connection.watch(List.of("a"), 1, block -> block.incr("b")))
        .hasMessageContaining("hash tag");

    assertThat(connection.watch(List.of("b"), 1, block -> block.incr("b")).get()).isOne();
  }

  @Test
  void commandsAboutAllKeysCoverAllPrimaries() {
    storeKeys();

    assertThat(redis.dbsize()).isEqualTo(3000);
    assertThat(redis.execute("KEYS", "k*").asList()).hasSize(3000);
    assertThat(redis.scan()).containsExactlyInAnyOrderElementsOf(KEYS);
    assertThat(redis.execute("RANDOMKEY").asString()).isIn(KEYS);
    redis.execute("FLUSHALL");
    assertThat(cluster.primaries())
        .allSatisfy(node -> assertThat(node.call("DBSIZE")).isEqualTo(0L));
  }

  @Test
  void aBroadcastKeepsItsOrderInAPipeline() {
    Pipeline pipeline = connection.pipeline();
    KEYS.subList(0, 20).forEach(pipeline::incr);
    Pending<Long> before = pipeline.dbsize();
    pipeline.execute("FLUSHALL");
    pipeline.incr("a");
    Pending<Long> after = pipeline.dbsize();
    pipeline.syncAsync().join();

    assertThat(List.of(before.get(), after.get())).containsExactly(20L, 1L);
  }

  @Test
  void aLoadedScriptIsOnEveryPrimary() {
    String sha = redis.execute("SCRIPT", "LOAD", "return KEYS[1]").asString();

    assertThat(KEYS.subList(0, 20))
        .allSatisfy(
            key -> assertThat(redis.execute("EVALSHA", sha, "1", key).asString()).isEqualTo(key));
    cluster.primaries().get(2).call("SCRIPT", "FLUSH");
    assertThat(redis.execute("SCRIPT", "EXISTS", sha).asList()).containsExactly(Reply.of(0));
  }

  @Test
  void anUnknownCommandIsRoutedByTheServersKeySpecs() {
    for (String key : KEYS.subList(0, 12)) {
      redis.execute("PFADD", key, "x");
      // PFDEBUG is not in the command table, and its key is its second argument.
      assertThat(redis.execute("PFDEBUG", "ENCODING", key).asString()).isEqualTo("sparse");
    }

    assertThat(cluster.primaries())
        .allSatisfy(node -> assertThat(node.info("errorstats")).isEmpty());
    assertThat(redis.execute("NO.SUCH", "k").errorMessage()).contains("unknown command");
  }

  @Test
  void transactionsAndWatchesBindToTheirSlotsNode() {
    for (String key : KEYS.subList(0, 12)) {
      String other = "{" + key + "}:copy";
      redis.set("elsewhere", key);
      connection.watch(
          List.of(key),
          1,
          block -> {
            block.incr(key);
            return block.set(other, connection.get("elsewhere"));
          });

      assertThat(redis.mget(key, other)).containsExactly("1", key);
    }
    assertThatThrownBy(() -> connection.watch(List.of("a"), 2, _ -> redis.incr("a")))
        .hasFieldOrPropertyWithValue("reason", Reason.CONFLICT);

    connection.close();
    await().until(() -> client.diagnostics().resets() == 3);
  }

  @Test
  void aScriptBetweenWatchAndExecLeavesTheWatchInForce() {
    assertThatThrownBy(() ->
            connection.watch(
                List.of("a"),
                1,
                block -> {
                  connection.execute("EVAL", "return 1", "1", "a");
                  redis.set("a", "changed");
                  return block.set("a", "lost update");
                }))
        .hasFieldOrPropertyWithValue("reason", Reason.CONFLICT);
  }

  @Test
  void aWatchWhoseSocketIsLostDoesNotBindLaterTransactions() {
    RedisServer owner = cluster.findSlotOwner(cluster.slotOf("a"));
    connection.execute("WATCH", "a");
    owner.call("CLIENT", "KILL", "USER", "app");
    assertThatThrownBy(() -> connection.execute("UNWATCH"))
        .hasFieldOrPropertyWithValue("reason", Reason.CONNECTION_LOST);

    assertThat(connection.watch(List.of("b"), 1, block -> block.incr("b")).get()).isOne();
  }

  @Test
  void aScriptAboveMaxPendingBytesIsRefusedByName() {
    try (RedisClient small = RedisClient.create(cluster.url() + "&maxPendingBytes=4KiB")) {
      assertThatThrownBy(() -> small.redis().execute("EVAL", "return 1", "0", "x".repeat(5000)))
          .hasMessageContaining("maxPendingBytes")
          .hasFieldOrPropertyWithValue("reason", Reason.LIMIT_EXCEEDED);
    }
  }

  @Test
  void cancelledCallsBehindABlockedOneAreNotRetained() {
    CompletableFuture<Reply> blocked = connection.executeAsync("BLPOP", "{t}list", "0");
    var cancelled = cancel(connection.async().incr("{t}n"));

    await()
        .until(() -> {
          System.gc();
          return cancelled.get() == null;
        });
    assertThat(blocked).isNotDone();
  }

  private static WeakReference<?> cancel(CompletableFuture<?> call) {
    call.cancel(false);
    return new WeakReference<>(call);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MULTI", "SELECT", "AUTH", "READONLY", "ASKING"})
  void perSocketStateCommandsAreRefused(String command) {
    assertThatThrownBy(() -> connection.execute(command)).hasMessageContaining("one per node");
  }

  @Test
  void waitCoversEveryNodeWrittenToOrIsRefused() {
    try (RedisConnection leased = client.lease()) {
      KEYS.subList(0, 12).forEach(leased::incr);

      assertThat(leased.execute("WAIT", "1", "20000").asLong()).isOne();
      assertThat(countCalls(cluster.primaries(), "wait")).isEqualTo(3);
    }
    connection.incr("a");
    assertThatThrownBy(() -> connection.execute("WAIT", "1", "1")).hasMessageContaining("lease()");
  }

  @Test
  void oneConnectionsAsynchronousCallsOnAKeyKeepTheirOrder() {
    List<CompletableFuture<Long>> counts = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      counts.add(connection.async().incr("k" + i % 3));
    }
    assertThat(connection.incr("k0")).isEqualTo(101);
    connection.close();

    for (int i = 0; i < 300; i++) {
      assertThat(counts.get(i).join()).isEqualTo(i / 3 + 1);
    }
  }

  @Test
  void aCancelledQueuedCallIsNeverSent() {
    CompletableFuture<Reply> first = connection.executeAsync("BLPOP", "{t}list", "0");
    CompletableFuture<Long> cancelled = connection.async().incr("{t}n");
    CompletableFuture<Long> last = connection.async().incrby("{t}n", 10);

    cancelled.cancel(false);
    redis.lpush("{t}list", "x");

    assertThat(last.join()).isEqualTo(10);
    assertThat(first).isCompleted();
  }

  @Test
  void readsGoToReplicasOnlyIfAskedAndNeverFromALease() {
    storeKeys();
    List<RedisServer> replicas = cluster.primaries().stream().map(cluster::findReplica).toList();
    await()
        .until(() -> replicas.stream().mapToLong(node -> (Long) node.call("DBSIZE")).sum() == 3000);
    List<String> keys = KEYS.subList(0, 30);
    keys.forEach(redis::get);
    assertThat(countCalls(replicas, "get")).isZero();

    try (RedisClient reader = RedisClient.create(cluster.url() + "&readFrom=replica");
        RedisConnection leased = reader.lease()) {
      // A replica is listed only once the node that is asked has seen its first write.
      await()
          .atMost(Duration.ofSeconds(90))
          .until(() -> {
            keys.forEach(key -> assertThat(reader.redis().get(key)).isEqualTo("value of " + key));
            return countCalls(replicas, "get") > 0;
          });
      long onReplicas = countCalls(replicas, "get");
      keys.forEach(leased::get);

      assertThat(countCalls(replicas, "get")).isEqualTo(onReplicas);
      assertThat(reader.redis().incr("n")).isOne();

      keys.forEach(key -> assertThat(reader.redis().hscan("{" + key + "}hash")).isEmpty());
      assertThat(countCalls(replicas, "hscan")).as("a cursor is tied to its server").isZero();
      try (RedisConnection writer = reader.getConnection()) {
        writer.incr("n");
        keys.forEach(writer::get);
      }
      assertThat(countCalls(replicas, "get")).as("after a write").isEqualTo(onReplicas);
    }
  }

  @Test
  void closingLeavesNoSocketOnAnyNode() {
    storeKeys();
    CompletableFuture<Reply> blocked = connection.executeAsync("BLPOP", "{t}list", "0");
    CompletableFuture<Long> queued = connection.async().incr("{t}n");

    client.closeAndWait();

    assertThat(List.of(blocked, queued))
        .allSatisfy(call -> assertThat(call).isCompletedExceptionally());
    await()
        .until(() ->
            cluster.nodes().stream()
                .flatMap(node -> node.clients().stream())
                .noneMatch(each -> each.get("flags").equals("N") || each.get("flags").equals("b")));
  }
}
