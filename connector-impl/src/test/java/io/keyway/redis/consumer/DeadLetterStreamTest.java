package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisException;
import io.keyway.redis.consumer.DeadLetterStream.Letter;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.ConsumerStatus.Backlog;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeadLetterStreamTest extends AbstractStreamTest {
  /** Adds a letter in format version 1, whose id is {@code number}-0. */
  private static void addLetter(int number, String data) {
    server.call(
        "XADD %s %d-0 keyway.id 7-%2$d keyway.deliveries 10 keyway.reason failed n %2$d data %s"
            .formatted(KEYS.deadLetters("g"), number, data)
            .split(" "));
  }

  private StreamConsumer startConnectedConsumer() {
    StreamConsumer consumer = startConsumer(this::recordMessage);
    await().until(consumer::isConnected);
    return consumer;
  }

  @Test
  void lettersAreListedInPagesWithoutTheirPayloads() {
    String data = "x".repeat(1 << 20);
    range(1, 8).forEach(n -> addLetter(n, data));
    StreamConsumer consumer =
        startConsumerAt(server.url() + "?maxBulkBytes=64KiB", this::recordMessage);
    DeadLetterStream letters = consumer.getDeadLetterStream();

    List<Letter> firstPage = letters.list(null, 6);

    assertThat(firstPage).hasSize(6).startsWith(new Letter("1-0", "7-1", 10, "failed", 1_048_632));
    assertThat(letters.list(firstPage.getLast().id(), 6)).map(Letter::id).containsExactly("7-0");
    assertThat(letters.list("", 1000)).hasSize(7);
  }

  @Test
  void oneLetterIsReplayedToItsGroupOrDiscardedOnce() {
    range(1, 4).forEach(n -> addLetter(n, "x"));
    StreamConsumer other = startConsumer(this::recordMessage, "group=other");
    StreamConsumer consumer = startConnectedConsumer();
    DeadLetterStream letters = consumer.getDeadLetterStream();

    assertThat(List.of(letters.replay("2-0"), letters.replay("2-0"))).containsExactly(true, false);
    assertThat(List.of(letters.discard("1-0"), letters.discard("1-0")))
        .containsExactly(true, false);

    awaitDrained(consumer);
    awaitDrained(other);
    assertThat(messages).map(StreamMessage::id).containsExactly("7-2");
    assertThat(messages.getFirst().fields()).isEqualTo(Map.of("n", "2", "data", "x"));
    assertThat(consumer.queryBacklog()).isEqualTo(new Backlog("s", "g", 0, 0, 1));
  }

  @Test
  void aReplayThatRedisRefusesKeepsTheLetter() {
    addLetter(1, "x");
    DeadLetterStream letters = startConnectedConsumer().getDeadLetterStream();
    server.call("XSETID", "s", "18446744073709551615-18446744073709551615");

    assertThatThrownBy(() -> letters.replay("1-0")).isInstanceOf(RedisException.class);

    assertThat(letters.list(null, 10)).hasSize(1);
  }

  @Test
  void anIdThatRedisWouldReadAsARangeIsRefused() {
    addLetter(1, "x");
    DeadLetterStream letters = startConnectedConsumer().getDeadLetterStream();

    for (String id : new String[] {"-", "+", "1", "", null}) {
      assertThatIllegalArgumentException().isThrownBy(() -> letters.replay(id));
      assertThatIllegalArgumentException().isThrownBy(() -> letters.discard(id));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> letters.list(null, 0));
    assertThat(letters.list(null, 10)).hasSize(1);
  }
}
