package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.StreamMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Entries whose size makes a read fail, or makes a copy inside Redis expensive. */
class LargeEntriesTest extends AbstractStreamTest {
  private static final int MIB = 1 << 20;

  private static String addLargeEntry(int number, int sizeBytes) {
    return redis.xadd("s", Map.of("n", "" + number, "data", "x".repeat(sizeBytes)));
  }

  private void assertOnlyDeadLetter(String id) {
    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 4));
    assertThat(messages).map(StreamMessage::deliveryCount).containsOnly(1L);
    assertThat(readDeadLetters()).hasSize(1);
    Map<String, String> fields = readDeadLetters().getFirst().fields();
    assertThat(fields.get("keyway.id")).isEqualTo(id);
    assertThat(fields.get("keyway.reason"))
        .containsPattern("the entry \\d+-\\d+ could not be read");
  }

  @Test
  void anEntryOverTheServersOutputLimitIsDeadLetteredAndCanBeReplayed() {
    addEntries(0, 2);
    String id = addLargeEntry(9, 2 * MIB);
    addEntries(2, 4);
    server.call("CONFIG", "SET", "client-output-buffer-limit", "normal 1mb 0 0");
    try {
      StreamConsumer consumer = startConsumer(this::recordMessage);
      await().until(() -> messages.size() == 4 && consumer.counters().deadLettered().sum() == 1);

      assertThat(consumer.replayDeadLetters(1)).isOne();
      await().until(() -> consumer.counters().deadLettered().sum() == 2);
      StreamConsumer other = startConsumer(_ -> {}, "group=other");
      awaitDrained(other);
      assertThat(other.countDeadLetters()).as("the replay is not for this group").isOne();
    } finally {
      server.call("CONFIG", "SET", "client-output-buffer-limit", "normal 0 0 0");
    }
    assertOnlyDeadLetter(id);
  }

  @Test
  void anEntryThatTimesOutOnASlowLinkIsDeadLettered() {
    addEntries(0, 2);
    String id = addLargeEntry(9, MIB);
    addEntries(2, 4);
    try (FaultRelay relay = FaultRelay.to(server)) {
      relay.splitReplies(1024, Duration.ofMillis(2));
      StreamConsumer consumer =
          startConsumerAt(
              relay.url() + "?commandTimeout=300ms&drainTimeout=100ms", this::recordMessage);
      await().until(() -> messages.size() == 4 && redis.xlen(KEYS.deadLetters("g")) == 1);
      consumer.stopAndWait();
    }
    assertOnlyDeadLetter(id);
  }

  @Test
  void aBatchOverTheReplyLimitCountsAsNoDelivery() {
    addEntries(0, 600);
    range(600, 640).forEach(n -> addLargeEntry(n, 64 << 10));

    startConsumerAt(server.url() + "?maxMessageBytes=100KiB", this::recordMessage);

    await().until(() -> messages.size() == 640);
    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 640));
    assertThat(messages).map(StreamMessage::deliveryCount).containsOnly(1L);
  }

  /** Returns the server's peak memory use since its start. */
  private static long readPeakMemoryBytes() {
    String info = server.call("INFO", "memory").toString();
    return Long.parseLong(info.replaceAll("(?s).*used_memory_peak:(\\d+).*", "$1"));
  }

  @Test
  void countingTheLagDoesNotCopyTheBacklog() {
    StreamConsumer consumer =
        startConsumer(_ -> {
          throw new RejectedMessageException("rejected");
        });
    consumer.pause();
    long polls = server.countCommandCalls("zrangebyscore");
    await().until(() -> server.countCommandCalls("zrangebyscore") > polls + 1);
    List<String> ids = range(0, 61).stream().map(n -> addLargeEntry(n, MIB)).toList();
    redis.xdel("s", ids.get(30)); // Redis no longer knows the lag.
    long peakBytes = readPeakMemoryBytes();

    assertThat(consumer.countLag()).isEqualTo(60);

    assertThat(readPeakMemoryBytes() - peakBytes).isLessThan(30L * MIB);
  }
}
