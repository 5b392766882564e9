package io.keyway.redis.cluster;

import static io.keyway.redis.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A primary is lost under write load. The time to recover is printed, not asserted. */
class FailoverTest {
  private static final String KEY = "a";

  @AutoClose final RedisCluster cluster = RedisCluster.start();

  /** With commandTimeout=2m, only failover detection can unblock the calls. */
  @AutoClose("closeAndWait")
  final RedisClient client = RedisClient.create(cluster.url() + "&commandTimeout=2m");

  final RedisServer primary = cluster.findSlotOwner(cluster.slotOf(KEY));
  final RedisServer replica = cluster.findReplica(primary);

  @AutoClose final WriteLoad load = new WriteLoad(client, List.of(KEY, "b", "c", "d"));

  @Test
  void callsResumeAfterThePrimaryIsKilled() {
    assertRecoversFrom("kill", RedisServer::stop);
  }

  @Test
  void callsResumeAfterThePrimaryIsSuspended() {
    assertRecoversFrom("freeze", RedisServer::suspend);
  }

  @Test
  void aPlannedFailoverFailsNoCall() {
    waitUntil(() -> load.countAcknowledged() > 100);
    cluster.failOverTo(replica);
    long switchedNanos = System.nanoTime();
    waitUntil(() -> load.succeededSince(KEY, switchedNanos));
    load.stop();

    if (primary.info("server").get("redis_version").startsWith("6.")) {
      // Its old primary pauses writes for seconds, so the client closes it as unresponsive.
      assertThat(load.failures()).allMatch(each -> each.getMessage().contains("been replaced"));
    } else {
      assertThat(load.failures()).isEmpty();
    }
    assertThat(load.countLostWrites()).isZero();
    load.assertNoDuplicateOrMisreportedWrites();
  }

  private void assertRecoversFrom(String fault, Consumer<RedisServer> injectFault) {
    waitUntil(() -> load.countAcknowledged() > 100 && (Long) replica.call("DBSIZE") > 0);

    injectFault.accept(primary);
    waitUntil(() -> replica.info("replication").get("role").equals("master"));
    long promotedNanos = System.nanoTime();
    waitUntil(() -> load.succeededSince(KEY, promotedNanos));
    long millis = (System.nanoTime() - promotedNanos) / 1_000_000;
    load.stop();

    load.assertNoDuplicateOrMisreportedWrites();
    System.out.printf(
        "Cluster, %s: first success %d ms after the promotion; %d calls failed; %d acknowledged"
            + " writes had not reached the replica%n",
        fault, millis, load.failures().size(), load.countLostWrites());
  }
}
