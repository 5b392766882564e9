package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static io.keyway.redis.toolkit.internal.Caching.NO_LOAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Redis;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.TypedCache;
import io.keyway.redis.toolkit.internal.Caching.SlowLoad;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cache's puts, bulk calls, clears and typed keys, in each topology. */
class CacheBulkTest {
  private static Map<String, String> failLoad(Set<String> keys) {
    throw new AssertionError("the loader ran for " + keys);
  }

  private static Cache<String> createCache(Toolkit toolkit) {
    return toolkit.cache("names", Codec.STRING, LONG_LIVED);
  }

  private static Map<String, String> loadUpperCase(Set<String> keys) {
    return keys.stream()
        .collect(Collectors.toMap(key -> key, key -> key.toUpperCase(java.util.Locale.ROOT)));
  }

  @InEach
  void aPutIsSeenByOthersAndARunningLoadDoesNotOverwriteIt(Deployment deployment) {
    Cache<String> cache = createCache(deployment.toolkit());
    Cache<String> other = createCache(deployment.otherToolkit());
    assertThat(cache.getIfPresent("a")).isNull();
    assertThat(deployment.executeOnKey("EXISTS", "cache:{names:a}").asLong()).isZero();
    SlowLoad load = SlowLoad.start(other, "a");

    cache.put("a", "new");
    load.finish("old");

    assertThat(other.getIfPresent("a")).isEqualTo("new");
    assertThat(deployment.executeOnKey("TTL", "cache:{names:a}").asLong()).isBetween(3000L, 3600L);
    cache.put("a", null);
    assertThat(other.get("a", NO_LOAD)).isNull();
    assertThat(deployment.executeOnKey("TTL", "cache:{names:a}").asLong()).isBetween(1L, 60L);
  }

  @InEach
  void getAllLoadsAllMissesInOneCallAndCachesAbsence(Deployment deployment) {
    for (CacheOptions options :
        List.of(LONG_LIVED, LONG_LIVED.staleFor(Duration.ofHours(1)).near())) {
      Cache<String> cache =
          deployment.toolkit().cache("names" + options.isNear(), Codec.STRING, options);
      cache.put("b", "cached");
      List<Set<String>> loaderCalls = new ArrayList<>();

      Map<String, String> values =
          cache.getAll(
              List.of("c", "b", "none", "a", "c"),
              keys -> {
                loaderCalls.add(Set.copyOf(keys));
                return Map.of("a", "A", "c", "C", "unrequested", "U");
              });

      assertThat(values).containsExactly(entry("c", "C"), entry("b", "cached"), entry("a", "A"));
      assertThat(loaderCalls).containsExactly(Set.of("a", "c", "none"));
      assertThat(cache.counts()).isEqualTo(new Cache.Counts(1, 3, 1, 0, 0));
      assertThat(cache.getAll(List.of("c", "b", "none", "a"), CacheBulkTest::failLoad))
          .isEqualTo(values);
      assertThat(cache.getAll(List.of(), CacheBulkTest::failLoad)).isEmpty();
    }
  }

  @InEach
  void getAllWaitsForAnothersLoadAndDoesNotOverwriteAnEviction(Deployment deployment) {
    Cache<String> cache = createCache(deployment.toolkit());
    Cache<String> other = createCache(deployment.otherToolkit());
    SlowLoad load = SlowLoad.start(other, "a");

    Map<String, String> values =
        cache.getAll(
            List.of("a", "b", "c"),
            keys -> {
              other.evict("b");
              load.loaded().complete("theirs");
              return loadUpperCase(keys);
            });

    assertThat(values).isEqualTo(Map.of("a", "theirs", "b", "B", "c", "C"));
    assertThat(other.getIfPresent("b")).isNull();
    assertThat(other.getIfPresent("c")).isEqualTo("C");
  }

