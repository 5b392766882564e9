package io.keyway.redis.jca.tx;

import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static io.keyway.redis.jca.tx.FakeServer.assertXaFails;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.toolkit.Cache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** XA on several servers. */
class XaTopologiesTest {
  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofSeconds(60)).start();

  private static RedisServer ownerOf(String key) {
    return cluster.findSlotOwner(cluster.slotOf(key));
  }

  private static RedisServer findOtherPrimary(RedisServer node) {
    return cluster.primaries().stream().filter(each -> each != node).findFirst().orElseThrow();
  }

  @Test
  void recoveryFindsBranchesOnEveryPrimaryAndInASlotThatMoved() throws Exception {
    List<String> keys = List.of("a", "b", "c");
    assertThat(keys.stream().map(XaTopologiesTest::ownerOf)).doesNotHaveDuplicates();
    List<Xid> branches = new ArrayList<>();
    try (var app = new FakeServer(cluster.url(), "xa")) {
      for (String key : keys) {
        branches.add(app.prepare(writes -> writes.incr(key)));
      }
    }
    cluster.moveSlot(cluster.slotOf("a"), findOtherPrimary(ownerOf("a")));

    try (var restarted = new FakeServer(cluster.url(), "xa")) {
      restarted.xa().commit(branches.get(0), false);
      assertThat(restarted.recover()).containsExactlyInAnyOrder(branches.get(1), branches.get(2));
      restarted.xa().commit(branches.get(1), false);
      restarted.xa().rollback(branches.get(2));

      assertThat(restarted.redis.mget(keys)).containsExactly("1", "1", null);
      assertThat(restarted.recover()).isEmpty();
    }
  }

  @Test
  void branchesCommitAndAreRecoveredOnAServerWithoutResetClientOrHello() throws Exception {
    try (RedisServer restricted =
            RedisServer.start(RedisServer.argumentsToDisable("RESET CLIENT HELLO"));
        var app = new FakeServer(restricted.url() + "?protocol=resp2", "xa")) {
      for (int i = 0; i < 3; i++) {
        Xid xid = app.prepare(writes -> writes.incr("n"));
        assertThat(app.recover()).containsExactly(xid);
        app.xa().commit(xid, false);
      }

      assertThat(app.redis.get("n")).isEqualTo("3");
    }
  }

  @Test
  void aBranchKeepsToOneSlotAndFollowsIt() throws Exception {
    try (var app = new FakeServer(cluster.url(), "xa")) {
      Xid xid =
          app.prepare(writes -> {
            writes.publish("news", "no key");
            writes.incr("{order}:lines");
            assertThat(assertFails(REFUSED, false, () -> writes.incr("{other}:lines")))
                .hasMessageContaining("hash tag");
            writes.incr("{order}:total");
            cluster.moveSlot(cluster.slotOf("order"), findOtherPrimary(ownerOf("order")));
          });
      cluster.moveSlot(cluster.slotOf("order"), findOtherPrimary(ownerOf("order")));

      app.xa().commit(xid, false);

      assertThat(app.redis.mget("{order}:lines", "{order}:total")).containsExactly("1", "1");
    }
  }

  @Test
  void theEvictionPolicyThatCountsIsThatOfTheBranchsNode() throws Exception {
    RedisServer evicting = ownerOf("evicted");
    String keyOnOtherNode =
        Stream.of("{a}x", "{b}x", "{c}x")
            .filter(k -> ownerOf(k) != evicting)
            .findAny()
            .orElseThrow();
    evicting.call("CONFIG", "SET", "maxmemory-policy", "allkeys-random");
    try (var app = new FakeServer(cluster.url(), "xa")) {
      assertXaFails(XA_RBROLLBACK, () -> app.prepare(writes -> writes.incr("evicted")));
      app.xa().commit(app.prepare(writes -> writes.incr(keyOnOtherNode)), false);

      assertThat(app.redis.get(keyOnOtherNode)).isEqualTo("1");
    } finally {
      evicting.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
    }
  }

  @Test
  void aBranchThatTheReplicasConfirmedCommitsOnTheNextPrimary() throws Exception {
    try (SentinelGroup group = SentinelGroup.start();
        var app = new FakeServer(group.url() + "&xaReplicas=" + group.replicas().size(), "xa");
        var restarted = new FakeServer(group.url() + "&readFrom=replica", "xa")) {
      Xid xid = app.prepare(writes -> writes.incr("n"));
      RedisServer old = group.primary();
      old.stop();
      RedisServer next = group.awaitPrimaryOtherThan(old);

      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> restarted.recover().contains(xid));
      restarted.xa().commit(xid, false);

      assertThat(next.call("GET", "n")).isEqualTo("1");
    }
  }

  @Test
  void aCachesFillsAndEvictionsNeedNotShareASlot() throws Exception {
    try (var app = new FakeServer(cluster.url(), "xa")) {
      Cache<String> cache = app.factory.toolkit().cache("names", Codec.STRING, Duration.ofHours(1));
      List<String> keys = List.of("a", "b", "c", "d", "e", "f");

      var filling = app.begin();
      keys.forEach(key -> cache.get(key, _ -> "old"));
      filling.commit();
      assertThat(keys).allMatch(key -> cache.get(key, _ -> "new").equals("old"));

      var evicting = app.begin();
      keys.forEach(cache::evict);
      evicting.commit();
      assertThat(keys).allMatch(key -> cache.get(key, _ -> "new").equals("new"));
    }
  }
}
