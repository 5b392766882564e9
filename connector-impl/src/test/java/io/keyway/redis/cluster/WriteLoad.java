package io.keyway.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Eight writers that push unique ids onto lists, and record the outcome of each write. */
final class WriteLoad implements AutoCloseable {
  private static final int WRITERS = 8;
  private static final int MAX_WRITES = 1_000_000;

  private final RedisClient client;
  private final List<String> keys;
  private final ScheduledExecutorService writers = Executors.newScheduledThreadPool(WRITERS);
  private final AtomicInteger nextId = new AtomicInteger();
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<String> notRun = ConcurrentHashMap.newKeySet();
  private final Queue<RedisException> failures = new ConcurrentLinkedQueue<>();
  private final Map<String, Long> lastSuccessNanos = new ConcurrentHashMap<>();

  WriteLoad(RedisClient client, List<String> keys) {
    this.client = client;
    this.keys = keys;
    for (int i = 0; i < WRITERS; i++) {
      Random random = new Random(i);
      // Rate-limited, to leave CPU time for the servers.
      var _ = writers.scheduleWithFixedDelay(() -> write(random), 0, 1, TimeUnit.MILLISECONDS);
    }
  }

  private void write(Random random) {
    if (nextId.get() >= MAX_WRITES) {
      return;
    }
    String id = "" + nextId.incrementAndGet();
    String key = keys.get(random.nextInt(keys.size()));
    try {
      if (random.nextBoolean()) {
        client.redis().lpush(key, id);
      } else {
        client.redis().async().lpush(key, id).join();
      }
      acknowledged.add(id);
      lastSuccessNanos.put(key, System.nanoTime());
    } catch (RedisException | CompletionException thrown) {
      RedisException failure =
          (RedisException) (thrown instanceof RedisException ? thrown : thrown.getCause());
      failures.add(failure);
      if (!failure.mayHaveRun()) {
        notRun.add(id);
      }
    }
  }

  /** Returns whether a write to the key has succeeded after the given clock reading. */
  boolean succeededSince(String key, long sinceNanos) {
    return lastSuccessNanos.getOrDefault(key, sinceNanos) - sinceNanos > 0;
  }

  int countAcknowledged() {
    return acknowledged.size();
  }

  List<RedisException> failures() {
    return List.copyOf(failures);
  }

  void stop() {
    writers.shutdown();
    await().until(writers::isTerminated);
  }

  void assertNoDuplicateOrMisreportedWrites() {
    List<String> stored = readStoredIds();
    assertThat(Set.copyOf(stored).size()).as("distinct ids").isEqualTo(stored.size());
    assertThat(stored.stream().filter(notRun::contains))
        .as("stored, yet reported as not run")
        .isEmpty();
  }

  /** Returns how many acknowledged ids are not stored. */
  long countLostWrites() {
    Set<String> stored = Set.copyOf(readStoredIds());
    return acknowledged.stream().filter(id -> !stored.contains(id)).count();
  }

  private List<String> readStoredIds() {
    List<String> ids = new ArrayList<>();
    keys.forEach(key -> ids.addAll(client.redis().lrange(key, 0, -1)));
    return ids;
  }

  @Override
  public void close() {
    writers.shutdownNow();
  }
}
