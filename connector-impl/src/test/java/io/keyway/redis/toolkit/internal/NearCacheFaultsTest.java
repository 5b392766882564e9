package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.readUntilCached;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Script;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.NearCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The near cache when invalidations are late, lost or unavailable. */
class NearCacheFaultsTest {
  private final RedisServer server = RedisServer.start();
  private final FaultRelay relay = FaultRelay.to(server);
  @AutoClose private final LogCapture log = new LogCapture();
  private RedisClient client;
  private NearCache near;

  private void connect(String settings) {
    client = RedisClient.create(relay.url() + "?" + settings);
    near = client.toolkit().nearCache();
  }

  private void cacheValue(String key, String value) {
    client.redis().set(key, value);
    assertThat(readUntilCached(near, () -> near.get(key))).isEqualTo(value);
  }

  @AfterEach
  void stop() {
    client.closeAndWait();
    relay.close();
    server.close();
  }

  @Test
  void aFactoryThatDoesNotUseItOpensNoSocketAndAHitSendsNothing() {
    connect("maxLeases=1");
    near.set("a", "1");
    assertThat(relay.acceptedSocketCount()).isOne();

    try (RedisConnection onlyLease = client.lease()) {
      assertThat(onlyLease.get("a")).isEqualTo("1");
      cacheValue("a", "1");
    }
    long reads = server.countCommandCalls("get");

    assertThat(near.get("a")).isEqualTo("1");
    assertThat(server.countCommandCalls("get")).isEqualTo(reads);
  }

  @Test
  void everyWayOfWritingIsReadBackWithoutAnInvalidation() {
    connect("commandTimeout=1m&heartbeatInterval=1h");
    Script set = Script.of("return redis.call('SET', KEYS[1], 'new')");
    Map<String, Consumer<RedisConnection>> writeModes = new HashMap<>();
    writeModes.put("typed", c -> c.set("typed", "new"));
    writeModes.put("raw", c -> c.execute("mset", "other", "1", "raw", "new"));
    writeModes.put("async", c -> c.async().set("async", "new").join());
    writeModes.put("script", c -> c.eval(set, List.of("script"), List.of()));
    writeModes.put(
        "pipeline",
        c -> {
          try (Pipeline pipeline = c.pipeline()) {
            pipeline.set("pipeline", "new");
          }
        });
    writeModes.put(
        "async pipeline",
        c -> {
          Pipeline pipeline = c.pipeline();
          pipeline.set("async pipeline", "new");
          pipeline.syncAsync().join();
        });
    writeModes.put(
        "block",
        c -> {
          Transaction block = c.multi();
          block.set("block", "new");
          block.exec();
        });
    writeModes.keySet().forEach(key -> cacheValue(key, "old"));
    cacheValue("untouched", "old");
    cacheValue("undeclared", "old");
    try (RedisConnection connection = client.getConnection()) {
      writeModes
          .get("block")
          .accept(connection); // A login's first MULTI..EXEC block is sent in several steps.
      cacheValue("block", "old");
    }
    blackholeTrackingSocket();

    writeModes.forEach((key, write) -> {
      try (RedisConnection connection = client.getConnection()) {
        write.accept(connection);
      }
      assertCacheMiss(key);
    });
    client.redis().publish("news", "changes no key");
    assertThat(near.get("untouched")).isEqualTo("old");
    client.redis().execute("EVAL", "return redis.call('SET', 'undeclared', 'new')", "0");
    assertCacheMiss("undeclared");
  }

  /** Leaves the tracking socket open but receiving nothing, while the next shared socket works. */
  private void blackholeTrackingSocket() {
    server.clients().stream()
        .filter(each -> !each.get("flags").contains("t"))
        .forEach(each -> server.call("CLIENT", "KILL", "ID", each.get("id")));
    waitUntilAsserted(() -> assertThat(client.diagnostics().sharedSockets()).isZero());
    relay.blackholeOpenSockets();
  }

