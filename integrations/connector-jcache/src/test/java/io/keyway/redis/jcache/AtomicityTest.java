package io.keyway.redis.jcache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Operations of two nodes on the same entries. */
class AtomicityTest {
  @RegisterExtension static final RedisExtension REDIS = new RedisExtension();

  private List<Cache<String, Integer>> createOnTwoNodes(
      MutableConfiguration<String, Integer> configuration) {
    return List.of(
        REDIS.openNode().createCache("shared", configuration),
        REDIS.openNode().createCache("shared", configuration));
  }

  private static <T> List<T> runInParallel(int count, Function<Integer, T> task) throws Exception {
    return Incrementer.runAll(
        IntStream.range(0, count).<Callable<T>>mapToObj(index -> () -> task.apply(index)).toList());
  }

  private static MutableConfiguration<String, Integer> configureLoader(
      Function<String, Integer> source) {
    var loader =
        new CacheLoader<String, Integer>() {
          @Override
          public Integer load(String key) {
            return source.apply(key);
          }

          @Override
          public Map<String, Integer> loadAll(Iterable<? extends String> keys) {
            return StreamSupport.stream(keys.spliterator(), false)
                .collect(toMap(key -> key, source));
          }
        };
    return new MutableConfiguration<String, Integer>()
        .setReadThrough(true)
        .setCacheLoaderFactory(() -> loader);
  }

  private static Process startIncrementer() throws Exception {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.matches(".*(jakarta|weld|connector-cdi|cdi\\.main).*"))
            .collect(joining(File.pathSeparator));
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Dredis.url=" + REDIS.server.url() + "?commandTimeout=30s&connectTimeout=30s",
            "-cp",
            classPath,
            Incrementer.class.getName())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  @Test
  @Tag("crashes")
  void aThousandParallelIncrementsFromTwoJvmsWithoutJakartaClassesAllCount() throws Exception {
    Cache<String, Integer> cache = Incrementer.createCache(REDIS.openNode());
    Process other = startIncrementer();
    try {
      assertThat(other.inputReader(UTF_8).readLine()).isEqualTo("ready");
      other.getOutputStream().close();
      Incrementer.incrementInParallel(cache);

      assertThat(other.waitFor(1, MINUTES)).isTrue();
      assertThat(other.exitValue()).isZero();
      assertThat(cache.get("counter")).isEqualTo(1000);
    } finally {
      other.destroyForcibly();
    }
  }

  @Test
  void conditionalOperationsHaveOneWinner() throws Exception {
    var caches = createOnTwoNodes(new MutableConfiguration<>());

    assertThat(runInParallel(40, i -> caches.get(i % 2).putIfAbsent("key", 0)))
        .containsOnlyOnce(true);
    assertThat(runInParallel(40, i -> caches.get(i % 2).replace("key", 0, 1)))
        .containsOnlyOnce(true);
    assertThat(runInParallel(40, i -> caches.get(i % 2).remove("key", 1))).containsOnlyOnce(true);
  }

  @Test
  void aPutWaitsForARunningProcessor() throws Exception {
    var caches = createOnTwoNodes(new MutableConfiguration<>());
    List<CompletableFuture<Integer>> puts = new ArrayList<>();
    caches.getLast().put("key", 0);

    caches
        .getFirst()
        .invoke(
            "key",
            (entry, _) -> {
              long lockCount = REDIS.server.countCommandCalls("time");
              puts.add(CompletableFuture.supplyAsync(() -> caches.getLast().getAndPut("key", 2)));
              await().until(() -> REDIS.server.countCommandCalls("time") > lockCount + 3);
              entry.setValue(1);
              return null;
            });

    assertThat(puts).singleElement().extracting(CompletableFuture::join).isEqualTo(1);
    assertThat(caches.getFirst().get("key")).isEqualTo(2);
  }

  @Test
  @Tag("crashes")
  void aProcessorKeepsItsLockPastTheLease() {
    var caches = createOnTwoNodes(new MutableConfiguration<>());
    List<CompletableFuture<Integer>> reads = new ArrayList<>();
    String redisKey = "keyway:cache:{jcache/default/shared:\"key\"}";

    caches
        .getFirst()
        .invoke(
            "key",
            (entry, _) -> {
              Supplier<Long> readDue =
                  () -> Long.valueOf((String) REDIS.server.call("HGET", redisKey, "due"));
              long firstDueMillis = readDue.get();
              reads.add(
                  CompletableFuture.supplyAsync(
                      () -> caches.getLast().invoke("key", (other, _) -> other.getValue())));
              await()
                  .atMost(1, MINUTES)
                  .until(readDue::get, dueMillis -> dueMillis > firstDueMillis + 5500);
              entry.setValue(1);
              return null;
            });

    assertThat(reads).singleElement().extracting(CompletableFuture::join).isEqualTo(1);
  }

  @Test
  void aProcessorRunsAgainAfterAClear() {
    var caches = createOnTwoNodes(new MutableConfiguration<>());
    caches.getFirst().put("key", 10);

    caches
        .getFirst()
        .invoke(
            "key",
            (entry, _) -> {
              if (entry.exists()) {
                caches.getLast().clear();
              }
              entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
              return null;
            });

    assertThat(caches.getLast().get("key")).isEqualTo(1);
  }

  @Test
  void concurrentMissesLoadOnce() throws Exception {
    var loadCount = new AtomicInteger();
    var caches = createOnTwoNodes(configureLoader(_ -> loadCount.incrementAndGet()));

    assertThat(runInParallel(40, i -> caches.get(i % 2).get("key"))).containsOnly(1);
  }

  @Test
  void aRemovalDuringALoadPreventsItsStore() {
    Cache<String, Integer> other =
        REDIS.openNode().createCache("shared", new MutableConfiguration<>());
    var configuration = configureLoader(key -> other.remove(key) ? 0 : 1);

    assertThat(REDIS.openNode().createCache("shared", configuration).get("key")).isEqualTo(1);
    assertThat(other.containsKey("key")).isFalse();
  }

  @Test
  void concurrentWriteThroughLeavesTheCacheEqualToTheBackingStore() throws Exception {
    Map<String, Integer> rows = new ConcurrentHashMap<>();
    var writer =
        new CacheWriter<String, Integer>() {
          @Override
          public void write(Cache.Entry<? extends String, ? extends Integer> entry) {
            rows.put(entry.getKey(), entry.getValue());
          }

          @Override
          public void writeAll(Collection<Cache.Entry<? extends String, ? extends Integer>> all) {
            all.forEach(this::write);
          }

          @Override
          public void delete(Object key) {
            rows.remove(key);
          }

          @Override
          public void deleteAll(Collection<?> keys) {
            keys.forEach(this::delete);
          }
        };
    var caches =
        createOnTwoNodes(
            new MutableConfiguration<String, Integer>()
                .setWriteThrough(true)
                .setCacheWriterFactory(() -> writer));

    runInParallel(
        30,
        i -> {
          caches.get(i % 2).putAll(Map.of("a", i, "b", i, "c" + i % 3, i));
          return caches.get(i % 2).getAndPut("b", -i);
        });

    assertThat(caches.getFirst().getAll(rows.keySet())).hasSize(5).isEqualTo(rows);
  }
}
