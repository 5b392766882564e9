package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.StreamMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Failing listeners, dead consumers, dead letters, and network faults. */
class RedeliveryTest extends AbstractStreamTest {
  private void recordAndThrow(StreamMessage message) {
    recordMessage(message);
    throw new RuntimeException(new IllegalStateException("out of stock"));
  }

  /** Makes the pending entries look as if their consumer had died an hour ago. */
  private static void expirePendingEntries() {
    for (var entry : redis.xpending("s", "g", "-", "+", 1000)) {
      server.call("XCLAIM", "s", "g", "dead", "0", entry.id(), "IDLE", "3600000", "JUSTID");
    }
  }

  @Test
  void aFailingEntryIsRedeliveredThenDeadLetteredWithItsReason() {
    addEntries(7, 8);

    StreamConsumer consumer = startConsumer(this::recordAndThrow, "maxDeliveries=3");

    await().until(() -> consumer.counters().deadLettered().sum() == 1);
    assertThat(messages).map(StreamMessage::deliveryCount).containsExactly(1L, 2L, 3L);
    assertThat(readDeadLetters().get(0).fields())
        .isEqualTo(
            Map.of(
                "keyway.id", messages.get(0).id(),
                "keyway.deliveries", "3",
                "keyway.reason", "java.lang.IllegalStateException: out of stock",
                "n", "7"));
    assertThat(consumer.countPending()).isZero();
    assertThat(consumer.counters().failed().sum()).isEqualTo(3);
  }

  /** In one of the long messages, the limit on the reason's length splits a surrogate pair. */
  @Test
  void aReasonWithAnUnpairedSurrogateIsRecorded() {
    String emojis = "😀".repeat(1000);
    List<String> reasons = List.of(emojis, "x" + emojis, "bad \uD800 input");
    addEntries(0, reasons.size());

    awaitDrained(
        startConsumer(
            message -> {
              throw new IllegalStateException(reasons.get(parseNumber(message)));
            },
            "maxDeliveries=1"));

    assertThat(readDeadLetters())
        .map(entry -> entry.fields().get("keyway.reason"))
        .hasSameSizeAs(reasons)
        .contains("java.lang.IllegalStateException: bad ? input");
  }

  @Test
  void anExceptionWhoseMessageCannotBeReadCountsAsAFailedDelivery() {
    class BrokenMessageException extends RuntimeException {
      private static final long serialVersionUID = 1L;

      @Override
      public String getMessage() {
        throw new IllegalStateException("the entity of the message is detached");
      }
    }
    addEntries(0, 1);

    StreamConsumer consumer =
        startConsumer(
            _ -> {
              throw new BrokenMessageException();
            },
            "maxDeliveries=2");

    await().until(() -> consumer.counters().failed().sum() > 2 || consumer.countDeadLetters() == 1);
    assertThat(consumer.counters().failed().sum()).isEqualTo(2);
    assertThat(readDeadLetters().getFirst().fields())
        .containsEntry("keyway.reason", BrokenMessageException.class.getName());
  }

  @Test
  void aDeadLetterWithABinaryValueIsReplayed() {
    byte[] value = {-1, 0};
    redis.with(Codec.BYTES).xadd("s", Map.of("image", value));
    StreamConsumer consumer = startConsumer(this::recordAndThrow, "maxDeliveries=1");
    await().until(() -> consumer.countDeadLetters() == 1);

    assertThat(consumer.replayDeadLetters(1)).isOne();

    await().until(() -> messages.size() == 2);
    assertThat(messages.getLast().field("image", Codec.BYTES)).isEqualTo(value);
  }