  @InEach
  void overlappingBulkCallsLoadEachKeyOnce(Deployment deployment) {
    List<Cache<String>> caches =
        List.of(createCache(deployment.toolkit()), createCache(deployment.otherToolkit()));
    List<String> loadedKeys = new CopyOnWriteArrayList<>();

    var results =
        ConcurrentCallers.runAll(
            8,
            caller -> {
              List<String> keys =
                  new ArrayList<>(IntStream.range(0, 20).mapToObj(i -> "k" + i).toList());
              Collections.rotate(keys, 3 * caller);
              return caches
                  .get(caller % 2)
                  .getAll(
                      keys,
                      misses -> {
                        loadedKeys.addAll(misses);
                        return loadUpperCase(misses);
                      });
            });

    assertThat(results).allMatch(values -> values.size() == 20);
    assertThat(loadedKeys).hasSize(20).doesNotHaveDuplicates();
  }

  @InEach
  void aFailedBulkLoadReleasesItsClaims(Deployment deployment) {
    Cache<String> cache = createCache(deployment.toolkit());

    assertThatThrownBy(() -> cache.getAll(List.of("a", "b"), CacheBulkTest::failLoad))
        .isInstanceOf(AssertionError.class);

    assertThat(
            createCache(deployment.otherToolkit())
                .getAll(List.of("a", "b"), CacheBulkTest::loadUpperCase))
        .hasSize(2);
  }

  @InEach
  void evictAllAndClearRemoveOnlyTheirEntriesAndRunningLoadsStoreNothing(Deployment deployment) {
    Cache<String> cache = deployment.toolkit().cache("n*", Codec.STRING, LONG_LIVED);
    Cache<String> neighbor = deployment.toolkit().cache("n*:k", Codec.STRING, LONG_LIVED);
    List<String> keys = IntStream.range(0, 1500).mapToObj(i -> "k" + i).toList();
    cache.getAll(keys, CacheBulkTest::loadUpperCase);
    neighbor.put("1", "kept");
    createCache(deployment.toolkit()).put("1", "kept");

    cache.evictAll(List.of("k1", "k2"));
    assertThat(cache.getAll(List.of("k1", "k2", "k3"), _ -> Map.of())).containsOnlyKeys("k3");
    SlowLoad load = SlowLoad.start(cache, "slow");
    deployment.otherToolkit().cache("n*", Codec.STRING, LONG_LIVED).clear();
    load.finish("old");

    assertThat(deployment.executeOnKey("EXISTS", "cache:{n*:k3}").asLong()).isZero();
    assertThat(cache.getIfPresent("slow")).isNull();
    assertThat(cache.getAll(keys, _ -> Map.of())).isEmpty();
    assertThat(neighbor.getIfPresent("1")).isEqualTo("kept");
    assertThat(createCache(deployment.toolkit()).getIfPresent("1")).isEqualTo("kept");
  }

  @InEach
  void nothingIsLoadedIntoTheCacheDuringTheHoldOffOfAClear(Deployment deployment) {
    Cache<String> cache =
        deployment.toolkit().cache("names", Codec.STRING, LONG_LIVED.holdOff(Duration.ofHours(1)));
    cache.clear();

    cache.get("a", key -> "from a lagging replica");

    assertThat(cache.getIfPresent("a")).isNull();
  }

  @InEach
  void typedKeysShareTheEntriesOfTheirText(Deployment deployment) {
    Cache<String> cache = createCache(deployment.toolkit());
    TypedCache<Long, String> byId = cache.withKeys(Long.class);

    assertThat(byId.getAll(List.of(17L), ids -> Map.of(17L, "Ada"))).isEqualTo(Map.of(17L, "Ada"));
    cache.withKeys(DayOfWeek.class).put(DayOfWeek.MONDAY, "first");

    assertThat(cache.getIfPresent("17")).isEqualTo("Ada");
    assertThat(cache.getIfPresent("MONDAY")).isEqualTo("first");
    assertThatThrownBy(() -> cache.withKeys(Object.class)).hasMessageContaining("java.lang.Object");
  }

