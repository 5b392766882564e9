package io.keyway.redis.sessions.undertow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.sessions.store.SessionSettings;
import io.keyway.redis.sessions.store.SessionStore;
import io.keyway.redis.spi.ExtensionContext;
import io.undertow.servlet.api.DeploymentManager.State;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ExpirySchedulerTest {
  @Test
  void aDeploymentThatFailsToStartRunsNoScanAndLeavesNoThread() {
    var state = new AtomicReference<>(State.DEPLOYED);
    var stateReadCount = new AtomicInteger();
    var scanCount = new AtomicInteger();
    var settings = new SessionSettings("failing", 100, 100, Duration.ofMillis(1));
    try (RedisServer redis = RedisServer.start();
        RedisClient client = RedisClient.create(redis.url());
        var _ =
            new ExpiryScheduler(
                new SessionStore(
                    ExtensionContext.of(client), settings, getClass().getClassLoader()),
                settings,
                () -> {
                  stateReadCount.incrementAndGet();
                  return state.get();
                },
                _ -> scanCount.incrementAndGet(),
                _ -> {})) {
      await().until(() -> stateReadCount.get() > 10);
      assertThat(hasSchedulerThread()).isTrue();

      state.set(State.UNDEPLOYED);

      await().until(() -> !hasSchedulerThread());
      assertThat(scanCount).hasValue(0);
    }
  }

  private static boolean hasSchedulerThread() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("keyway-sessions-failing"));
  }
}
