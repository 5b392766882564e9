package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntil;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.util.Deadline;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A lock whose key moves to another server, or is lost in the failover. */
@Tag("crashes")
class LockFailoverTest {
  private static final String KEY = "keyway:lock:{job}";

  @Test
  void aReplicatedLockIsRenewedOnTheNewPrimary() {
    try (SentinelGroup group = SentinelGroup.start();
        RedisClient client = RedisClient.create(group.url())) {
      HeldLock held = client.toolkit().lock("job", ofSeconds(15)).tryAcquire().orElseThrow();
      await().until(() -> group.replicas().stream().allMatch(r -> r.call("GET", KEY) != null));
      RedisServer old = group.primary();

      old.stop();
      RedisServer primary = group.awaitPrimaryOtherThan(old);

      await().atMost(ofSeconds(30)).until(() -> primary.countCommandCalls("EVAL") > 0);
      assertThat(held.release()).isTrue();
    }
  }

  @Test
  void aLockSurvivesAClusterFailoverThatEndsLateInItsLease() {
    try (RedisCluster cluster = RedisCluster.builder().nodeTimeout(ofMinutes(2)).start();
        RedisClient client = RedisClient.create(cluster.url())) {
      RedisServer primary = cluster.findSlotOwner(cluster.slotOf(KEY));
      RedisServer replica = cluster.findReplica(primary);
      DistributedLock lock = client.toolkit().lock("job", ofSeconds(30));
      lock.acquire(ofHours(1)).close();
      waitUntil(() -> replica.call("DBSIZE").equals(1L));
      Deadline lease = Deadline.after(ofSeconds(30));
      HeldLock held = lock.acquire(ofHours(1));
      client.redis().set(KEY + ":marker", "");
      waitUntil(() -> replica.call("DBSIZE").equals(2L));

      primary.stop();
      await().atMost(ofMinutes(1)).until(() -> lease.remainingNanos() < ofMillis(3500).toNanos());
      replica.call("CLUSTER", "FAILOVER", "TAKEOVER");
      await().until(() -> lease.remainingNanos() < -ofSeconds(1).toNanos());

      assertThat(held.isHeld()).isTrue();
      assertThat(held.release()).isTrue();
    }
  }

  @Test
  void aLockAndItsWaiterFollowASlotMigration() {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start();
        RedisClient client = RedisClient.create(cluster.url())) {
      DistributedLock lock = client.toolkit().lock("job", ofHours(1));
      HeldLock held = lock.tryAcquire().orElseThrow();
      var waiter = ConcurrentCallers.runInBackground(() -> lock.acquire(ofHours(1)));
      await().until(() -> client.redis().get(KEY).endsWith(" wanted"));
      int slot = cluster.slotOf(KEY);
      RedisServer source = cluster.findSlotOwner(slot);
      RedisServer target = cluster.primaries().stream().filter(p -> p != source).findAny().get();

      cluster.beginMove(slot, target);
      cluster.moveKeys(slot, target);
      assertThat(held.release()).isTrue();
      HeldLock next = waiter.join();
      cluster.finishMove(slot, target);

      assertThat(next.fencingToken()).isGreaterThan(held.fencingToken());
      assertThat(next.release()).isTrue();
    }
  }

  @Test
  void whenRedisLosesALockTheNextTokenIsHigherAndTheHolderIsNotified() {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      DistributedLock lock = client.toolkit().lock("job", ofSeconds(6));
      HeldLock lost = lock.tryAcquire().orElseThrow();
      CompletableFuture<Void> lossNotified = new CompletableFuture<>();
      lost.onLost(() -> lossNotified.complete(null));

      server.restart();

      try (HeldLock next = lock.tryAcquire().orElseThrow()) {
        assertThat(next.fencingToken()).isGreaterThan(lost.fencingToken());
        lossNotified.join();
      }
    }
  }
}
