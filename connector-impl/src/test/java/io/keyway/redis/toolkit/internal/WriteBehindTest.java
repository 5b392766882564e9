package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static io.keyway.redis.toolkit.internal.Caching.NO_LOAD;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheWriter;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.WriteBehindCache;
import io.keyway.redis.toolkit.WriteBehindOptions;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts that reach the database later. */
class WriteBehindTest {
  private static final WriteBehindOptions OPTIONS =
      WriteBehindOptions.DEFAULT
          .retryDelay(Duration.ofMillis(10))
          .claimAfter(Duration.ofSeconds(1));

  private static final String STREAM_KEY = "keyway:stream:{keyway}:cache.keyway.names.writes";

  private static final class PausingWriter {
    final CompletableFuture<Void> paused = new CompletableFuture<>();
    final CompletableFuture<Void> resumed = new CompletableFuture<>();

    void pause() {
      paused.complete(null);
      resumed.join();
    }
  }

  /** Puts {@link #ENTRIES} while its writer hangs, and then waits to be killed. */
  static final class HangingWriterJvm {
    static final Map<String, String> ENTRIES =
        IntStream.range(0, 25).boxed().collect(toMap(i -> "key" + i, i -> "value" + i));

    public static void main(String[] arguments) throws InterruptedException {
      try (RedisClient client = RedisClient.create(arguments[0])) {
        var writer = new PausingWriter();
        var cache =
            createCache(client.toolkit().namespace(arguments[1]))
                .writeBehind(_ -> writer.pause(), OPTIONS);
        cache.put("key0", "replaced");
        writer.paused.join();
        ENTRIES.forEach(cache::put);
        client.redis().execute("RPUSH", arguments[1] + ":ready", "1");
        Thread.sleep(Duration.ofMinutes(3));
      }
    }
  }

  private final Map<String, String> database = new ConcurrentHashMap<>();

  private static Cache<String> createCache(Toolkit toolkit) {
    return toolkit.cache("names", Codec.STRING, LONG_LIVED);
  }

  private static void awaitEmptyBacklog(WriteBehindCache<?, ?> cache) {
    waitUntilAsserted(() -> assertThat(cache.countPendingWrites()).isZero());
  }

  @InEach
  void theWriterGetsBatchesOfTheLatestValuesAndMissesSeeThemMeanwhile(Deployment deployment) {
    List<Map<Long, String>> batches = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> unblocked = new CompletableFuture<>();
    CacheWriter<Long, String> writer =
        batch -> {
          batches.add(batch);
          unblocked.join();
        };
    try (var cache =
        createCache(deployment.toolkit())
            .withKeys(Long.class)
            .writeBehind(writer, OPTIONS.batchSize(2))) {
      cache.put(1L, "being written");
      waitUntilAsserted(() -> assertThat(batches).hasSize(1));
      cache.put(2L, "replaced");
      cache.put(2L, "b");
      cache.put(3L, "c");
      cache.put(1L, "a");
      assertThat(cache.getIfPresent(2L)).isEqualTo("b");
      cache.clear();

      assertThat(cache.getAll(List.of(1L, 4L), _ -> Map.of(1L, "old row", 4L, "row")))
          .isEqualTo(Map.of(1L, "a", 4L, "row"));
      unblocked.complete(null);
      awaitEmptyBacklog(cache);
      assertThat(batches)
          .containsExactly(Map.of(1L, "being written"), Map.of(2L, "b", 3L, "c"), Map.of(1L, "a"));
    } finally {
      unblocked.complete(null);
    }
  }

