package io.keyway.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.util.Deadline;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class QueueCapacityTest {
  private static final int ROUND_COUNT = 1_000_000;

  private final QueueCapacity capacity = new QueueCapacity(1, 1024, true);

  @Test
  void priorityRequestsNeverCauseTheRefusalOfOthers() {
    CompletableFuture<Integer> priorityRefusals =
        CompletableFuture.supplyAsync(() -> countRefusals(true));

    assertThat(countRefusals(false)).isZero();
    assertThat(priorityRefusals.join()).isZero();
    assertThat(capacity.pendingCommands()).isZero();
  }

  private int countRefusals(boolean priority) {
    Request request = Request.async(Command.of("PING"), Deadline.after(Deadline.FOREVER), _ -> {});
    if (priority) {
      request.markPriority();
    }
    int refusalCount = 0;
    for (int round = 0; round < ROUND_COUNT; round++) {
      refusalCount += request.tryAdmit(capacity) ? 0 : 1;
      request.releaseCapacity();
    }
    return refusalCount;
  }
}
