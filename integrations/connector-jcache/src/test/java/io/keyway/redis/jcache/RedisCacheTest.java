package io.keyway.redis.jcache;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.ApplicationLifecycle;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the TCK does not cover. */
class RedisCacheTest {
  @RegisterExtension static final RedisExtension REDIS = new RedisExtension();

  private static final String REDIS_KEY = "keyway:cache:{jcache/default/items:1}";

  record ItemId(String region, long number) implements Serializable {}

  private static Cache<Object, Object> createCache(CacheManager manager) {
    return manager.createCache("items", new MutableConfiguration<>());
  }

  private static long readTtl() {
    return (Long) REDIS.server.call("PTTL", REDIS_KEY);
  }

  @Test
  void keysAndValuesOfEveryKindRoundTrip() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());
    Map<Object, Object> entries =
        Map.of(
            1,
            "",
            1L,
            "\uD800",
            "1",
            List.of(1),
            "",
            0,
            "a\"{b}%\uD800",
            "é😀",
            "x".repeat(1000),
            2.5,
            new ItemId("eu", -1),
            new ItemId("us", 2),
            -5L,
            'c');

    cache.putAll(entries);

    Map<Object, Object> iterated = new HashMap<>();
    cache.forEach(entry -> iterated.put(entry.getKey(), entry.getValue()));
    assertThat(iterated).isEqualTo(entries);
    assertThat(cache.getAll(entries.keySet())).isEqualTo(entries);
    cache.put("bytes", new byte[] {1});
    assertThat(cache.replace("bytes", new byte[] {1}, new byte[] {2})).isTrue();
    assertThat(cache.get("bytes")).isEqualTo(new byte[] {2});
  }

  @Test
  void aReadIsOnePlainCommand() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());
    cache.put(1, "value");
    REDIS.server.call("CONFIG", "RESETSTAT");

    assertThat(cache.get(1)).isEqualTo("value");

    assertThat(REDIS.server.info("commandstats").keySet())
        .filteredOn(name -> !name.contains("config"))
        .containsExactly("cmdstat_hget");
  }

  @Test
  void anOverwriteRunsThreeCommandsInOneScript() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());
    cache.put(1, "old");
    REDIS.server.call("CONFIG", "RESETSTAT");

    cache.put(1, "new");

    assertThat(REDIS.server.info("commandstats").keySet())
        .filteredOn(name -> !name.contains("config"))
        .map(name -> name.replace("|numsub", ""))
        .containsExactlyInAnyOrder(
            "cmdstat_evalsha", "cmdstat_hkeys", "cmdstat_pubsub", "cmdstat_hset");
    assertThat(cache.get(1)).isEqualTo("new");
  }

  @Test
  void aBulkWriteSendsItsScriptOnlyIfTheServerLacksIt() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());
    REDIS.server.call("SCRIPT", "FLUSH");
    cache.putAll(Map.of(1, "a", 2, "b", 3, "c"));
    REDIS.server.call("CONFIG", "RESETSTAT");

    cache.putAll(Map.of(3, "d", 4, "e"));

    assertThat(REDIS.server.countCommandCalls("eval")).isZero();
    assertThat(cache.getAll(Set.of(1, 2, 3, 4))).isEqualTo(Map.of(1, "a", 2, "b", 3, "d", 4, "e"));
  }

  @Test
  void aBulkWriteReportsAnErrorReply() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());
    REDIS.server.call("SET", REDIS_KEY, "not a hash");

    assertThatThrownBy(() -> cache.putAll(Map.of(1, "a", 2, "b")))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("WRONGTYPE");
  }

  @Test
  void aProviderFromBeforeTheApplicationStartedUsesItsNameAndClosesAtUndeploy() throws Exception {
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[0], original)) {
      Thread.currentThread().setContextClassLoader(loader);
      var provider = new RedisCachingProvider();
      CacheManager manager = provider.getCacheManager();

      try (var _ = ApplicationLifecycle.open(loader)) {
        System.setProperty("keyway.application.name", "shop");
        assertThat(provider.getDefaultURI()).hasToString("keyway:shop");
      }

      assertThat(manager.isClosed()).isTrue();
    } finally {
      System.clearProperty("keyway.application.name");
      Thread.currentThread().setContextClassLoader(original);
    }
  }

  @Test
  void bulkOperationsTakeMoreKeysThanLuaCanUnpack() {
    Cache<Object, Object> cache =
        createCache(REDIS.openNode(REDIS.server.url() + "?commandTimeout=1m"));
    Map<Object, Object> entries =
        IntStream.range(0, 9000).boxed().collect(toMap(i -> i, i -> "v" + i));

    cache.putAll(entries);
    assertThat(cache.getAll(entries.keySet())).isEqualTo(entries);
    cache.removeAll();

    assertThat(cache.getAll(entries.keySet())).isEmpty();
  }

  @Test
  void anUpdateKeepsTheExpiryAndAPutAfterItCreatesTheEntryAgain() {
    var configuration =
        new MutableConfiguration<>()
            .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_HOUR));
    Cache<Object, Object> cache = REDIS.openNode().createCache("items", configuration);
    cache.put(1, "a");
    REDIS.server.call("PEXPIRE", REDIS_KEY, "600000");

    cache.put(1, "b");
    cache.replace(1, "b", "c");
    assertThat(readTtl()).isBetween(1L, 600_000L);

    REDIS.server.call("PEXPIRE", REDIS_KEY, "1");
    await().until(() -> !cache.containsKey(1));
    cache.put(1, "d");
    assertThat(cache.get(1)).isEqualTo("d");
    assertThat(readTtl()).isGreaterThan(600_000);
  }

  @Test
  void anAccessRenewsTheExpiryAndAnEternalEntryHasNone() {
    Cache<Object, Object> eternal = createCache(REDIS.openNode());
    eternal.remove(1);
    eternal.put(1, "a");
    assertThat(readTtl()).isEqualTo(-1);
    var configuration =
        new MutableConfiguration<>()
            .setExpiryPolicyFactory(AccessedExpiryPolicy.factoryOf(Duration.ONE_HOUR));

    REDIS.openNode().createCache("items", configuration).get(1);

    assertThat(readTtl()).isPositive();
  }

  @Test
  void clearLeavesOtherCachesAndApplications() {
    CacheManager manager = REDIS.openNode();
    List<Cache<Object, Object>> others =
        List.of(
            createCache(REDIS.openNode("keyway:other")),
            manager.createCache("items:1", new MutableConfiguration<>()),
            manager.createCache("items2", new MutableConfiguration<>()));
    others.forEach(other -> other.put(1, "kept"));
    Cache<Object, Object> cache = createCache(manager);
    assertThat(cache.get(1)).isNull();
    cache.put(1, "cleared");

    cache.clear();
    manager.createCache("*", new MutableConfiguration<>()).clear();

    assertThat(cache.get(1)).isNull();
    assertThat(others).extracting(other -> other.get(1)).containsOnly("kept");
    assertThat(REDIS.server.countCommandCalls("keys")).isZero();
  }

  @Test
  void aValueThatCannotBeDecodedIsAbsent() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());
    REDIS.server.call("HSET", REDIS_KEY, "value", "Jnot a serialized object");

    assertThat(cache.get(1)).isNull();
    assertThat(cache.containsKey(1)).isFalse();
    assertThat(cache).isEmpty();
    assertThat(cache.putIfAbsent(1, "value")).isTrue();
    assertThat(cache.get(1)).isEqualTo("value");
  }

  @Test
  void aConfiguredCodecEncodesTheValues() {
    var configuration =
        new RedisCacheConfiguration<Integer, String>().setValueCodecFactory(() -> Codec.STRING);
    Cache<Integer, String> cache = REDIS.openNode().createCache("items", configuration);

    cache.put(1, "value");

    assertThat(REDIS.server.call("HGET", REDIS_KEY, "value")).isEqualTo("Cvalue");
    assertThat(cache.get(1)).isEqualTo("value");
  }

  @Test
  void invalidInputFailsWithItsCause() {
    Cache<Object, Object> cache = createCache(REDIS.openNode());

    assertThatThrownBy(() -> cache.put(1, new Object()))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("java.lang.Object is not Serializable");
    assertThatThrownBy(() -> cache.get(new Object()))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("a key must be Serializable");
    assertThatThrownBy(() -> REDIS.openNode("classpath:caches.xml"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("keyway:APPLICATION or a Redis URL");
  }

  @Test
  void anOutageIsACacheExceptionAndAnMBeanNameHasNoPassword() throws Exception {
    try (RedisServer server = RedisServer.start()) {
      CacheManager manager = REDIS.openNode("redis://user:secret@" + server.address());
      server.stop();
      Cache<Object, Object> cache = createCache(manager);
      manager.enableStatistics("items", true);

      assertThatThrownBy(() -> cache.get(1)).isInstanceOf(CacheException.class);
      assertThat(
              ManagementFactory.getPlatformMBeanServer()
                  .queryNames(new ObjectName("javax.cache:*"), null))
          .singleElement()
          .asString()
          .doesNotContain("secret");
    }
  }
}
