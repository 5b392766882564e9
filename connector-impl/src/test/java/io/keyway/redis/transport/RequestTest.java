package io.keyway.redis.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.util.Deadline;
import org.junit.jupiter.api.Test;

class RequestTest {
  private final Request request = Request.blocking(Command.of("PING"), Deadline.after(0));
  private final QueueCapacity capacity = new QueueCapacity(8, 1024, true);

  @Test
  void timeoutThatRacesWithTheWriteDoesNotSayNotSent() {
    request.setOwner(
        new RequestOwner() {
          @Override
          public QueueCapacity capacity() {
            return capacity;
          }

          @Override
          public void onAbandoned(Request abandoned) {}

          // Called while the message is built, when the loop may still send the request.
          @Override
          public String describe() {
            request.markSent(System.nanoTime());
            return "the server";
          }
        });

    request.timeOut();

    assertThat(request.failure().mayHaveRun()).isTrue();
    assertThat(request.failure().message()).containsPattern("sent \\S+ ago");
  }

  @Test
  void abortReleasesQueueCapacityAndPreventsTheWrite() {
    assertThat(request.tryAdmit(capacity)).isTrue();

    request.abort();

    assertThat(capacity.pendingCommands()).isZero();
    assertThat(request.markSent(System.nanoTime())).isFalse();
  }
}
