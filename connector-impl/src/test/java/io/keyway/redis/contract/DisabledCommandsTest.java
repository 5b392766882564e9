package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.contract.Failures.catchFailure;
import static io.keyway.redis.fixtures.RedisServer.argumentsToDisable;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.Toolkit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real servers without the commands that hosted services often disable. */
class DisabledCommandsTest extends ContractTestBase {
  private final LogCapture log = closeAfter(new LogCapture());

  private static void assertEverythingWorks(RedisClient client) {
    for (long round = 1; round <= 3; round++) {
      try (RedisConnection connection = client.lease()) {
        var count = connection.watch(List.of("n"), 1, transaction -> transaction.incr("n"));
        assertThat(count.get()).isEqualTo(round);
        connection.rpush("list", "x");
        assertThat(connection.execute("BLPOP", "list", "1").asList()).hasSize(2);
        connection.execute("WATCH", "n"); // It would abort the next borrower's transaction.
        client.redis().set("n", "" + round);
      }
    }

    CompletableFuture<String> received = new CompletableFuture<>();
    try (var _ = client.subscribe("news", message -> received.complete(message.value()))) {
      client.redis().publish("news", "hello");
      assertThat(received).succeedsWithin(LONG).isEqualTo("hello");
    }

    Toolkit toolkit = client.toolkit();
    try (var _ = toolkit.lock("lock").acquire(LONG)) {
      assertThat(toolkit.tokenBucket("bucket", 1, LONG).tryAcquire("ann").allowed()).isTrue();
    }
    var cache = toolkit.cache("cache", Codec.STRING, LONG);
    assertThat(cache.get("key", key -> "loaded")).isEqualTo("loaded");
    assertThat(cache.get("key", key -> "again")).isEqualTo("loaded");
  }

  @ParameterizedTest
  @CsvSource({
    "RESET, resp3, 1, 0, 0",
    "CLIENT, resp3, 0, 1, 0",
    "HELLO, resp2, 0, 0, 0",
    "RESET CLIENT HELLO INFO COMMAND CONFIG, resp2, 1, 1, 1"
  })
  void otherFeaturesWorkAndEachDisabledCommandIsLoggedOnce(
      String commands, String protocol, int resetLines, int clientLines, int policyLines) {
    RedisServer restricted =
        closeAfter(
            RedisServer.builder()
                .arguments(argumentsToDisable(commands))
                .arguments("--requirepass", "hunter2")
                .start());

    assertEverythingWorks(
        createClientFor(
            restricted.url(), "protocol=" + protocol, "password=hunter2", "clientName=shop"));

    assertThat(log.findContaining("refuses RESET, so a lease that may have state is closed"))
        .hasSize(resetLines);
    assertThat(log.findContaining("refuses CLIENT SETNAME")).hasSize(clientLines);
    assertThat(log.findContaining("does not report its maxmemory-policy")).hasSize(policyLines);
    assertThat(log.findContaining("WARNING")).hasSize(resetLines + clientLines + policyLines);
  }

