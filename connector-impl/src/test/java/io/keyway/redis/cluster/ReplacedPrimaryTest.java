package io.keyway.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Command;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A primary is replaced, and no redirect or failed call tells the client. */
class ReplacedPrimaryTest {
  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder().nodeTimeout(Duration.ofSeconds(60)).start();

  @AutoClose("closeAndWait")
  final RedisClient client = RedisClient.create(cluster.url());

  final RedisServer primary = cluster.findSlotOwner(cluster.slotOf("a"));
  final RedisServer replica = cluster.findReplica(primary);

  @Test
  void aBroadcastReachesTheCurrentPrimaries() {
    client.redis().set("a", "1");
    cluster.failOverTo(replica);

    assertThat(client.redis().execute("FLUSHALL").isError()).isFalse();
    assertThat(replica.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void aBlockingCommandOnASuspendedPrimaryFailsAfterFailover() {
    CompletableFuture<Reply> blocked =
        client.redis().async().execute(Command.of("BLPOP", "{a}list", "0"));
    await().until(() -> primary.info("clients").get("blocked_clients").equals("1"));

    primary.suspend();
    try {
      replica.call("CLUSTER", "FAILOVER", "TAKEOVER");
      await().atMost(Duration.ofSeconds(40)).until(blocked::isDone); // By the routine refresh.
    } finally {
      primary.resume();
      cluster.awaitHealthy();
    }

    assertThatThrownBy(blocked::join)
        .cause()
        .hasFieldOrPropertyWithValue("reason", Reason.CONNECTION_LOST);
  }
}