  @InEach
  void aFailingKeyIsRetriedHoldsUpNoOtherAndCountsAgainstTheBacklog(Deployment deployment) {
    AtomicInteger failureCount = new AtomicInteger();
    CacheWriter<String, String> writer =
        batch -> {
          if (batch.containsValue("invalid")) {
            failureCount.incrementAndGet();
            throw new RejectedMessageException("a constraint");
          }
          database.putAll(batch);
        };
    try (var cache = createCache(deployment.toolkit()).writeBehind(writer, OPTIONS.maxBacklog(2))) {
      cache.put("{a}", "invalid");
      cache.put("b", "valid");
      waitUntilAsserted(() -> {
        assertThat(failureCount).hasValueGreaterThan(3);
        assertThat(cache.countPendingWrites()).isOne();
      });
      assertThat(database).isEqualTo(Map.of("b", "valid"));
      cache.put("c", "invalid");

      RedisException refusal =
          catchThrowableOfType(RedisException.class, () -> cache.put("d", "refused"));
      assertThat(refusal.reason()).isEqualTo(Reason.LIMIT_EXCEEDED);
      assertThat(cache.getIfPresent("d")).isNull();

      cache.put("{a}", "valid");
      cache.put("c", "valid");
      awaitEmptyBacklog(cache);
      assertThat(database).isEqualTo(Map.of("{a}", "valid", "b", "valid", "c", "valid"));
    }
  }

  @InEach
  void concurrentPutsOnTwoClientsLeaveTheCacheAndTheDatabaseEqual(Deployment deployment) {
    try (var first = createCache(deployment.toolkit()).writeBehind(database::putAll);
        var second = createCache(deployment.otherToolkit()).writeBehind(database::putAll)) {
      ConcurrentCallers.runAll(
          4,
          caller -> {
            for (int i = 0; i < 40; i++) {
              (caller % 2 == 0 ? first : second).put("shared" + i % 5, caller + "." + i);
              first.put("own" + caller, "v" + i);
            }
            return caller;
          });
      awaitEmptyBacklog(first);

      assertThat(database).hasSize(9).containsEntry("own0", "v39").containsEntry("own3", "v39");
      assertThat(second.getAll(database.keySet(), _ -> database)).isEqualTo(database);
    }
  }

