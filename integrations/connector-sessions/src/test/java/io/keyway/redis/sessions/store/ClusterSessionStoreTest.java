package io.keyway.redis.sessions.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClusterSessionStoreTest extends SessionStoreContract {
  @AutoClose
  private static final RedisCluster CLUSTER = RedisCluster.builder().withoutReplicas().start();

  @Override
  String getUrl() {
    return CLUSTER.url();
  }

  @Test
  void aSessionFollowsItsSlot() {
    String id = first.createSession(Map.of("a", 1));
    int slot = CLUSTER.slotOf(first.store.repository.getKey(id));
    RedisServer owner = CLUSTER.findSlotOwner(slot);
    CLUSTER.moveSlot(
        slot,
        CLUSTER.primaries().stream().filter(node -> !node.equals(owner)).findFirst().orElseThrow());

    first.runRequest(id, session -> session.setAttribute("a", 2));
    assertThat(second.readAttributes(id)).isEqualTo(Map.of("a", 2));
  }
}
