package io.keyway.redis.sessions.store;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SentinelSessionStoreTest extends SessionStoreContract {
  @AutoClose private static final SentinelGroup GROUP = SentinelGroup.start();

  @Override
  String getUrl() {
    return GROUP.url();
  }

  @Test
  @Tag("crashes")
  void aSessionSurvivesAFailover() {
    String id = first.createSession(Map.of("a", 1));
    String key = first.store.repository.getKey(id);
    await()
        .until(() ->
            GROUP.replicas().stream().allMatch(replica -> replica.call("EXISTS", key).equals(1L)));

    RedisServer primary = GROUP.failOver();
    GROUP.awaitHealthy();

    await()
        .atMost(1, MINUTES)
        .ignoreExceptions()
        .untilAsserted(() -> {
          first.runRequest(id, session -> session.setAttribute("b", 2));
          assertThat(primary.call("HEXISTS", key, "a:b")).isEqualTo(1L);
          assertThat(second.readAttributes(id)).isEqualTo(Map.of("a", 1, "b", 2));
        });
  }
}