  @Test
  void anotherClientWritesTheBatchOfOneThatDiedAndEvictsAnOutdatedEntry() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> testEnded = new CompletableFuture<>();
    try (RedisServer server = RedisServer.start();
        RedisClient survivor = RedisClient.create(server.url())) {
      server.call("ACL", "SETUSER", "dying", "on", ">pw", "~*", "+@all");
      try (RedisClient dying = RedisClient.create("redis://dying:pw@" + server.address())) {
        createCache(dying.toolkit())
            .writeBehind(
                _ -> {
                  started.complete(null);
                  testEnded.join();
                },
                OPTIONS)
            .put("a", "new");
        started.join();
        server.call("ACL", "DELUSER", "dying"); // Closes its sockets, and refuses new ones.
        server.call("HSET", "keyway:cache:{names:a}", "value", "old");

        try (var cache = createCache(survivor.toolkit()).writeBehind(database::putAll, OPTIONS)) {
          awaitEmptyBacklog(cache);

          assertThat(cache.get("a", database::get)).isEqualTo("new");
          assertThat(database).isEqualTo(Map.of("a", "new"));
        }
      } finally {
        testEnded.complete(null);
      }
    }
  }

  /** The stalled writer returns while the other node's writer runs, or after that has returned. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLatestValueIsWrittenAgainAfterAStalledWriterOverwroteIt(boolean writersOverlap) {
    var stalledWriter = new PausingWriter();
    var otherWriter = new PausingWriter();
    try (RedisServer server = RedisServer.start();
        RedisClient other = RedisClient.create(server.url())) {
      server.call("ACL", "SETUSER", "stalled", "on", ">pw", "~*", "+@all");
      try (RedisClient stalled = RedisClient.create("redis://stalled:pw@" + server.address())) {
        var stalledCache =
            createCache(stalled.toolkit())
                .writeBehind(
                    batch -> {
                      stalledWriter.pause();
                      database.putAll(batch);
                    },
                    OPTIONS);
        stalledCache.put("a", "old");
        stalledWriter.paused.join();
        server.call("ACL", "SETUSER", "stalled", "-@all"); // It can no longer renew its message.

        try (var cache =
            createCache(other.toolkit())
                .writeBehind(
                    batch -> {
                      database.putAll(batch);
                      if (batch.containsValue("new")) {
                        otherWriter.pause();
                      }
                    },
                    OPTIONS)) {
          cache.put("a", "new");
          otherWriter.paused.join();
          if (!writersOverlap) {
            otherWriter.resumed.complete(null);
            awaitEmptyBacklog(cache);
          }

          stalledWriter.resumed.complete(null);
          stalledCache.close(); // Waits for its writer, whose result Redis refuses.
          assertThat(database).isEqualTo(Map.of("a", "old"));
          server.call("ACL", "SETUSER", "stalled", "+@all");
          if (writersOverlap) {
            // The stalled node's result has arrived once it has changed the running write's token.
            waitUntilAsserted(() ->
                assertThat(server.call("HVALS", STREAM_KEY + ":writers"))
                    .isEqualTo(List.of("outdated")));
            otherWriter.resumed.complete(null);
          }

          waitUntilAsserted(() -> assertThat(database).isEqualTo(Map.of("a", "new")));
          awaitEmptyBacklog(cache);
          assertThat(cache.get("a", database::get)).isEqualTo("new");
          assertThat(server.call("EXISTS", STREAM_KEY + ":writers")).isEqualTo(0L);
          assertThat((Long) server.call("TTL", STREAM_KEY + ":written")).isPositive();
        } finally {
          stalledWriter.resumed.complete(null);
          otherWriter.resumed.complete(null);
        }
      }
    }
  }

  @InEach
  @Tag("crashes")
  void aKilledJvmLosesNoWrite(Deployment deployment) throws Exception {
    try (OtherJvm killed = new OtherJvm()) {
      killed.start(HangingWriterJvm.class, deployment, "");
      String signalKey = deployment.namespace() + ":ready";
      assertThat(deployment.client().redis().execute("BLPOP", signalKey, "120").isNull()).isFalse();
    }

    try (var cache = createCache(deployment.toolkit()).writeBehind(database::putAll, OPTIONS)) {
      awaitEmptyBacklog(cache);

      assertThat(database).isEqualTo(HangingWriterJvm.ENTRIES);
    }
  }

  @Test
  void aWriterThatThrowsAnErrorHoldsUpNoOtherKey() {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      var stopped = createCache(client.toolkit()).writeBehind(_ -> {});
      stopped.close();
      stopped.put("a", "invalid");
      stopped.put("b", "valid");
      CacheWriter<String, String> writer =
          batch -> {
            if (batch.containsValue("invalid")) {
              throw new NoClassDefFoundError("Validator");
            }
            database.putAll(batch);
          };
      try (var cache = createCache(client.toolkit()).writeBehind(writer, OPTIONS)) {
        waitUntilAsserted(() -> {
          assertThat(cache.countPendingWrites()).isOne();
          assertThat(cache.counts().failures()).isGreaterThan(2);
        });
        assertThat(database).isEqualTo(Map.of("b", "valid"));
      }
      assertThat(server.call("EXISTS", STREAM_KEY + ":written")).isEqualTo(0L);
    }
  }

  @Test
  void pendingWritesAreWrittenWhileTheServerIsFull() {
    var writer = new PausingWriter();
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url());
        var cache =
            createCache(client.toolkit())
                .writeBehind(
                    batch -> {
                      writer.pause();
                      database.putAll(batch);
                    },
                    OPTIONS)) {
      cache.put("a", "first batch");
      writer.paused.join();
      cache.put("b", "second batch");
      server.call("CONFIG", "SET", "maxmemory", "1");

      writer.resumed.complete(null);

      awaitEmptyBacklog(cache);
      assertThat(database).containsOnlyKeys("a", "b");
    } finally {
      writer.resumed.complete(null);
    }
  }

  @Test
  void aServerThatMayEvictPendingWritesIsRefusedAndADeletedStreamIsReplaced() {
    try (RedisServer server =
            RedisServer.start("--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru");
        RedisClient client = RedisClient.create(server.url())) {
      var stopped = createCache(client.toolkit()).writeBehind(_ -> {});
      stopped.close();
      assertThatThrownBy(() -> stopped.put("a", "refused")).hasMessageContaining("allkeys-lru");
      server.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");

      stopped.put("a", "first");
      assertThat(server.call("DEL", STREAM_KEY)).isEqualTo(1L);
      stopped.put("b", "second");

      try (var cache = createCache(client.toolkit()).writeBehind(database::putAll)) {
        awaitEmptyBacklog(cache);
        assertThat(cache.get("a", NO_LOAD)).isEqualTo("first");
      }
      assertThat(database).isEqualTo(Map.of("a", "first", "b", "second"));
    }
  }
}
