package io.keyway.redis.toolkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NamespaceTest {
  private static final List<String> EDGE_CASE_NAMES =
      List.of(
          "",
          "a",
          ":",
          "a:",
          ":a",
          "%",
          "%25",
          "%3A",
          "{",
          "}",
          "{}",
          "{a}",
          "%7B",
          "a:k:{a}",
          "?",
          "\uD800",
          "\uDC00",
          "%uD800",
          "\uD800\uDC00",
          "ü",
          "\r\n",
          "']) redis.call('FLUSHALL");

  @Test
  void noTwoObjectsShareAKeyOnTheWire() {
    List<String> keys = new ArrayList<>();
    for (String namespace : EDGE_CASE_NAMES.stream().filter(text -> !text.isBlank()).toList()) {
      for (String name : EDGE_CASE_NAMES) {
        keys.add(new Namespace(namespace).buildKey("k", name));
        EDGE_CASE_NAMES.forEach(
            member -> keys.add(new Namespace(namespace).buildKey("family", name, member)));
      }
    }

    Set<ByteBuffer> distinct = new HashSet<>();
    assertThat(keys).allMatch(key -> distinct.add(UTF_8.encode(key)));
  }

  @Test
  void anObjectsPartsShareItsSlotWhateverItsNames() {
    for (String name : EDGE_CASE_NAMES) {
      String key = new Namespace("n" + name).buildKey("k", name);

      assertThat(HashSlots.of((key + ":part").getBytes(UTF_8)))
          .isEqualTo(HashSlots.of(key.getBytes(UTF_8)));
    }
  }

  @InEach
  void anyTextIsADistinctName(Deployment deployment) {
    Toolkit toolkit = deployment.toolkit();
    List<HeldLock> holds = new ArrayList<>();
    for (String name : EDGE_CASE_NAMES) {
      holds.add(toolkit.lock(name).tryAcquire().orElseThrow());
      assertThat(toolkit.tokenBucket(name, 1, ofHours(1)).tryAcquire(name).allowed()).isTrue();
      assertThat(toolkit.slidingWindow("", 1, ofHours(1)).tryAcquire(name).allowed()).isTrue();
      assertThat(toolkit.onceGuard(name, ofHours(1)).claim("").isFirst()).isTrue();
    }
    assertThat(holds).allMatch(HeldLock::release);
  }

  @Test
  void keysAreLaidOutAsDocumentedAndAllButTheClaimHaveATtl() {
    try (RedisServer server = RedisServer.start();
        RedisClient plain = RedisClient.create(server.url());
        RedisClient shop = RedisClient.create(server.url() + "?namespace=shop:eu")) {
      plain.toolkit().lock("", ofHours(1)).tryAcquire().orElseThrow().close();
      shop.toolkit().lock("{50%}", ofHours(1)).tryAcquire().orElseThrow().close();
      shop.toolkit().tokenBucket("a:b", 1, ofHours(1)).tryAcquire("c:d");
      shop.toolkit().slidingWindow("api", 1, ofHours(1)).tryAcquire("ann");
      shop.toolkit().namespace("billing").onceGuard("pay", ofHours(1)).claim("17");

      assertThat(plain.redis().keys("*"))
          .allMatch(key -> plain.redis().ttl(key).expires() != key.contains(":once:"))
          .containsExactlyInAnyOrder(
              "keyway:lock:{%}",
              "shop:eu:lock:{%7B50%25%7D}",
              "shop:eu:bucket:{a%3Ab:c:d}",
              "shop:eu:window:{api:ann}",
              "billing:once:{pay:17}");
      assertThatIllegalArgumentException().isThrownBy(() -> shop.toolkit().namespace(" "));
    }
  }
}
