package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static io.keyway.redis.toolkit.internal.Caching.NO_LOAD;
import static io.keyway.redis.toolkit.internal.Caching.readUntilCached;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.internal.Caching.SlowLoad;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import io.keyway.redis.toolkit.internal.Topologies.InEachAndBothProtocols;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Cache-aside while Redis is healthy. */
class CacheTest {
  private static final String ENTRY = "cache:{names:a}";

  private static Cache<String> createCache(Deployment deployment, CacheOptions options) {
    return deployment.toolkit().cache("names", Codec.STRING, options);
  }

  private static Cache<String> createOtherClientCache(Deployment deployment, CacheOptions options) {
    return deployment.otherToolkit().cache("names", Codec.STRING, options);
  }

  @InEachAndBothProtocols
  void aValueIsLoadedOnceOnTheCallersThreadUntilItIsEvicted(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED);
    String thread = Thread.currentThread().getName();

    assertThat(cache.get("a", key -> key + Thread.currentThread().getName()))
        .isEqualTo("a" + thread);
    assertThat(cache.get("a", NO_LOAD)).isEqualTo("a" + thread);
    assertThat(createOtherClientCache(deployment, LONG_LIVED).get("a", NO_LOAD))
        .isEqualTo("a" + thread);
    createOtherClientCache(deployment, LONG_LIVED).evict("a");

    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
    assertThat(createCache(deployment, LONG_LIVED).counts())
        .isEqualTo(new Cache.Counts(1, 2, 2, 0, 0));
  }

  @InEachAndBothProtocols
  void absenceIsCachedBrieflyAndIsNotAnEmptyValue(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED);
    cache.get("a", key -> null);
    cache.get("empty", key -> "");

    assertThat(cache.get("a", NO_LOAD)).isNull();
    assertThat(cache.get("empty", NO_LOAD)).isEmpty();
    assertThat(deployment.executeOnKey("PTTL", ENTRY).asLong()).isBetween(1L, 60_000L);
  }

  @InEach
  void aHitIsReadFromThePrimaryWhateverReadFromSays(Deployment deployment) {
    assumeTrue(deployment.topology().equals("sentinel"), "only Sentinel has a replica here");
    try (RedisClient client = RedisClient.create(deployment.url() + "&readFrom=replica")) {
      Cache<String> cache =
          client
              .toolkit()
              .namespace(deployment.namespace())
              .cache("names", Codec.STRING, LONG_LIVED);
      cache.put("a", "Ada");
      String key = deployment.namespace() + ":" + ENTRY;
      // Until the client knows the replica, every read goes to the primary.
      waitUntilAsserted(() -> {
        long before = countPrimaryReads(deployment);
        client.redis().execute("HMGET", key, "value");
        assertThat(countPrimaryReads(deployment)).isEqualTo(before);
      });
      long before = countPrimaryReads(deployment);

      assertThat(cache.get("a", NO_LOAD)).isEqualTo("Ada");

      assertThat(countPrimaryReads(deployment)).isGreaterThan(before);
    }
  }

  private static long countPrimaryReads(Deployment deployment) {
    String statistics = deployment.client().redis().execute("INFO", "commandstats").asString();
    return Pattern.compile("cmdstat_hmget:calls=(\\d+)")
        .matcher(statistics)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  @InEach
  void absenceNeedNotBeCached(Deployment deployment) {
    Cache<String> cache =
        createCache(deployment, LONG_LIVED.absentTtl(Duration.ZERO).staleFor(Duration.ofHours(1)));
    cache.get("a", key -> null);

    assertThat(deployment.executeOnKey("EXISTS", ENTRY).asLong()).isZero();
  }

  @InEach
  void theStoredFormatIsAsDocumented(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED.holdOff(Duration.ofHours(1)));
    String key = deployment.namespace() + ":" + ENTRY;
    Redis redis = deployment.client().redis();

    SlowLoad load = SlowLoad.start(cache, "a");
    assertThat(redis.hgetall(key)).containsOnlyKeys("token", "due");
    assertThat(redis.hget(key, "due")).containsOnlyDigits();
    assertThat(deployment.executeOnKey("PTTL", ENTRY).asLong()).isPositive();
    load.finish("Ada");
    assertThat(redis.hgetall(key)).isEqualTo(Map.of("value", "Ada"));
    redis.del(key);
    cache.get("a", same -> null);
    assertThat(redis.hgetall(key)).isEqualTo(Map.of("absent", "1"));
    cache.evict("a");
    assertThat(redis.hgetall(key))
        .containsOnlyKeys("held", "evicted")
        .containsEntry("held", "3600000");
  }

  @InEach
  void keysAndValuesMayBeAnything(Deployment deployment) {
    Cache<byte[]> cache = deployment.toolkit().cache("} :{", Codec.BYTES, LONG_LIVED);
    List<String> keys = List.of("", "{", "}", "%7B", "'); return 1 --", "\r\n\0", "ü😀");
    keys.forEach(each -> cache.get(each, key -> new byte[] {-1, 0, (byte) keys.indexOf(key)}));

    for (String key : keys) {
      assertThat(cache.get(key, same -> null)).containsExactly(-1, 0, keys.indexOf(key));
    }
  }

  @InEach
  void jitterSpreadsLifetimesBelowTheTtl(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED.jitter(0.5));
    var minutes =
        IntStream.range(0, 30)
            .peek(i -> cache.get("k" + i, key -> "v"))
            .mapToLong(
                i -> deployment.executeOnKey("TTL", "cache:{names:k" + i + "}").asLong() / 60)
            .summaryStatistics();

    assertThat(minutes.getMin()).isBetween(28L, 49L);
    assertThat(minutes.getMax()).isBetween(minutes.getMin() + 5, 60L);
  }

  @InEachAndBothProtocols
  void concurrentMissesOnTwoClientsCauseOneLoad(Deployment deployment) {
    List<Cache<String>> caches =
        List.of(
            createCache(deployment, LONG_LIVED), createOtherClientCache(deployment, LONG_LIVED));
    AtomicInteger arrived = new AtomicInteger();
    Function<String, String> loader =
        key -> {
          waitUntilAsserted(() -> assertThat(arrived).hasValue(40));
          return "Ada";
        };

    List<String> results =
        ConcurrentCallers.runAll(
            40, i -> caches.get(arrived.incrementAndGet() % 2).get("a", loader));

    assertThat(results).containsOnly("Ada");
    assertThat(caches.get(0).counts().loads() + caches.get(1).counts().loads()).isOne();
  }

  @InEachAndBothProtocols
  void aSlowLoadNeitherOverwritesAnEvictionNorServesLaterCallers(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED);
    SlowLoad slow = SlowLoad.start(cache, "a");
    createOtherClientCache(deployment, LONG_LIVED).evict("a");
    SlowLoad later = SlowLoad.start(cache, "a");

    assertThat(slow.finish("old")).isEqualTo("old");
    assertThat(deployment.client().redis().hget(deployment.namespace() + ":" + ENTRY, "value"))
        .isNull();
    assertThat(later.finish("new")).isEqualTo("new");
    assertThat(cache.get("a", NO_LOAD)).isEqualTo("new");
  }

  @InEach
  void aLoaderExceptionReachesOnlyItsCallerAndAWaiterLoadsImmediately(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED);
    SlowLoad failing = SlowLoad.start(cache, "a");
    var waiter = ConcurrentCallers.runInBackground(() -> cache.get("a", key -> "second"));
    failing.loaded().completeExceptionally(new IllegalStateException("no database"));

    assertThatThrownBy(failing.result()::join).hasRootCauseMessage("no database");
    assertThat(waiter.join()).isEqualTo("second");
  }

  @InEach
  void aLoadThatHangsIsTakenOverAndTheFirstToFinishFills(Deployment deployment) {
    CacheOptions shortTimeout = LONG_LIVED.loadTimeout(Duration.ofMillis(50));
    SlowLoad hung = SlowLoad.start(createCache(deployment, shortTimeout), "a");
    SlowLoad local = SlowLoad.start(createCache(deployment, shortTimeout), "a");
    SlowLoad remote = SlowLoad.start(createOtherClientCache(deployment, shortTimeout), "a");

    hung.finish("first");
    local.finish("second");
    remote.finish("third");

    assertThat(createCache(deployment, shortTimeout).get("a", NO_LOAD)).isEqualTo("first");
  }

  @InEach
  void aWaitIsBoundedByTheCallersOwnLoadTimeout(Deployment deployment) {
    SlowLoad hung = SlowLoad.start(createCache(deployment, LONG_LIVED), "a");
    CacheOptions shortTimeout = LONG_LIVED.loadTimeout(Duration.ofMillis(20));

    assertThat(createCache(deployment, shortTimeout).get("a", key -> "own")).isEqualTo("own");
    hung.finish("late");
  }

  @InEach
  void anInterruptEndsAWaitButSkipsNoFillOrEviction(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED);
    SlowLoad slow = SlowLoad.start(cache, "a");
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    var waiter =
        ConcurrentCallers.runInBackground(() -> {
          thread.complete(Thread.currentThread());
          Reason reason =
              catchThrowableOfType(RedisException.class, () -> cache.get("a", NO_LOAD)).reason();
          cache.evict("a");
          return reason + " " + Thread.interrupted();
        });
    waitUntilAsserted(
        () -> assertThat(thread.join().getState()).isEqualTo(Thread.State.TIMED_WAITING));
    thread.join().interrupt();

    assertThat(waiter.join()).isEqualTo("INTERRUPTED true");
    slow.finish("evicted");
    cache.get(
        "a",
        key -> {
          Thread.currentThread().interrupt();
          return "filled";
        });
    assertThat(Thread.interrupted()).isTrue();
    assertThat(cache.get("a", NO_LOAD)).isEqualTo("filled");
  }

  @InEach
  void aLoaderMayReadItsOwnKey(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED);

    assertThat(cache.get("a", key -> cache.get(key, same -> "inner"))).isEqualTo("inner");
  }

  @InEachAndBothProtocols
  void oneCallerRefreshesAStaleValueWhileTheOthersGetIt(Deployment deployment) {
    CacheOptions options = LONG_LIVED.staleFor(Duration.ofHours(1));
    for (Cache<String> cache :
        List.of(createCache(deployment, options), createCache(deployment, options.near()))) {
      cache.evict("a");
      cache.get("a", key -> "old");
      assertThat(cache.get("a", NO_LOAD)).isEqualTo("old");
      deployment.client().redis().execute("EXPIRE", deployment.namespace() + ":" + ENTRY, "3000");

      SlowLoad refresh = SlowLoad.start(cache, "a");
      assertThat(cache.get("a", NO_LOAD)).isEqualTo("old");
      assertThat(createOtherClientCache(deployment, options).get("a", NO_LOAD)).isEqualTo("old");

      assertThat(refresh.finish("new")).isEqualTo("new");
      assertThat(createOtherClientCache(deployment, options).get("a", NO_LOAD)).isEqualTo("new");
    }
  }

  @InEach
  void nothingIsCachedDuringTheHoldOff(Deployment deployment) {
    Cache<String> cache = createCache(deployment, LONG_LIVED.holdOff(Duration.ofHours(1)));
    cache.evict("a");

    assertThat(cache.get("a", key -> "from an old snapshot")).isEqualTo("from an old snapshot");
    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
    assertThat(deployment.executeOnKey("TTL", ENTRY).asLong()).isBetween(3000L, 3600L);
  }

  @InEach
  void aValueThatCannotBeDecodedIsCountedAndReplaced(Deployment deployment) {
    createCache(deployment, LONG_LIVED).get("a", key -> "not a number");
    Codec<Integer> numbers =
        Codec.of(n -> n.toString().getBytes(UTF_8), b -> Integer.valueOf(new String(b, UTF_8)));
    Cache<Integer> cache = deployment.otherToolkit().cache("names", numbers, LONG_LIVED);

    assertThat(cache.get("a", key -> 7)).isEqualTo(7);
    assertThat(cache.get("a", key -> 8)).isEqualTo(7);
    assertThat(cache.counts()).isEqualTo(new Cache.Counts(1, 1, 1, 1, 0));
  }

  @InEach
  void anUnencodableValueFailsItsCallerAndBlocksNoOtherCaller(Deployment deployment) {
    Codec<String> broken = Codec.of(text -> null, bytes -> "");

    assertThatThrownBy(
            () -> deployment.toolkit().cache("names", broken, LONG_LIVED).get("a", key -> "v"))
        .hasMessageContaining("could not encode");
    assertThat(createOtherClientCache(deployment, LONG_LIVED).get("a", key -> "next"))
        .isEqualTo("next");
  }

  @InEachAndBothProtocols
  void aNearHitStaysInTheJvmAndFollowsEvictions(Deployment deployment) {
    CacheOptions options = LONG_LIVED.staleFor(Duration.ofHours(1)).near();
    Cache<String> cache = createCache(deployment, options);
    NearCache near = deployment.toolkit().nearCache();
    cache.get("a", key -> "first");
    assertThat(readUntilCached(near, () -> cache.get("a", NO_LOAD))).isEqualTo("first");

    cache.evict("a");
    assertThat(cache.get("a", key -> "second")).isEqualTo("second");
    readUntilCached(near, () -> cache.get("a", NO_LOAD));

    createOtherClientCache(deployment, options).evict("a");
    waitUntilAsserted(() -> assertThat(cache.get("a", key -> "third")).isEqualTo("third"));
  }

  @Test
  void badOptionsAreRefusedByName() {
    assertThatThrownBy(() -> CacheOptions.ttl(Duration.ZERO)).hasMessageStartingWith("ttl");
    assertThatThrownBy(() -> CacheOptions.ttl(Duration.ofNanos(1))).hasMessageStartingWith("ttl");
    assertThatThrownBy(() -> LONG_LIVED.jitter(10)).hasMessageStartingWith("jitter");
    assertThatThrownBy(() -> LONG_LIVED.jitter(Double.NaN)).hasMessageStartingWith("jitter");
    assertThatThrownBy(() -> LONG_LIVED.staleFor(Duration.ofSeconds(-1)))
        .hasMessageStartingWith("staleFor");
    assertThatThrownBy(() -> LONG_LIVED.loadTimeout(Duration.ofSeconds(Long.MAX_VALUE)))
        .hasMessageStartingWith("loadTimeout");
  }
}
