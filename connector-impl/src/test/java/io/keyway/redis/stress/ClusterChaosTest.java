package io.keyway.redis.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;

/** Chaos on a cluster whose slots keep moving, and whose nodes keep killing their clients. */
class ClusterChaosTest extends AbstractChaosTest {
  @AutoClose
  final RedisCluster cluster =
      RedisCluster.builder().withoutReplicas().acl().nodeTimeout(Duration.ofSeconds(60)).start();

  private final Random random = new Random(0);

  ClusterChaosTest() {
    super(50_000);
  }

  /** Borrowers that hold one node's lease and wait for another's are parted only by the timeout. */
  @Override
  String url() {
    return cluster.url() + "&acquireTimeout=500ms&ioThreads=2";
  }

  @Override
  List<RedisServer> primaries() {
    return cluster.nodes();
  }

  @Override
  void sabotage() {
    for (int i = 0; i < 4; i++) {
      cluster.moveSlot(
          cluster.slotOf(ChaosWorkload.hash(random.nextInt(ChaosWorkload.HASHES))), anyPrimary());
    }
    anyPrimary().call("CLIENT", "KILL", "USER", "app");
  }

  private RedisServer anyPrimary() {
    return primaries().get(random.nextInt(primaries().size()));
  }

  @AfterEach
  void callsWereRedirected() {
    assertThat(primaries())
        .flatMap(node -> node.info("errorstats").keySet())
        .contains("errorstat_MOVED");
  }
}