  @Test
  void aRetryUsesServerTimeBlocksNoOtherEntryAndOutlivesItsConsumer() {
    addEntries(0, 3);
    long before = redis.time().toEpochMilli();
    StreamConsumer first =
        startConsumer(
            message -> {
              if (parseNumber(message) == 0) {
                recordAndThrow(message);
              }
              recordMessage(message);
            },
            "retryDelay=1h");
    await().until(() -> getDeliveredNumbers().equals(range(0, 3)));
    first.stopAndWait();

    String member = redis.zrange(KEYS.retries("g"), 0, 0).get(0);
    assertThat(redis.zscore(KEYS.retries("g"), member) - 3_600_000)
        .isBetween((double) before, (double) redis.time().toEpochMilli());
    // The entry is redelivered even if the retry set is deleted.
    server.call("DEL", KEYS.retries("g"));
    awaitDrained(startConsumer(this::recordMessage));
    assertThat(getDeliveredNumbers()).containsExactly(0, 1, 2, 0);
    assertThat(messages.get(3).deliveryCount()).isEqualTo(2);
  }

  @Test
  void aDeadConsumersEntriesAreClaimedInOrderAndItIsRemoved() {
    addEntries(0, 25);
    createGroup("g");
    readAs("dead", 25);

    StreamConsumer consumer =
        startConsumer(this::recordMessage, "claimAfter=1s", "maxDeliveries=1");

    awaitDrained(consumer);
    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 25));
    assertThat(messages).allMatch(message -> message.deliveryCount() == 2);
    await().until(() -> !listConsumerNames().contains("dead"));
  }

  @Test
  void afterAnOutageOtherConsumersEntriesAreClaimedOnlyAfterAGracePeriod() {
    server.call("ACL", "SETUSER", "cut-off", "on", ">pw", "~s*", "-@all");
    addEntries(0, 2);
    createGroup("g");
    startConsumerAt(
        server.url() + "?username=cut-off&password=pw", this::recordMessage, "claimAfter=1s");
    readAs("peer", 1);
    await().until(() -> hasBeenIdleForASecond("peer"));

    server.call("ACL", "SETUSER", "cut-off", "+@all");

    await().until(() -> messages.size() == 2);
    assertThat(getDeliveredNumbers())
        .as("a claimed entry would have come first")
        .containsExactly(1, 0);
  }

  /** Redis 6.2 refuses to remove a consumer then. */
  @Test
  void anIdleConsumerDoesNotBlockDeliveryWhenTheServerIsOutOfMemory() {
    addEntries(0, 3);
    createGroup("g");
    server.call("XGROUP", "CREATECONSUMER", "s", "g", "idle");
    await().until(() -> hasBeenIdleForASecond("idle"));
    server.call("CONFIG", "SET", "maxmemory", "1");
    try {
      startConsumer(this::recordMessage, "claimAfter=1s");
      await().until(() -> getDeliveredNumbers().equals(range(0, 3)));
    } finally {
      server.call("CONFIG", "SET", "maxmemory", "0");
    }
  }

  private static boolean hasBeenIdleForASecond(String consumer) {
    return redis.xinfoConsumers("s", "g").stream()
        .anyMatch(each -> each.name().equals(consumer) && each.idle().toSeconds() >= 1);
  }

  @Test
  void onlyTheEntryThatRepeatedlyCrashesItsConsumerIsDeadLettered() {
    addEntries(0, 5);
    createGroup("g");
    readAs("dead", 5);

    for (int delivery = 2; delivery <= 3; delivery++) {
      expirePendingEntries();
      int before = messages.size();
      StreamConsumer blockedConsumer =
          startConsumer(
              message -> {
                recordMessage(message);
                ConsumerExtension.awaitLatch(new CountDownLatch(1));
              },
              "maxDeliveries=3",
              "stopTimeout=1ms");
      await().until(() -> messages.size() > before);
      blockedConsumer.stopAndWait();
    }
    expirePendingEntries();
    awaitDrained(startConsumer(this::recordMessage, "maxDeliveries=3"));

    assertThat(getDeliveredNumbers()).containsExactly(0, 0, 1, 2, 3, 4);
    assertThat(readDeadLetters()).hasSize(1);
    assertThat(readDeadLetters().get(0).fields()).containsEntry("n", "0");
    assertThat(readDeadLetters().get(0).fields().get("keyway.reason"))
        .contains("its consumer died");
  }

  @Test
  void aPendingEntryThatWasTrimmedIsDroppedAndCounted() {
    addEntries(0, 4);
    createGroup("g");
    readAs("dead", 4);
    expirePendingEntries();
    server.call("XTRIM", "s", "MAXLEN", "1");

    StreamConsumer consumer = startConsumer(this::recordMessage);

    awaitDrained(consumer);
    assertThat(getDeliveredNumbers()).containsExactly(3);
    assertThat(consumer.countDropped()).isEqualTo(3);
  }

  @Test
  void aReplayReachesOnlyItsGroupAndKeepsTheId() {
    addEntries(0, 150);
    List<StreamMessage> others = new ArrayList<>();
    StreamConsumer other = startConsumer(others::add, "group=other");
    AtomicBoolean listenerFixed = new AtomicBoolean();
    StreamConsumer consumer =
        startConsumer(
            message -> {
              if (!listenerFixed.get()) {
                throw new IllegalStateException();
              }
              recordMessage(message);
            },
            "maxDeliveries=1");
    await().until(() -> consumer.countDeadLetters() == 150);

    assertThat(consumer.replayDeadLetters(Long.MAX_VALUE)).as("failing again").isEqualTo(150);
    await().until(() -> consumer.counters().deadLettered().sum() == 300);
    listenerFixed.set(true);
    assertThat(consumer.replayDeadLetters(120)).isEqualTo(120);

    awaitDrained(consumer);
    awaitDrained(other);
    assertThat(consumer.countDeadLetters()).isEqualTo(30);
    assertThat(others).hasSize(150);
    assertThat(messages)
        .map(message -> message.id() + message.fields())
        .isEqualTo(others.stream().limit(120).map(each -> each.id() + each.fields()).toList());
  }

  @Test
  void anEntryThatCannotBeDeadLetteredStaysPendingAndBlocksNoOther() {
    server.call("SET", KEYS.deadLetters("g"), "not a stream");
    addEntries(0, 3);

    StreamConsumer consumer = startConsumer(this::recordAndThrow, "maxDeliveries=1");

    await().until(() -> redis.zcard(KEYS.retries("g")) == 3);
    assertThat(consumer.countPending()).isEqualTo(3);
  }

  @Test
  void anEntryOverTheLuaArgumentLimitIsDeadLetteredAsJson() {
    Map<String, String> fields = new HashMap<>();
    range(0, 5000).forEach(n -> fields.put("f" + n, "v"));
    redis.xadd("s", fields);

    awaitDrained(startConsumer(this::recordAndThrow, "maxDeliveries=1"));

    assertThat(readDeadLetters().get(0).fields().get("keyway.fields")).contains("\"f4999\",\"v\"");
  }

  @Test
  void anOversizedEntryIsDeadLetteredAndTheOthersAreDelivered() {
    addEntries(0, 2);
    redis.xadd("s", Map.of("n", "x".repeat(100_000)));
    addEntries(2, 4);

    awaitDrained(
        startConsumerAt(
            server.url() + "?maxBulkBytes=64KiB", this::recordMessage, "maxDeliveries=2"));

    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 4));
    assertThat(readDeadLetters()).hasSize(1);
  }

  @Test
  void aLostReadOrAcknowledgementCausesNoReorderingOrDuplicate() {
    try (FaultRelay relay = FaultRelay.to(server)) {
      addEntries(0, 20);
      relay.disconnectOnReplyTo("XREADGROUP");
      StreamConsumer consumer = startConsumerAt(relay.url(), this::recordMessage);
      await().until(() -> messages.size() == 20 && redis.xpending("s", "g").count() == 0);

      relay.disconnectOnReplyTo("\r\nXACK\r\n");
      addEntries(20, 40);

      await().until(() -> messages.size() >= 40 && redis.xpending("s", "g").count() == 0);
      consumer.stopAndWait();
      assertThat(relay.droppedReplyCount()).isEqualTo(2);
      assertThat(getDeliveredNumbers()).isEqualTo(range(0, 40));
      assertThat(messages).allMatch(message -> message.deliveryCount() == 1);
    }
  }

  @Test
  void aReadThatAnAclRefusesIsAnOutageUntilItIsAllowed() {
    server.call("ACL", "SETUSER", "bean", "on", ">pw", "~s*", "+@all", "-xreadgroup");
    addEntries(0, 1);

    StreamConsumer consumer =
        startConsumerAt(server.url() + "?username=bean&password=pw", this::recordMessage);

    assertThat(consumer.isConnected()).isFalse();
    server.call("ACL", "SETUSER", "bean", "+xreadgroup");
    await().until(() -> consumer.isConnected() && getDeliveredNumbers().equals(List.of(0)));
  }

  @Test
  void aDeletedGroupIsRecreatedAtItsInitialPosition() {
    addEntries(0, 2);
    StreamConsumer consumer = startConsumer(this::recordMessage, "startAt=end");
    await().until(consumer::isConnected);

    server.call(
        "EVAL",
        "redis.call('XGROUP', 'DESTROY', 's', 'g') redis.call('XADD', 's', '*', 'n', 2)",
        "0");

    await().until(() -> getDeliveredNumbers().equals(List.of(2)));
  }

  @Test
  void itStartsWhileTheServerIsDownAndResumesAfterARestart() {
    try (RedisServer restartedServer = RedisServer.start()) {
      restartedServer.stop();
      StreamConsumer consumer = startConsumerAt(restartedServer.url(), this::recordMessage);
      assertThat(consumer.isConnected()).isFalse();

      for (int n : range(0, 2)) {
        restartedServer.restart();
        restartedServer.call("XADD", "s", "*", "n", "" + n);
        await().until(() -> getDeliveredNumbers().contains(n));
      }
      consumer.stopAndWait();
    }
  }

  @Test
  void aRejectedEntryIsDeadLetteredAtOnceAndOnlyTheExceptionClassIsLogged() {
    addEntries(0, 1);
    try (LogCapture log = new LogCapture()) {
      awaitDrained(
          startConsumer(message -> {
            recordMessage(message);
            throw new RuntimeException(
                new RejectedMessageException("no such cargo", new Exception("ABC123")));
          }));

      assertThat(messages).hasSize(1);
      assertThat(readDeadLetters().getFirst().fields().get("keyway.reason"))
          .isEqualTo(
              RejectedMessageException.class.getName()
                  + ": no such cargo; caused by java.lang.Exception: ABC123");
      await().until(() -> !log.findContaining("RejectedMessageException").isEmpty());
      assertThat(log.findContaining("ABC123")).isEmpty();
    }
  }

  @Test
  void aDeadLetterThatWasRefusedAtFirstKeepsItsReason() {
    server.call("SET", KEYS.deadLetters("g"), "not a stream");
    addEntries(0, 1);
    StreamConsumer first =
        startConsumer(_ -> {
          throw new RejectedMessageException("no such cargo");
        });
    await().until(() -> redis.zcard(KEYS.retries("g")) == 1);
    first.stopAndWait();

    server.call("DEL", KEYS.deadLetters("g"));
    server.call("ZADD", KEYS.retries("g"), "0", redis.zrange(KEYS.retries("g"), 0, 0).getFirst());
    awaitDrained(startConsumer(this::recordMessage));

    assertThat(messages).isEmpty();
    assertThat(readDeadLetters().getFirst().fields().get("keyway.reason"))
        .endsWith("no such cargo");
  }

  @Test
  void dueRetriesDoNotStarveNewEntries() {
    addEntries(0, 11);

    startConsumer(
        message -> {
          recordMessage(message);
          if (parseNumber(message) < 10) {
            long startMillis = redis.time().toEpochMilli();
            while (redis.time().toEpochMilli() < startMillis + 3) {
              Thread.onSpinWait(); // Until an earlier retry is due.
            }
            throw new IllegalStateException();
          }
        },
        "batchSize=1",
        "maxRetryDelay=1ms");

    await().until(() -> getDeliveredNumbers().contains(10));
    assertThat(getDeliveredNumbers().indexOf(10)).isLessThanOrEqualTo(21);
  }

  @Test
  void anEntryWithARepeatedFieldIsDeadLetteredAndReplayedWithAllItsFields() {
    List<String> fields =
        List.of("item", "apple", "item", "pear", "keyway.reason", "a", "keyway.id", "b");
    List<String> command = new ArrayList<>(List.of("XADD", "s", "1-1"));
    command.addAll(fields);
    server.call(command.toArray(String[]::new));

    StreamConsumer consumer = startConsumer(this::recordMessage);
    await().until(() -> consumer.counters().deadLettered().sum() == 1);
    consumer.replayDeadLetters(1);
    await().until(() -> consumer.counters().deadLettered().sum() == 2);

    assertThat(messages).isEmpty();
    assertThat(server.call("XRANGE", KEYS.deadLetters("g"), "-", "+").toString())
        .contains("keyway.id, 1-1, keyway.deliveries, 1,", "the entry 1-1", "repeats a field name")
        .endsWith(String.join(", ", fields) + "]]]");
    assertThatThrownBy(() -> redis.xrange("s", "-", "+"))
        .hasMessageContainingAll("entry 1-1", "repeats a field name");
  }

  @Test
  void anErrorAboutAnUndecodableEntryNamesItsId() {
    String id = redis.with(Codec.BYTES).xadd("s", Map.of("n", new byte[] {-1}));
    startConsumer(this::recordMessage);
    await().until(() -> messages.size() == 1);

    assertThatThrownBy(() -> redis.xrange("s", "-", "+")).hasMessageContaining(id);
    assertThatThrownBy(() -> messages.getFirst().field("n")).hasMessageContaining(id);
    assertThatThrownBy(() -> messages.getFirst().fields()).hasMessageContaining(id);
  }

  @ParameterizedTest
  @ValueSource(strings = {"end", "500-0"})
  void aStreamThatIsCreatedAgainWithLowerIdsIsDeliveredFromItsStart(String startAt) {
    server.call("XADD", "s", "500-0", "n", "0");
    StreamConsumer consumer = startConsumer(this::recordMessage, "startAt=" + startAt);
    await().until(consumer::isConnected);

    server.call("EVAL", "redis.call('DEL', 's') redis.call('XADD', 's', '1-1', 'n', 1)", "0");

    await().until(() -> getDeliveredNumbers().equals(List.of(1)));
  }

  @Test
  void entriesThatARecreatedGroupSkipsAreReported() {
    server.call("XADD", "s", "500-0", "n", "0");
    try (LogCapture log = new LogCapture()) {
      StreamConsumer consumer = startConsumer(this::recordMessage, "startAt=end");
      await().until(consumer::isConnected);
      assertThat(log.findContaining("an id above")).isEmpty();

      server.call(
          "EVAL",
          """
          redis.call('DEL', 's')
          redis.call('XADD', 's', '1-1', 'n', 1)
          redis.call('XADD', 's', '600-0', 'n', 2)
          """,
          "0");

      await().until(() -> getDeliveredNumbers().equals(List.of(2)));
      assertThat(log.findContaining("only entries with an id above 500-0")).hasSize(1);
    }
  }

  @Test
  void aGroupThatIsAheadOfItsStreamIsReported() {
    server.call("XADD", "s", "1-1", "n", "0");
    try (LogCapture log = new LogCapture()) {
      startConsumer(this::recordMessage, "startAt=500-0");

      await().until(() -> !log.findContaining("only entries with an id above 500-0").isEmpty());
    }
  }
}
