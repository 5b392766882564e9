package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static io.keyway.redis.toolkit.internal.Caching.NO_LOAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.internal.Caching.SlowLoad;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Cache-aside while Redis fails. */
class CacheOutageTest {
  private final RedisServer server = RedisServer.start();
  private final FaultRelay relay = FaultRelay.to(server);
  private final RedisClient client = RedisClient.create(relay.url() + "?commandTimeout=1s");
  private final Cache<String> cache = client.toolkit().cache("names", Codec.STRING, LONG_LIVED);
  @AutoClose private final LogCapture log = new LogCapture();

  @AfterEach
  void stop() {
    client.closeAndWait();
    relay.close();
    server.close();
  }

  @Test
  void afterOneTimeoutCallersBypassRedisUntilItRecovers() {
    cache.get("a", key -> "cached");
    relay.holdReplies();

    long start = System.nanoTime();
    for (int i = 0; i < 50; i++) {
      assertThat(cache.get("a", key -> "loaded")).isEqualTo("loaded");
    }
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();

    assertThat(cache.counts().failures()).isEqualTo(50);
    assertThat(relay.acceptedSocketCount()).isLessThanOrEqualTo(1 + (int) seconds / 2);
    assertThat(log.findContaining("WARNING The cache"))
        .singleElement()
        .asString()
        .contains("\"names\"", "timed out");
    relay.releaseReplies();
    waitUntilAsserted(() -> assertThat(cache.get("a", key -> "loaded")).isEqualTo("cached"));
  }

  @Test
  void callersInOneJvmShareALoadWithoutRedis() {
    server.stop();
    SlowLoad first = SlowLoad.start(cache, "a");
    List<Thread> threads = new CopyOnWriteArrayList<>();
    var others =
        ConcurrentCallers.runInBackground(() ->
            ConcurrentCallers.runAll(
                10,
                i -> {
                  threads.add(Thread.currentThread());
                  return cache.get("a", NO_LOAD);
                }));
    waitUntilAsserted(() -> {
      assertThat(cache.counts().failures()).isEqualTo(11);
      assertThat(threads).allMatch(each -> each.getState() == Thread.State.TIMED_WAITING);
    });

    first.finish("Ada");

    assertThat(others.join()).containsOnly("Ada");
  }

  @Test
  void anEvictionEndsTheSharingOfALoadWithoutRedis() {
    server.stop();
    SlowLoad old = SlowLoad.start(cache, "a");

    assertThatThrownBy(() -> cache.evict("a")).isInstanceOf(RedisException.class);

    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
    old.finish("old");
  }

  @Test
  void aFailedEvictionIsThrownLoggedCountedAndRetriedAndItsValueNotServed() {
    cache.get("a", key -> "old");
    server.call("ACL", "SETUSER", "default", "-hdel");

    assertThatThrownBy(() -> cache.evict("a")).isInstanceOf(RedisException.class);
    assertThat(cache.counts().failedEvictions()).isOne();
    assertThat(log.findContaining("WARNING The cache"))
        .singleElement()
        .asString()
        .contains("could not evict", "keeps trying");
    assertThat(cache.get("a", key -> "new")).isEqualTo("new");

    server.call("ACL", "SETUSER", "default", "+hdel");
    waitUntilAsserted(
        () -> assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isNull());
    waitUntilAsserted(() -> {
      cache.get("a", key -> "new");
      assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isEqualTo("new");
    });
  }

  @Test
  void whenTooManyEvictionsHaveFailedTheCacheIsBypassedAndThenPurged() {
    Cache<String> overflowing = client.toolkit().cache("[a]*", Codec.STRING, LONG_LIVED);
    overflowing.get("a", key -> "old");
    cache.get("kept", key -> "cached");
    server.call("ACL", "SETUSER", "default", "-eval", "-evalsha");
    Logger cacheLogger = Logger.getLogger(Cache.class.getName());
    cacheLogger.setLevel(Level.OFF);
    try {
      for (int i = 0; i < 10_000; i++) {
        String key = Integer.toString(i);
        assertThatThrownBy(() -> cache.evict(key)).isInstanceOf(RedisException.class);
      }
    } finally {
      cacheLogger.setLevel(null);
    }

    assertThatThrownBy(() -> overflowing.evict("a")).isInstanceOf(RedisException.class);
    assertThat(log.findContaining("is bypassed")).hasSize(1);
    server.call("ACL", "SETUSER", "default", "+eval", "+evalsha");

    waitUntilAsserted(() -> {
      assertThat(overflowing.get("a", key -> "new")).isEqualTo("new");
      assertThat(server.call("HGET", "keyway:cache:{[a]*:a}", "value")).isEqualTo("new");
    });
    assertThat(cache.get("kept", NO_LOAD)).isEqualTo("cached");
  }

