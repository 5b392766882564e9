package io.keyway.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.Transaction;
import io.keyway.redis.commands.ScanOptions;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.HashSlots;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slots that move while they are in use. */
class MigrationTest {
  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofSeconds(60)).start();

  @AutoClose final RedisClient client = RedisClient.create(cluster.url());
  @AutoClose final RedisConnection connection = client.getConnection();
  final Redis redis = client.redis();

  final int slot = cluster.slotOf("{t}");
  final RedisServer source = cluster.findSlotOwner(slot);
  final RedisServer target = findOtherPrimary(source);
  boolean moving;

  private static RedisServer findOtherPrimary(RedisServer node) {
    return cluster.primaries().stream().filter(each -> each != node).findFirst().orElseThrow();
  }

  @BeforeEach
  void loadSlotMap() {
    redis.execute("FLUSHALL");
    cluster.nodes().forEach(node -> node.call("CONFIG", "RESETSTAT"));
  }

  @AfterEach
  void finishMove() {
    if (moving) {
      cluster.moveKeys(slot, target);
      cluster.finishMove(slot, target);
      moving = false;
    }
  }

  /** Leaves {t}here on the source and {t}there on the target, each holding 0. */
  private void beginMove() {
    redis.execute("MSET", "{t}here", "0", "{t}there", "0");
    cluster.beginMove(slot, target);
    cluster.moveKeys(slot, target, "{t}there");
    moving = true;
  }

  @Test
  void movedIsFollowedAndUpdatesTheSlotMap() {
    cluster.moveSlot(slot, target);

    for (int n = 1; n <= 5; n++) {
      assertThat(redis.incr("{t}n")).isEqualTo(n);
    }
    assertThat(source.info("errorstats")).containsEntry("errorstat_MOVED", "count=1");
  }

  @Test
  void askIsFollowedInEveryFormWithoutUpdatingTheSlotMap() {
    beginMove();

    assertThat(redis.incr("{t}there")).isOne();
    assertThat(redis.async().incr("{t}there").join()).isEqualTo(2);
    Pipeline pipeline = connection.pipeline();
    List<Pending<Long>> results =
        List.of(pipeline.incr("{t}there"), pipeline.incr("{t}here"), pipeline.incr("{t}there"));
    pipeline.sync();
    assertThat(results.stream().map(Pending::get)).containsExactly(3L, 1L, 4L);
    for (long expected : List.of(5L, 6L)) { // The first goes step by step, the second as one.
      Transaction transaction = connection.multi();
      Pending<Long> queued = transaction.incr("{t}there");
      transaction.exec();
      assertThat(queued.get()).isEqualTo(expected);
    }
    assertThat(connection.watch(List.of("{t}there"), 1, block -> block.incr("{t}there")).get())
        .isEqualTo(7);
    assertThat(
            redis
                .eval(Script.of("return redis.call('INCR', KEYS[1])"), List.of("{t}there"))
                .asLong())
        .isEqualTo(8);
    assertThat(
            redis.execute("EVAL", "return redis.call('INCR', KEYS[1])", "1", "{t}there").asLong())
        .isEqualTo(9);
    assertThat(target.info("errorstats")).doesNotContainKey("errorstat_MOVED");
  }

  @Test
  void tryAgainIsRetriedUntilTheKeysAreTogether() {
    beginMove();

    CompletableFuture<List<String>> both = redis.async().mget("{t}here", "{t}there");
    await()
        .until(() ->
            cluster.nodes().stream()
                .anyMatch(n -> n.info("errorstats").containsKey("errorstat_TRYAGAIN")));
    finishMove();

    assertThat(both.join()).containsExactly("0", "0");
  }

  @Test
  void retriesEndAtTheDeadlineAsNotRun() {
    beginMove();
    Redis shortTimeout = redis.withTimeout(Duration.ofMillis(300));

    // Retried, since the deadline may expire while an attempt is in flight.
    await()
        .untilAsserted(() ->
            assertThatThrownBy(() -> shortTimeout.execute("MSET", "{t}here", "1", "{t}there", "1"))
                .hasMessageContaining("TRYAGAIN")
                .hasFieldOrPropertyWithValue("reason", Reason.TIMEOUT)
                .hasFieldOrPropertyWithValue("mayHaveRun", false));
  }

  @Test
  void aRedirectedCommandIsNotRetriedOnceALaterOneOnItsKeysHasRun() {
    beginMove();
    Pipeline pipeline = connection.pipeline();
    Pending<Reply> first = pipeline.execute("MSET", "{t}here", "1", "{t}there", "1");
    pipeline.set("{t}here", "2");
    Pending<Long> unrelated = pipeline.incr("{t}new");

    assertThatThrownBy(pipeline::sync).hasFieldOrPropertyWithValue("mayHaveRun", true);

    assertThatThrownBy(first::get)
        .hasFieldOrPropertyWithValue("reason", Reason.REDIRECTED)
        .hasFieldOrPropertyWithValue("mayHaveRun", false);
    assertThat(unrelated.get()).isOne();
    assertThat(List.of(redis.get("{t}here"), redis.get("{t}there"))).containsExactly("2", "0");
  }

  @Test
  void aLaterAsynchronousCallWaitsForARedirectedOne() {
    beginMove();
    var first = connection.executeAsync("MSET", "{t}here", "1", "{t}there", "1");
    var second = connection.async().set("{t}here", "2");
    finishMove();

    CompletableFuture.allOf(first, second).join();

    assertThat(redis.mget("{t}here", "{t}there")).containsExactly("2", "1");
  }

  @Test
  void aRedirectBehindExecabortIsFollowed() {
    connection.multi().exec();
    cluster.moveSlot(slot, target);
    Transaction transaction = connection.multi();
    transaction.incr("{t}n");
    Pending<Long> count = transaction.incr("{t}n");

    transaction.exec();

    assertThat(count.get()).isEqualTo(2);
  }

  @Test
  void aWatchWhoseSlotHasMovedIsAConflict() {
    AtomicInteger attempts = new AtomicInteger();

    connection.watch(
        List.of("{t}n"),
        2,
        block -> {
          String seen = connection.get("{t}n");
          if (attempts.incrementAndGet() == 1) {
            cluster.moveSlot(slot, target);
            target.call("SET", "{t}n", "changed where nobody watched");
          }
          return block.set("{t}copy", String.valueOf(seen));
        });

    assertThat(redis.get("{t}copy")).isEqualTo("changed where nobody watched");
  }

  @Test
  void aWatchedKeyThatIsCreatedOnTheImportingNodeIsAConflict() {
    redis.set("{t}here", "0");
    connection.execute("WATCH", "{t}lock");
    cluster.beginMove(slot, target);
    moving = true;
    redis.set("{t}lock", "taken");
    Transaction transaction = connection.multi();
    transaction.incr("{t}here");

    assertThatThrownBy(transaction::exec).hasFieldOrPropertyWithValue("reason", Reason.CONFLICT);
    assertThat(redis.get("{t}here")).isEqualTo("0");
  }

  @Test
  void aWatchOnTheImportingNodeDoesNotTakeKeysThereThatHaveNotMoved() {
    beginMove();

    assertThatThrownBy(
            () -> connection.watch(List.of("{t}there"), 1, block -> block.incr("{t}here")))
        .hasFieldOrPropertyWithValue("reason", Reason.CONFLICT);
    assertThat(target.call("CLUSTER", "COUNTKEYSINSLOT", "" + slot)).isEqualTo(1L);
  }

  @Test
  void aScanFindsEveryKeyThatStaysWhereItIsWhileSlotsMove() {
    List<String> keys = IntStream.range(0, 300).mapToObj(i -> "k" + i).toList();
    keys.forEach(redis::incr);
    RedisServer first = cluster.findSlotOwner(0);
    RedisServer last = cluster.findSlotOwner(HashSlots.COUNT - 1);
    List<String> found = new ArrayList<>();

    for (String key : redis.scan(ScanOptions.ALL.count(10))) {
      found.add(key);
      if (found.size() == 150) {
        cluster.moveSlot(0, last);
        redis.get(""); // It is in slot 0, so the client gets MOVED.
      }
    }
    cluster.moveSlot(0, first);

    assertThat(found).containsAll(keys);
  }

  @ParameterizedTest
  @ValueSource(strings = {"return {err = ARGV[1]}", "error({err = ARGV[1]})"})
  void aScriptThatWritesAndThenMimicsARedirectRunsOnce(String ending) {
    String source = "redis.call('INCR', KEYS[1]) " + ending;
    String moved = "MOVED " + slot + " 127.0.0.1:" + this.source.port();

    for (String fakeRedirect : List.of(moved, "TRYAGAIN later")) {
      assertThat(redis.execute("EVAL", source, "1", "{t}n", fakeRedirect).isError()).isTrue();
      assertThatThrownBy(() -> redis.eval(Script.of(source), List.of("{t}n"), fakeRedirect))
          .hasFieldOrPropertyWithValue("reason", Reason.SERVER_ERROR);
    }
    assertThat(redis.get("{t}n")).isEqualTo("4");
  }

  @Test
  void movingAThousandSlotsUnderLoadLosesNoWriteAndShowsNoError() {
    int first = 2000;
    List<String> keys =
        IntStream.range(0, 40_000)
            .mapToObj(i -> "list:" + i)
            .filter(
                key -> HashSlots.of(key.getBytes(StandardCharsets.UTF_8)) / 1000 == first / 1000)
            .toList();
    RedisServer destination = findOtherPrimary(cluster.findSlotOwner(first));

    try (WriteLoad load = new WriteLoad(client, keys)) {
      for (int each = first; each < first + 1000; each++) {
        cluster.moveSlot(each, destination);
      }
      load.stop();

      assertThat(load.failures()).isEmpty();
      load.assertNoDuplicateOrMisreportedWrites();
      assertThat(load.countLostWrites()).isZero();
      System.out.println("Moved 1,000 slots under " + load.countAcknowledged() + " writes");
    }
  }
}
