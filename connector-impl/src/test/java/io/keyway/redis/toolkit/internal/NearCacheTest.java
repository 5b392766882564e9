package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.readUntilCached;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEachAndBothProtocols;
import java.util.List;
import java.util.Map;

/** The near cache while tracking works. */
class NearCacheTest {
  @InEachAndBothProtocols
  void aReadIsCachedUntilAnotherClientChangesItsKey(Deployment deployment) {
    NearCache near = deployment.toolkit().nearCache();
    Redis other = deployment.otherClient().redis();
    for (String key : List.of("a" + deployment.namespace(), "b" + deployment.namespace())) {
      other.set(key, "first");
      assertThat(readUntilCached(near, () -> near.get(key))).isEqualTo("first");

      other.set(key, "second");
      waitUntilAsserted(() -> assertThat(near.get(key)).isEqualTo("second"));
      other.del(key);
      waitUntilAsserted(() -> assertThat(near.get(key)).isNull());
      other.set(key, "third");
      waitUntilAsserted(() -> assertThat(near.get(key)).isEqualTo("third"));
    }
  }

  @InEachAndBothProtocols
  void eachCommandOnAKeyIsCachedSeparatelyAndAllAreInvalidatedTogether(Deployment deployment) {
    NearCache near = deployment.toolkit().nearCache();
    String key = deployment.namespace();
    near.hset(key, Map.of("a", "1", "b", "2"));

    assertThat(readUntilCached(near, () -> near.hget(key, "a"))).isEqualTo("1");
    assertThat(readUntilCached(near, () -> near.hget(key, "b"))).isEqualTo("2");
    assertThat(readUntilCached(near, () -> near.hgetall(key)))
        .isEqualTo(Map.of("a", "1", "b", "2"));
    assertThatThrownBy(() -> near.get(key)).hasMessageContaining("WRONGTYPE");
    near.hdel(key, "a");

    assertThat(near.hget(key, "a")).isNull();
    assertThat(near.hgetall(key)).isEqualTo(Map.of("b", "2"));
  }

  @InEachAndBothProtocols
  void dataThatLooksLikeAnInvalidationIsData(Deployment deployment) {
    NearCache near = deployment.toolkit().nearCache();
    near.rpush(deployment.namespace(), "message", "__redis__:invalidate", "invalidate");

    assertThat(readUntilCached(near, () -> near.lrange(deployment.namespace(), 0, -1)))
        .containsExactly("message", "__redis__:invalidate", "invalidate");
  }

  @InEachAndBothProtocols
  void binaryKeysAreInvalidatedAndACallerCannotModifyCachedValues(Deployment deployment) {
    NearCache near = deployment.toolkit().nearCache();
    var binary = near.with(Codec.BYTES, Codec.BYTES);
    var other = deployment.otherClient().redis().with(Codec.BYTES, Codec.BYTES);
    byte[] key = deployment.namespace().getBytes(UTF_8);
    key[0] = -1;
    other.set(key, new byte[] {-2});

    readUntilCached(near, () -> binary.get(key)[0]++);
    assertThat(binary.get(key)).containsExactly(-2);

    other.set(key, new byte[] {-3});
    waitUntilAsserted(() -> assertThat(binary.get(key)).containsExactly(-3));
  }

  @InEachAndBothProtocols
  void underContentionCallersReadTheirOwnWritesAndNothingStaleStays(Deployment deployment) {
    String key = deployment.namespace();
    List<RedisClient> clients = List.of(deployment.client(), deployment.otherClient());
    deployment.client().redis().set(key, "0");
    clients.stream()
        .map(client -> client.toolkit().nearCache())
        .forEach(near -> readUntilCached(near, () -> near.get(key)));

    ConcurrentCallers.runAll(
        6,
        caller -> {
          RedisClient client = clients.get(caller % 2);
          for (int i = 0; i < 100; i++) {
            long written = client.redis().incr(key);
            assertThat(Long.parseLong(client.toolkit().nearCache().get(key)))
                .isGreaterThanOrEqualTo(written);
          }
          return caller;
        });

    for (RedisClient client : clients) {
      waitUntilAsserted(() -> assertThat(client.toolkit().nearCache().get(key)).isEqualTo("600"));
    }
  }
}