  @Test
  void commandsDeniedByAclAreTreatedAsDisabled() {
    server.call(
        "ACL", "SETUSER", "ann", "on", ">pw", "~*", "&*", "+@all", "-reset", "-client", "-hello");

    assertEverythingWorks(client("username=ann", "password=pw", "clientName=shop"));

    assertThat(log.findContaining("refuses CLIENT SETNAME"))
        .singleElement()
        .asString()
        .contains("NOPERM");
    assertThat(log.findContaining("refuses RESET"))
        .hasSizeLessThan(2); // From Redis 7 on, no ACL can.
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3"})
  void withoutClientTheNearCacheReadsFromTheServer(String protocol) {
    RedisServer restricted = closeAfter(RedisServer.start(argumentsToDisable("CLIENT")));
    NearCache cache = createClientFor(restricted.url(), protocol).toolkit().nearCache();

    assertThat(cache.get("key")).isNull();
    waitUntilAsserted(
        () -> assertThat(log.findContaining("cannot use CLIENT TRACKING")).hasSize(1));
    restricted.call("SET", "key", "new");

    assertThat(cache.get("key")).isEqualTo("new");
    assertThat(log.findContaining("WARNING")).hasSize(1);
  }

  @Test
  void withoutResetAndHelloTheNearCacheStillTracks() {
    RedisServer restricted = closeAfter(RedisServer.start(argumentsToDisable("RESET HELLO")));
    NearCache cache = createClientFor(restricted.url(), "protocol=resp2").toolkit().nearCache();

    for (String value : List.of("old", "new")) {
      restricted.call("SET", "key", value);
      awaitHit(cache, value);
    }
  }

  @Test
  void resetIsTriedOnceAndLaterReturnsAreNoFailures() {
    RedisServer restricted = closeAfter(RedisServer.start(argumentsToDisable("RESET")));
    RedisClient client = createClientFor(restricted.url(), "maxLeases=1", "sharing=false");

    List<Long> sockets =
        Stream.generate(() -> client.redis().execute("CLIENT", "ID").asLong()).limit(5).toList();

    assertThat(sockets).doesNotHaveDuplicates();
    assertThat(restricted.info("errorstats")).containsEntry("errorstat_ERR", "count=1");
    assertThat(client.diagnostics().returnFailures()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "GET k, true",
    "BLPOP k 0.01, true",
    "WATCH k;MULTI;INCR n;EXEC, true",
    "WATCH k;SET k 1;MULTI;EXEC, true",
    "WATCH k;MULTI;GET;EXEC, true",
    "WATCH k;UNWATCH, true",
    "WATCH k;MULTI;DISCARD, true",
    "WATCH k, false",
    "MULTI, false",
    "WATCH k;EXEC, false",
    "WATCH k;DISCARD, false",
    "WATCH k;MULTI;UNWATCH, false",
    "MULTI;SELECT 1;EXEC, false",
    "SELECT 1, false",
    "CLIENT SETNAME a, false",
    "MODULE.COMMAND, false"
  })
  void withoutResetOnlyALeaseThatProvablyHasNoStateIsReused(String commands, boolean reused) {
    RedisServer restricted = closeAfter(RedisServer.start(argumentsToDisable("RESET")));
    RedisClient client = createClientFor(restricted.url(), "maxLeases=1");
    client.lease().close(); // Its return finds that the server refuses RESET.

    long discardCount;
    try (RedisConnection connection = client.lease()) {
      discardCount = client.diagnostics().discards();
      for (String command : commands.split(";", -1)) {
        connection.execute(command.split(" ", -1));
      }
    }

    try (RedisConnection next = client.lease()) {
      assertThat(client.diagnostics().discards() - discardCount).isEqualTo(reused ? 0 : 1);
      next.set("k", "changed");
      Transaction transaction = next.multi();
      var value = transaction.get("k");
      transaction.exec();
      assertThat(value.get()).isEqualTo("changed");
      assertThat(restricted.call("GET", "k")).isEqualTo("changed");
    }
  }

  @Test
  void withoutHelloTheErrorNamesResp2AndShowsNoPartOfALongToken() {
    String token = "t0ken".repeat(100);
    RedisServer restricted =
        closeAfter(
            RedisServer.builder()
                .arguments(argumentsToDisable("HELLO"))
                .arguments("--requirepass", token)
                .start());
    RedisClient client = createClientFor(restricted.url(), "password=" + token);

    for (int i = 0; i < 3; i++) {
      assertThat(catchFailure(() -> client.redis().get("key")))
          .hasMessageContaining("protocol=resp2")
          .hasMessageNotContaining("t0ken");
    }
    waitUntilAsserted(() -> assertThat(log.findContaining("protocol=resp2")).hasSize(1));
    assertThat(log.findContaining("t0ken")).isEmpty();
  }

  @Test
  @Tag("crashes")
  void sentinelWorksWithDisabledCommands() {
    SentinelGroup group =
        closeAfter(
            SentinelGroup.builder().arguments(argumentsToDisable("RESET CLIENT HELLO")).start());

    assertEverythingWorks(createClientFor(group.url(), "protocol=resp2", "clientName=shop"));

    assertThat(log.findContaining("refuses RESET")).hasSize(1);
    assertThat(log.findContaining("WARNING")).hasSize(2);
  }

  @Test
  @Tag("crashes")
  void aClusterWorksWithDisabledCommandsAndLogsOnceForAllNodes() {
    RedisCluster cluster =
        closeAfter(
            RedisCluster.builder()
                .withoutReplicas()
                .arguments(argumentsToDisable("RESET CLIENT HELLO"))
                .start());

    assertEverythingWorks(createClientFor(cluster.url(), "protocol=resp2", "clientName=shop"));

    assertThat(log.findContaining("refuses RESET")).hasSize(1);
    assertThat(log.findContaining("WARNING")).hasSize(2);
  }
}
