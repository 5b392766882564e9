package io.keyway.redis.jca.tx;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.Cache;
import jakarta.resource.ResourceException;
import jakarta.transaction.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Puts, bulk calls and clears in Jakarta transactions. */
class CacheChangesTest {
  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FakeServer app;
  private final Cache<String> cache;

  CacheChangesTest() throws ResourceException {
    app = new FakeServer(server.url() + "?commandTimeout=1m", "none");
    cache = app.factory.toolkit().cache("names", Codec.STRING, Duration.ofHours(1));
  }

  private Object readStoredValue(String key) {
    return server.call("HGET", "keyway:cache:{names:" + key + "}", "value");
  }

  private static void runOutsideTransaction(Runnable task) {
    CompletableFuture.runAsync(task, runnable -> Thread.ofPlatform().start(runnable)).join();
  }

  @Test
  void putsAndBulkLoadsArePublishedOnlyByTheCommit() throws Exception {
    cache.put("a", "old");
    for (int status : List.of(Status.STATUS_ROLLEDBACK, Status.STATUS_COMMITTED)) {
      var transaction = app.begin();
      cache.put("a", "new");
      assertThat(cache.getAll(List.of("a", "b"), _ -> Map.of("b", "loaded")))
          .isEqualTo(Map.of("a", "new", "b", "loaded"));
      assertThat(readStoredValue("a")).isEqualTo("old");
      assertThat(readStoredValue("b")).isNull();
      transaction.suspend();
      transaction.entry.complete(status);
    }

    assertThat(readStoredValue("a")).isEqualTo("new");
    assertThat(readStoredValue("b")).isEqualTo("loaded");
  }

  @Test
  void aPutWithAnUnknownOutcomeEvicts() {
    cache.put("a", "old");
    var transaction = app.begin();
    cache.put("a", "perhaps uncommitted");
    transaction.suspend();

    transaction.entry.complete(Status.STATUS_UNKNOWN);

    assertThat(readStoredValue("a")).isNull();
  }

  @Test
  void overlappingPutsEvictSinceEitherMayBeTheLaterInTheDatabase() throws Exception {
    var first = app.begin();
    cache.put("a", "first");
    var second = app.begin();
    cache.put("a", "second");

    second.commit();
    first.resume().commit();

    assertThat(readStoredValue("a")).isNull();
  }

  @Test
  void aTransactionThatBeganBeforeAnEvictionOrAClearStoresNothing() throws Exception {
    for (Runnable change :
        List.<Runnable>of(() -> cache.evictAll(List.of("a", "b")), cache::clear)) {
      server.call("FLUSHALL");
      var transaction = app.begin();
      cache.getIfPresent("other");
      // Far above the 20 ms by which a read's time can be off.
      server.call("BLPOP", "none", "0.05");
      runOutsideTransaction(change);

      cache.get("a", key -> "from the old snapshot");
      cache.put("b", "from the old snapshot");
      transaction.commit();

      assertThat(readStoredValue("a")).isNull();
      assertThat(readStoredValue("b")).isNull();
    }
  }

  @Test
  void aClearIsDeferredAndItsTransactionBypassesTheCache() throws Exception {
    cache.put("a", "old");
    var transaction = app.begin();
    cache.put("b", "before the clear");
    cache.clear();

    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
    assertThat(cache.getIfPresent("b")).isNull();
    assertThat(readStoredValue("a")).isEqualTo("old");
    transaction.commit();

    assertThat(readStoredValue("a")).isNull();
    assertThat(readStoredValue("b")).isNull();
  }

  @Test
  void aWriteBehindPutIsPendingOnlyOnceItsTransactionCommits() throws Exception {
    Map<String, String> database = new ConcurrentHashMap<>();
    try (var behind = cache.writeBehind(database::putAll)) {
      var rolledBack = app.begin();
      behind.put("a", "rolled back");
      rolledBack.suspend();
      rolledBack.entry.complete(Status.STATUS_ROLLEDBACK);
      var transaction = app.begin();
      behind.put("b", "committed");
      assertThat(behind.get("b", database::get)).isEqualTo("committed");
      assertThat(behind.countPendingWrites()).isZero();

      transaction.commit();

      waitUntilAsserted(() -> assertThat(database).isEqualTo(Map.of("b", "committed")));
    }
  }

  @Test
  void aTransactionThatBeganBeforeAPendingWriteWasWrittenStoresNothing() throws Exception {
    var stopped = cache.writeBehind(_ -> {});
    stopped.close();
    stopped.put("a", "new");
    server.call("DEL", "keyway:cache:{names:a}");
    var transaction = app.begin();
    cache.getIfPresent("other");
    // Far above the 20 ms by which a read's time can be off.
    server.call("BLPOP", "none", "0.05");
    runOutsideTransaction(() -> {
      try (var behind = cache.writeBehind(_ -> {})) {
        waitUntilAsserted(() -> assertThat(behind.countPendingWrites()).isZero());
      }
    });

    stopped.get("a", _ -> "from the old snapshot");
    transaction.commit();

    assertThat(readStoredValue("a")).isNull();
  }

  @Test
  void anEvictionAfterAPutReplacesIt() throws Exception {
    var transaction = app.begin();
    cache.put("a", "new");
    cache.evict("a");

    assertThat(cache.getIfPresent("a")).isNull();
    transaction.commit();
    assertThat(readStoredValue("a")).isNull();
  }
}
