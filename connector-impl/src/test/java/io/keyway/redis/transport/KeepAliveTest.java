package io.keyway.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.KeepAliveTimers;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeepAliveTest {
  @AutoClose final RedisServer server = RedisServer.start();

  @ParameterizedTest
  @CsvSource({
    "commandTimeout=5s, 0, 15",
    "heartbeatInterval=10m, 500, 600",
    "heartbeatInterval=200ms, 0, 1",
    "heartbeatInterval=6000m, 32000, 32767"
  })
  void aBlockedSocketIsProbedAfterHeartbeatInterval(
      String setting, int minSeconds, int maxSeconds) {
    try (RedisClient client = RedisClient.create(server.url() + "?" + setting)) {
      var _ = client.lease().executeAsync("BLPOP", "list", "0");

      await()
          .untilAsserted(() ->
              assertThat(KeepAliveTimers.listTimersTo(server.port()))
                  .singleElement()
                  .satisfies(timer ->
                      assertThat(timer)
                          .isBetween(
                              Duration.ofSeconds(minSeconds), Duration.ofSeconds(maxSeconds))));
    }
  }
}
