package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static io.keyway.redis.toolkit.internal.Caching.NO_LOAD;
import static io.keyway.redis.toolkit.internal.Caching.readUntilCached;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.NearCache;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both caches while slots move and servers are replaced. */
@Tag("crashes")
class CacheFailoverTest {
  private RedisClient client;
  private NearCache near;

  private void connect(String url) {
    client = RedisClient.create(url);
    near = client.toolkit().nearCache();
  }

  @AfterEach
  void disconnect() {
    client.closeAndWait();
  }

  /** Only an invalidation from this server can make this pass, once the old value is cached. */
  private void assertInvalidated(RedisServer owner, String key) {
    owner.call("SET", key, "before");
    waitUntilAsserted(() -> assertThat(readOrFail(key)).isEqualTo("before"));
    assertThat(readUntilCached(near, () -> near.get(key))).isEqualTo("before");
    owner.call("SET", key, "after");
    waitUntilAsserted(() -> assertThat(readOrFail(key)).isEqualTo("after"));
    readUntilCached(near, () -> near.get(key));
  }

  private String readOrFail(String key) {
    try {
      return near.get(key);
    } catch (RedisException duringFailover) {
      throw new AssertionError(duringFailover);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void theNearCacheFollowsASentinelFailover(String protocol) {
    try (SentinelGroup group = SentinelGroup.start()) {
      connect(group.url() + "&readFrom=replica&protocol=" + protocol);
      assertInvalidated(group.primary(), "a");

      RedisServer successor = group.failOver();

      assertInvalidated(successor, "a");
      assertThat(near.counts().clears()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void theNearCacheFollowsASlotMoveAndAClusterFailover(String protocol) {
    try (RedisCluster cluster = RedisCluster.start()) {
      connect(cluster.url() + "&protocol=" + protocol);
      int slot = cluster.slotOf("{a}");
      RedisServer source = cluster.findSlotOwner(slot);
      RedisServer target =
          cluster.primaries().stream().filter(each -> each != source).findFirst().orElseThrow();
      assertInvalidated(source, "{a}kept");
      assertThat(near.get("{a}absent")).isNull();

      cluster.moveSlot(slot, target);
      target.call("SET", "{a}absent", "created");

      assertThat(near.get("{a}absent")).isEqualTo("created");
      assertInvalidated(target, "{a}kept");

      RedisServer successor = cluster.findReplica(target);
      target.stop();
      waitUntilAsserted(
          () -> assertThat(successor.info("replication")).containsEntry("role", "master"));
      waitUntilAsserted(() -> assertThat(readOrFail("{a}kept")).isNotNull());

      assertInvalidated(successor, "{a}kept");
    }
  }

  @Test
  void aFailedNodeAffectsOnlyItsKeysAndItsEvictionsReachThePromotedReplica() {
    try (RedisCluster cluster = RedisCluster.start()) {
      connect(cluster.url() + "&commandTimeout=500ms");
      Cache<String> cache = client.toolkit().cache("names", Codec.STRING, LONG_LIVED);
      Function<String, RedisServer> owner =
          key -> cluster.findSlotOwner(cluster.slotOf("{names:" + key + "}"));
      RedisServer keyOnFailedNode = owner.apply("a");
      RedisServer successor = cluster.findReplica(keyOnFailedNode);
      String keyOnHealthyNode =
          IntStream.range(0, 100)
              .mapToObj(i -> "k" + i)
              .filter(key -> owner.apply(key) != keyOnFailedNode)
              .findFirst()
              .orElseThrow();
      waitUntilAsserted(() -> {
        cache.get("a", key -> "old");
        cache.get(keyOnHealthyNode, key -> "cached");
        assertThat(cache.get(keyOnHealthyNode, key -> "loaded")).isEqualTo("cached");
        assertThat(keyOnFailedNode.call("HGET", "keyway:cache:{names:a}", "value"))
            .isEqualTo("old");
        assertThat(successor.info("replication"))
            .containsEntry(
                "master_repl_offset",
                keyOnFailedNode.info("replication").get("master_repl_offset"));
      });

      keyOnFailedNode.suspend();
      try {
        assertThatThrownBy(() -> cache.evict("a")).isInstanceOf(RedisException.class);
        assertThat(cache.get(keyOnHealthyNode, NO_LOAD)).isEqualTo("cached");
        waitUntilAsserted(
            () -> assertThat(successor.info("replication")).containsEntry("role", "master"));
        waitUntilAsserted(() ->
            assertThat(successor.call("HKEYS", "keyway:cache:{names:a}"))
                .isEqualTo(List.of("evicted")));
      } finally {
        keyOnFailedNode.resume();
      }
    }
  }
}