  private void assertCacheMiss(String key) {
    NearCache.Counts before = near.counts();
    var _ = ConcurrentCallers.runInBackground(() -> near.get(key));
    waitUntilAsserted(() ->
        assertThat(near.counts().hits() + near.counts().misses())
            .isGreaterThan(before.hits() + before.misses()));
    assertThat(near.counts().hits()).as(key).isEqualTo(before.hits());
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void hitsResumeAfterAWriteWhoseKeysAreNotKnown(String protocol) {
    connect("protocol=" + protocol);
    cacheValue("a", "old");
    try (RedisConnection connection = client.getConnection()) {
      connection.execute("MULTI");
      connection.execute("SET", "a", "new");
      assertThat(near.get("a")).isEqualTo("old");
      connection.execute("EXEC");
    }

    assertThat(near.get("a")).isEqualTo("new");
    assertThat(readUntilCached(near, () -> near.get("a"))).isEqualTo("new");
    client.redis().execute("SWAPDB", "0", "1");
    assertThat(near.get("a")).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void aReplyThatArrivesAfterItsInvalidationIsNotCached(String protocol) {
    connect("commandTimeout=1m&protocol=" + protocol);
    cacheValue("warm-up", "1");
    for (int round = 0; round < 10; round++) {
      String key = "key" + round;
      server.call("SET", key, "old");
      relay.holdReplies();
      var read = ConcurrentCallers.runInBackground(() -> near.get(key));
      waitUntilAsserted(() -> assertThat(relay.heldBytes()).isPositive());
      long reply = relay.heldBytes();
      server.call("SET", key, "new");
      waitUntilAsserted(() -> assertThat(relay.heldBytes()).isGreaterThan(reply));
      relay.releaseReplies();

      assertThat(read.join()).isEqualTo("old");
      waitUntilAsserted(() -> assertThat(near.get(key)).isEqualTo("new"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void aFlushClearsTheCacheAndTrackingContinues(String protocol) {
    connect("protocol=" + protocol);
    cacheValue("a", "1");

    server.call("FLUSHALL");

    waitUntilAsserted(() -> assertThat(near.counts().clears()).isOne());
    assertThat(near.counts().trackedServers()).isOne();
    assertThat(near.get("a")).isNull();
  }

  /** The flag t marks the reader, and P the listener of RESP2. */
  @ParameterizedTest
  @ValueSource(strings = {"resp2 t", "resp2 P", "resp3 t"})
  void losingASocketClearsItUntilTrackingIsBack(String protocolAndFlag) {
    connect("protocol=" + protocolAndFlag.substring(0, 5));
    cacheValue("a", "old");

    server.clients().stream()
        .filter(each -> each.get("flags").contains(protocolAndFlag.substring(6)))
        .forEach(each -> server.call("CLIENT", "KILL", "ID", each.get("id")));
    waitUntilAsserted(() -> assertThat(near.counts().clears()).isOne());
    server.call("SET", "a", "new");

    assertThat(near.counts().bytes()).isZero();
    assertThat(near.get("a")).isEqualTo("new");
    assertThat(readUntilCached(near, () -> near.get("a"))).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void theHeartbeatFindsAHalfOpenSocket(String protocol) {
    connect("heartbeatInterval=20ms&commandTimeout=1s&protocol=" + protocol);
    cacheValue("a", "old");
    waitUntilAsserted(() -> assertThat(server.countCommandCalls("ping")).isGreaterThan(5));

    relay.blackholeOpenSockets();
    server.call("SET", "a", "new");

    waitUntilAsserted(() -> assertThat(near.counts().clears()).isPositive());
    assertThat(near.get("a")).isEqualTo("new");
  }

  @Test
  void aKeyExpiresOnTimeWithoutAnInvalidation() {
    connect("commandTimeout=1m&heartbeatInterval=1h");
    cacheValue("warm-up", "1");
    server.call("SET", "a", "1", "PX", "1500");
    near.get("a");
    blackholeTrackingSocket();

    waitUntilAsserted(() -> assertThat(server.call("EXISTS", "a")).isEqualTo(0L));

    assertCacheMiss("a");
  }

  @Test
  void theCacheStaysWithinItsSizeLimit() {
    connect("maxNearCacheBytes=64KiB");
    cacheValue("warm-up", "1");
    String huge = "x".repeat(100_000);
    near.set("huge", huge);
    for (int i = 0; i < 200; i++) {
      near.set("key" + i, "x".repeat(1000));
      near.get("key" + i);
    }

    assertThat(near.get("huge")).isEqualTo(huge);
    assertThat(near.counts().bytes()).isBetween(32L * 1024, 64L * 1024);
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void aServerThatRefusesTrackingIsLoggedOnceAndRead(String protocol) {
    server.call("ACL", "SETUSER", "app", "on", ">secret", "~*", "&*", "+@all", "-client");
    client =
        RedisClient.create(relay.url().replace("//", "//app:secret@") + "?protocol=" + protocol);
    near = client.toolkit().nearCache();
    near.get("a");
    waitUntilAsserted(() -> assertThat(log.findContaining("WARNING The near cache")).isNotEmpty());

    for (int i = 0; i < 20; i++) {
      server.call("SET", "a", "v" + i);
      assertThat(near.get("a")).isEqualTo("v" + i);
    }

    assertThat(log.findContaining("WARNING The near cache"))
        .singleElement()
        .asString()
        .contains("CLIENT TRACKING", "NOPERM");
    assertThat(near.counts()).isEqualTo(new NearCache.Counts(0, 21, 0, 0, 0));
    waitUntilAsserted(() -> assertThat(relay.openSocketCount()).isOne());
  }
}