  @Test
  void evictionsThatArePendingAtTheCloseAreLogged() {
    server.stop();
    assertThatThrownBy(() -> cache.evict("a")).isInstanceOf(RedisException.class);

    client.closeAndWait();

    assertThat(log.findContaining("closed with 1 failed cache evictions")).hasSize(1);
  }

  @Test
  void aValueThatIsTooLargeToStoreMakesNobodyWait() {
    CacheOptions options = LONG_LIVED.loadTimeout(Duration.ofHours(1));
    try (RedisClient limited = RedisClient.create(server.url() + "?maxPendingBytes=64KiB")) {
      Cache<String> large = limited.toolkit().cache("large", Codec.STRING, options);

      assertThat(large.get("a", key -> "x".repeat(100_000))).hasSize(100_000);

      assertThat(server.call("DBSIZE")).isEqualTo(0L);
      assertThat(large.get("a", key -> "small")).isEqualTo("small");
    }
  }

  @Test
  void aTombstoneOfFormatVersionOneBlocksFills() {
    server.call("HSET", "keyway:cache:{names:a}", "held", "1");

    assertThat(cache.get("a", key -> "loaded")).isEqualTo("loaded");

    assertThat(server.call("HKEYS", "keyway:cache:{names:a}")).isEqualTo(List.of("held"));
  }

  @Test
  void aFullServerStillServesHitsAndEvictions() {
    cache.get("a", key -> "cached");
    server.call("CONFIG", "SET", "maxmemory", "1");

    assertThat(cache.get("a", NO_LOAD)).isEqualTo("cached");
    assertThat(cache.get("b", key -> "loaded")).isEqualTo("loaded");
    cache.evict("a");

    assertThat(server.call("DBSIZE")).isEqualTo(0L);
    assertThat(cache.counts()).isEqualTo(new Cache.Counts(1, 2, 2, 1, 0));
  }

  @Test
  void bulkCallsUseTheLoaderWithoutRedis() {
    server.stop();

    assertThat(cache.getIfPresent("a")).isNull();
    assertThat(cache.getAll(List.of("a", "b"), _ -> Map.of("a", "Ada")))
        .isEqualTo(Map.of("a", "Ada"));
    assertThat(cache.counts().loads()).isOne();
  }

  @Test
  void afterAFailedPutOrClearTheOldValueIsNotServedAndThenRemoved() {
    for (Runnable change : List.<Runnable>of(() -> cache.put("a", "new"), cache::clear)) {
      server.call("HSET", "keyway:cache:{names:a}", "value", "old");
      server.call("ACL", "SETUSER", "default", "-eval", "-evalsha");

      assertThatThrownBy(change::run).isInstanceOf(RedisException.class);
      assertThat(cache.getIfPresent("a")).isNull();

      server.call("ACL", "SETUSER", "default", "+eval", "+evalsha");
      waitUntilAsserted(
          () -> assertThat(server.call("HGET", "keyway:cache:{names:a}", "value")).isNull());
      waitUntilAsserted(() -> {
        cache.get("a", key -> "loaded");
        assertThat(cache.getIfPresent("a")).isEqualTo("loaded");
      });
    }
  }

  @Test
  void aPutOnAFullServerEvicts() {
    cache.put("a", "old");
    server.call("CONFIG", "SET", "maxmemory", "1");

    cache.put("a", "new");

    assertThat(cache.getIfPresent("a")).isNull();
  }

  @Test
  void aFillThatFailsIsCountedAndItsCallerHasTheValue() {
    SlowLoad load = SlowLoad.start(cache, "a");
    server.stop();

    assertThat(load.finish("Ada")).isEqualTo("Ada");
    assertThat(cache.counts().failures()).isOne();
  }

  @Test
  void aClosedFactoryIsNoOutage() {
    client.closeAndWait();

    assertThat(catchThrowableOfType(RedisException.class, () -> cache.get("a", NO_LOAD)).reason())
        .isEqualTo(Reason.CLOSED);
  }
}
