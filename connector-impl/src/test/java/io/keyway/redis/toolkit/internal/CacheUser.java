package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.toolkit.Cache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One JVM's side of {@link CacheInTwoJvmsTest}. A counter in Redis simulates a database row. */
final class CacheUser {
  static final int WRITERS = 2;
  static final int WRITES = 75;
  private static final int READERS = 4;
  private static final int CALLERS = 100;

  private final Redis redis;
  private final String prefix;
  private final String scenario;
  private final boolean near;
  private final Cache<String> cache;

  CacheUser(RedisClient client, String namespace, String scenario) {
    this.redis = client.redis();
    this.prefix = namespace + ":";
    this.scenario = scenario;
    this.near = scenario.endsWith("near");
    this.cache =
        client
            .toolkit()
            .namespace(namespace)
            .cache("rows", Codec.STRING, near ? LONG_LIVED.near() : LONG_LIVED);
  }

  public static void main(String[] arguments) {
    try (RedisClient client = RedisClient.create(arguments[0])) {
      new CacheUser(client, arguments[1], arguments[2]).runScenario();
    }
  }

  void runScenario() {
    awaitBarrier("started");
    if (scenario.equals("miss")) {
      missConcurrently();
    } else {
      changeWhileOthersRead();
    }
    redis.incrby(prefix + "hits", cache.counts().hits());
    redis.incrby(prefix + "misses", cache.counts().misses());
    redis.incrby(prefix + "loads", cache.counts().loads());
  }

  private void awaitBarrier(String barrierName) {
    redis.incr(prefix + barrierName);
    waitUntilAsserted(() -> assertThat(redis.get(prefix + barrierName)).isEqualTo("2"));
  }

  /** No load ends before every caller of both JVMs is loading or waiting for a load. */
  private void missConcurrently() {
    List<Thread> callers = new CopyOnWriteArrayList<>();
    CompletableFuture<String> loaded = new CompletableFuture<>();
    var results =
        ConcurrentCallers.runInBackground(() ->
            ConcurrentCallers.runAll(
                CALLERS,
                number -> {
                  callers.add(Thread.currentThread());
                  return cache.get("hot", key -> loaded.join());
                }));
    try {
      waitUntilAsserted(() -> assertThat(callers).hasSize(CALLERS));
      List<Thread> notYetMissed = new ArrayList<>(callers);
      waitUntilAsserted(() -> {
        notYetMissed.removeIf(CacheUser::hasMissed);
        assertThat(notYetMissed).isEmpty();
      });
      awaitBarrier("missed");
    } finally {
      loaded.complete("Ada");
    }
    assertThat(results.join()).containsOnly("Ada");
  }

  private static boolean hasMissed(Thread caller) {
    return Arrays.stream(caller.getStackTrace())
        .anyMatch(frame -> List.of("awaitFill", "loadAndFill").contains(frame.getMethodName()));
  }

  private void changeWhileOthersRead() {
    AtomicInteger writing = new AtomicInteger(WRITERS);
    ConcurrentCallers.runAll(
        WRITERS + READERS,
        number -> {
          if (number < WRITERS) {
            write(writing);
          }
          while (writing.get() > 0) {
            // A near cache receives the other JVM's invalidation asynchronously.
            long evicted = near ? 0 : readCounter("evicted");
            assertThat(read()).isGreaterThanOrEqualTo(evicted);
          }
          return number;
        });
    awaitBarrier("written");
    waitUntilAsserted(() -> assertThat(read()).isEqualTo(readCounter("row")));
  }

  private void write(AtomicInteger writing) {
    try {
      for (int i = 0; i < WRITES; i++) {
        long version = redis.incr(prefix + "row");
        cache.evict("row");
        redis.set(prefix + "evicted", "" + version);
        assertThat(read()).isGreaterThanOrEqualTo(version);
      }
    } finally {
      writing.decrementAndGet();
    }
  }

  /**
   * The loader sends PING after its read, so that evictions occur between the read and the fill.
   */
  private long read() {
    return Long.parseLong(
        cache.get(
            "row",
            key -> {
              long version = readCounter("row");
              redis.ping();
              return "" + version;
            }));
  }

  private long readCounter(String name) {
    String stored = redis.get(prefix + name);
    return stored == null ? 0 : Long.parseLong(stored);
  }
}
