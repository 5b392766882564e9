package io.keyway.redis.cdi.broadcast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class AsyncNotifierTest {
  private static final int MIB = 1 << 20;

  private final AsyncNotifier notifier = new AsyncNotifier();
  private final List<CompletableFuture<Object>> notifications = new ArrayList<>();

  private void submitEvents(int eventCount, int payloadBytes) {
    for (int i = 0; i < eventCount; i++) {
      notifier.submitEvent(
          payloadBytes,
          () -> {
            notifications.add(new CompletableFuture<>());
            return notifications.getLast();
          });
    }
  }

  @Test
  void eventsAboveTheLimitAreDroppedUntilAnObserverReturnsOrFails() {
    submitEvents(100, MIB);
    assertThat(notifications).hasSize(16);

    notifications.get(0).complete("event");
    notifications.get(1).completeExceptionally(new IllegalStateException("the observer failed"));
    submitEvents(100, MIB);

    assertThat(notifications).hasSize(18);
  }

  @Test
  void theNumberOfEmptyEventsIsLimited() {
    submitEvents(70_000, 0);

    assertThat(notifications).hasSize(65_536);
  }

  @Test
  void anEventThatTheContainerRejectsUsesNoCapacity() {
    assertThatThrownBy(() ->
            notifier.submitEvent(
                MIB,
                () -> {
                  throw new RejectedExecutionException();
                }))
        .isInstanceOf(RejectedExecutionException.class);

    submitEvents(2, 20 * MIB); // One event may exceed the limit if no other is pending.

    assertThat(notifications).hasSize(1);
  }
}
