package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class OnlineUsersTest extends RecipeTest {
  private Instant now = Instant.parse("2030-01-01T12:00:00Z");

  @Test
  void aUserWithoutHeartbeatIsOfflineAfterAMinuteAndIsThenRemoved() {
    OnlineUsers online = new OnlineUsers(client, () -> now);
    online.seen("silent");
    now = now.plusSeconds(59);
    online.seen("active");
    assertThat(online.latest(9)).containsExactly("active", "silent");

    now = now.plusSeconds(1);

    assertThat(online.count()).isEqualTo(1);
    assertThat(online.latest(9)).containsExactly("active");
    online.seen("active");
    assertThat(redis.zcard("shop:online")).isEqualTo(1);
    assertEveryKeyExpires();
  }

  @Test
  void aDelayedHeartbeatDoesNotUndoALaterOne() {
    OnlineUsers online = new OnlineUsers(client, () -> now);
    online.seen("a");

    new OnlineUsers(client, () -> now.minusSeconds(90)).seen("a");

    assertThat(online.count()).isEqualTo(1);
  }

  @Test
  void aUserWhoLeavesIsOfflineAtOnce() {
    OnlineUsers online = new OnlineUsers(client);
    online.seen("stays");
    online.seen(SPECIAL_CHARACTERS_NAME);
    online.left(SPECIAL_CHARACTERS_NAME);

    assertThat(online.latest(9)).containsExactly("stays");
  }
}