  @InEach
  void writeThroughCachesOnlyWhatTheWriterAcceptedWithoutAnOverlap(Deployment deployment) {
    Cache<String> cache = createCache(deployment.toolkit());
    Map<String, String> database = new HashMap<>();

    cache.writeThrough(database::putAll).put("a", "first");
    assertThat(database).isEqualTo(Map.of("a", "first"));
    assertThat(cache.getIfPresent("a")).isEqualTo("first");

    TypedCache<String, String> failing =
        cache.writeThrough(_ -> {
          throw new IllegalStateException("no database");
        });
    assertThatThrownBy(() -> failing.put("a", "second")).hasMessage("no database");
    assertThat(cache.getIfPresent("a")).isNull();

    cache
        .writeThrough(entries -> {
          database.putAll(entries);
          cache.writeThrough(database::putAll).put("a", "later");
        })
        .put("a", "earlier");
    assertThat(cache.get("a", database::get)).isEqualTo("later");
  }

  @InEach
  void aValueThatCannotBeEncodedEvictsThePreviousOne(Deployment deployment) {
    createCache(deployment.toolkit()).put("a", "old");
    Cache<String> broken =
        deployment.toolkit().cache("names", Codec.<String>of(_ -> null, _ -> ""), LONG_LIVED);

    assertThatThrownBy(() -> broken.put("a", "new")).hasMessageContaining("could not encode");

    assertThat(createCache(deployment.toolkit()).getIfPresent("a")).isNull();
  }

  @InEach
  void theEngineReadsScansAndScriptsTheSameEntries(Deployment deployment) {
    CacheEngine engine =
        ExtensionContext.of(deployment.client()).openCache(deployment.namespace(), LONG_LIVED);
    Script store =
        Script.of("storeValue(KEYS[1], ARGV[1], NO_TTL) return 1").withPrelude(CacheEngine.PRELUDE);
    List<String> keys = List.of("", "%7B{}$1", "\ud800", "ü😀:");

    engine.executeAll(
        keys,
        keys.stream()
            .map(key ->
                Command.named("EVAL")
                    .script(store)
                    .arg(1)
                    .key(engine.toRedisKey(key))
                    .arg("v")
                    .returningNothing())
            .toList());

    assertThat(engine.asCache(Codec.STRING).getAll(keys, CacheBulkTest::failLoad))
        .containsOnlyKeys(keys);
    assertThat(engine.readAll(List.of("", "none"))).containsExactly(new byte[] {'v'}, null);
    List<String> scannedKeys = new ArrayList<>();
    engine.scanKeys().forEach(scannedKeys::addAll);
    assertThat(scannedKeys).hasSameElementsAs(keys);
    engine.clear();
    assertThat(engine.read("")).isNull();
    assertThat(engine.scanKeys()).isEmpty();
  }

  @InEach
  void entriesOfEarlierReleasesAreReadAndTheirEvictionsReachPuts(Deployment deployment) {
    Cache<String> cache = createCache(deployment.toolkit());
    Redis redis = deployment.client().redis();
    String key = deployment.namespace() + ":cache:{names:a}";

    redis.hset(key, Map.of("value", "format 1"));
    assertThat(cache.get("a", NO_LOAD)).isEqualTo("format 1");
    redis.hset(key, Map.of("value", "format 2", "evicted", "1700000000000000"));
    assertThat(cache.getAll(List.of("a"), CacheBulkTest::failLoad)).containsValue("format 2");

    redis.hset(key, Map.of("token", "a load of format 1", "due", "9999999999999"));
    cache.put("a", "new");
    assertThat(redis.hgetall(key))
        .containsOnlyKeys("value", "evicted")
        .containsEntry("value", "new");

    // Format 1 evicts with DEL.
    cache.writeThrough(_ -> redis.del(key)).put("a", "evicted while it was written");
    assertThat(cache.getIfPresent("a")).isNull();
  }
}
