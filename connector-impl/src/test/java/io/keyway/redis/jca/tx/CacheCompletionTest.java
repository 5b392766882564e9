package io.keyway.redis.jca.tx;

import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import jakarta.resource.ResourceException;
import jakarta.transaction.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A cache in transactions that end in ways which a real server does not readily produce. */
class CacheCompletionTest {
  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FaultRelay relay = FaultRelay.to(server);
  @AutoClose private final FakeServer app;
  private final Cache<String> cache;

  CacheCompletionTest() throws ResourceException {
    app = new FakeServer(relay.url() + "?maxOnCommitBytes=1KiB&commandTimeout=1m", "none");
    cache = app.factory.toolkit().cache("names", Codec.STRING, Duration.ofHours(1));
  }

  @Test
  void anUnknownOutcomeEvictsButDoesNotFill() {
    cache.get("changed", key -> "old");
    var transaction = app.begin();
    cache.evict("changed");
    cache.get("loaded", key -> "perhaps uncommitted");
    transaction.suspend();

    transaction.entry.complete(Status.STATUS_UNKNOWN);

    assertThat(server.call("KEYS", "*")).isEqualTo(List.of("keyway:cache:{names:changed}"));
    assertThat(server.call("HKEYS", "keyway:cache:{names:changed}")).isEqualTo(List.of("evicted"));
  }

  @Test
  void aTransactionRereadsItsOwnLoadOnlyUntilSomeoneEvictsTheKey() throws Exception {
    var transaction = app.begin();
    cache.get("a", key -> "old");
    assertThat(cache.get("a", key -> "loaded again")).isEqualTo("old");

    server.call("DEL", "keyway:cache:{names:a}");

    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
    transaction.commit();
    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
  }

  @Test
  void anOlderTransactionStoresNothingAfterTheEvictionTimeHasExpiredWithAFill() throws Exception {
    CacheOptions options = CacheOptions.ttl(Duration.ofHours(1)).absentTtl(Duration.ofMillis(50));
    Cache<String> names = app.factory.toolkit().cache("names", Codec.STRING, options);
    var transaction = app.begin();
    names.get("other", key -> "value");
    CompletableFuture.runAsync(
            () -> {
              names.evict("a");
              names.get("a", key -> null);
            })
        .join();
    await().until(() -> server.call("EXISTS", "keyway:cache:{names:a}").equals(0L));

    names.get("a", key -> "deleted row");
    transaction.commit();

    assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isNull();
  }

  @Test
  void anAbsenceThatIsNotCachedKeepsTheEvictionTime() {
    CacheOptions options = CacheOptions.ttl(Duration.ofHours(1)).absentTtl(Duration.ZERO);
    Cache<String> names = app.factory.toolkit().cache("names", Codec.STRING, options);
    names.evict("a");

    names.get("a", key -> null);

    assertThat(server.call("HKEYS", "keyway:cache:{names:a}")).isEqualTo(List.of("evicted"));
    assertThat((Long) server.call("PTTL", "keyway:cache:{names:a}")).isPositive();
  }

  @Test
  void theHoldOffOfAnEvictionAppliesToAReaderWithOtherOptions() {
    CacheOptions options = CacheOptions.ttl(Duration.ofHours(1)).holdOff(Duration.ofHours(1));
    app.factory.toolkit().cache("names", Codec.STRING, options).evict("a");

    cache.get("a", key -> "old row");

    assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isNull();
  }

  @Test
  void anEvictionThatFailsAfterTheCommitIsLoggedAndRetried() throws Exception {
    cache.get("a", key -> "old");
    var transaction = app.begin();
    cache.evict("a");
    relay.disconnectOnReplyTo("evicted");

    try (LogCapture log = new LogCapture()) {
      transaction.commit();
      assertThat(log.findContaining("could not evict")).hasSize(1);
    }

    assertThat(cache.counts().failedEvictions()).isOne();
    await().atMost(Duration.ofMinutes(1)).until(() -> server.countCommandCalls("hdel") == 3);
  }

  @Test
  void aReaderInAnotherJvmDoesNotWaitForAnOpenTransactionWhoseFillStillCounts() throws Exception {
    CacheOptions options = CacheOptions.ttl(Duration.ofHours(1)).loadTimeout(Duration.ofHours(1));
    var transaction = app.begin();
    app.factory.toolkit().cache("names", Codec.STRING, options).get("a", key -> "uncommitted");

    try (FakeServer other = new FakeServer(server.url(), "none")) {
      var otherTransaction = other.begin();
      Cache<String> otherCache = other.factory.toolkit().cache("names", Codec.STRING, options);
      assertThat(otherCache.get("a", key -> "theirs")).isEqualTo("theirs");
      assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isNull();

      transaction.commit();
      otherTransaction.commit();
    }
    assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isEqualTo("uncommitted");
  }

  @Test
  void aboveMaxOnCommitBytesAFillIsDroppedAndAnEvictionRefused() throws Exception {
    String large = "x".repeat(2000);
    var transaction = app.begin();

    assertThat(cache.get("large", key -> large)).isEqualTo(large);
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
    assertThat(assertFails(Reason.LIMIT_EXCEEDED, false, () -> cache.evict(large)))
        .hasMessageContaining("maxOnCommitBytes");

    transaction.commit();
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }
}
