package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static io.keyway.redis.consumer.ConsumerExtension.awaitLatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.messaging.StreamMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading, acknowledging, pausing, stopping and trimming, while deliveries succeed. */
class DeliveryTest extends AbstractStreamTest {
  private final CountDownLatch release = new CountDownLatch(1);

  private void blockAtEntry(int number, StreamMessage message) {
    recordMessage(message);
    if (parseNumber(message) == number) {
      awaitLatch(release);
    }
  }

  /** Waits until the oldest pending entry has been renewed after {@code serverTime}. */
  private static void awaitRenewalAfter(Instant serverTime) {
    await()
        .until(() -> {
          Instant now = redis.time();
          Duration idle = redis.xpending("s", "g", "-", "+", 1).getFirst().idle();
          return now.minus(idle).isAfter(serverTime) && idle.toMillis() < 500;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void oneWorkerKeepsTheOrderAndAcknowledgesInBatches(String protocol) {
    addEntries(0, 2000);
    long acknowledgements = server.countCommandCalls("xack");

    awaitDrained(startConsumerAt(server.url() + "?protocol=" + protocol, this::recordMessage));

    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 2000));
    assertThat(messages).allMatch(message -> message.deliveryCount() == 1);
    assertThat(server.countCommandCalls("xack") - acknowledgements).isLessThan(1000);
  }

  @Test
  void aMessageShowsItsIdAndFieldsAndHidesThemFromLogs() {
    byte[] binary = {0, -1, -128};
    String id = redis.with(Codec.BYTES).xadd("s", Map.of("blob", binary));
    redis.xadd("s", Map.of("näme", "Zoë 鍵"));

    awaitDrained(startConsumer(this::recordMessage));

    assertThat(messages.get(0).id()).isEqualTo(id);
    assertThat(messages.get(0).field("blob", Codec.BYTES)).isEqualTo(binary);
    assertThat(messages.get(0).field("absent")).isNull();
    assertThat(messages.get(1).fields()).isEqualTo(Map.of("näme", "Zoë 鍵"));
    assertThat(messages.get(1).toString()).doesNotContain("Zoë");
  }

  @Test
  void startAtAppliesOnlyWhenTheGroupIsCreated() {
    addEntries(0, 3);
    StreamConsumer first = startConsumer(this::recordMessage, "startAt=end");
    await().until(first::isConnected);
    first.stopAndWait();
    addEntries(3, 5);

    awaitDrained(startConsumer(this::recordMessage, "startAt=end"));

    assertThat(getDeliveredNumbers()).containsExactly(3, 4);
  }

  @Test
  void anAcknowledgementWaitsForItsOwnDeliveryAndNoOther() {
    addEntries(0, 40);

    StreamConsumer consumer = startConsumer(message -> blockAtEntry(20, message));

    await().until(() -> messages.size() == 21);
    String stalled = messages.get(20).id();
    await().until(() -> stalled.equals(redis.xpending("s", "g").lowestId()));
    release.countDown();
    awaitDrained(consumer);
  }

  @Test
  void concurrencyLimitsDeliveriesAndReads() {
    addEntries(0, 100);

    StreamConsumer consumer =
        startConsumer(
            message -> {
              recordMessage(message);
              awaitLatch(release);
            },
            "concurrency=5");

    await().until(() -> messages.size() == 5);
    long polls = server.countCommandCalls("zrangebyscore");
    await().until(() -> server.countCommandCalls("zrangebyscore") > polls);
    assertThat(consumer.countPending()).isEqualTo(5);
    assertThat(consumer.countLag()).isEqualTo(95);
    release.countDown();
    awaitDrained(consumer);
    assertThat(getDeliveredNumbers()).containsExactlyInAnyOrderElementsOf(range(0, 100));
  }

  @Test
  void aSlowListenerRenewsItsEntryAndReleasesQueuedEntries() {
    addEntries(0, 60);
    startConsumer(message -> blockAtEntry(20, message), "claimAfter=1s");
    await().until(() -> messages.size() == 21);

    // Under load the first consumer may not renew for a second, so use a longer claimAfter.
    StreamConsumer other = startConsumer(this::recordMessage, "claimAfter=30s");

    await().until(() -> other.countLag() == 0 && other.countPending() == 1);
    assertThat(getDeliveredNumbers()).containsExactlyInAnyOrderElementsOf(range(0, 60));
    assertThat(messages).allMatch(message -> message.deliveryCount() == 1);
    awaitRenewalAfter(redis.time().plusSeconds(1));
    assertThat(redis.xpending("s", "g", "-", "+", 1).get(0).deliveries()).isEqualTo(1);
  }

  @Test
  void pauseReleasesQueuedEntriesAndKeepsTheOrder() {
    addEntries(0, 60);
    StreamConsumer consumer = startConsumer(message -> blockAtEntry(20, message));
    await().until(() -> messages.size() == 21);

    consumer.pause();
    release.countDown();

    await().until(() -> consumer.countPending() == redis.zcard(KEYS.retries("g")));
    assertThat(messages).hasSize(21);
    consumer.resume();
    awaitDrained(consumer);
    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 60));
    assertThat(messages).allMatch(message -> message.deliveryCount() == 1);
  }

  @Test
  void aStopLetsTheRunningDeliveryFinishAndLeavesTheRestInOrder() {
    addEntries(0, 60);
    StreamConsumer first =
        startConsumerAt(server.url() + "?clientName=first", message -> blockAtEntry(20, message));
    await().until(() -> messages.size() == 21);

    first.stop();
    release.countDown();
    first.stopAndWait();

    assertThat(messages).hasSize(21);
    assertThat(listConsumerNames()).noneMatch(name -> name.startsWith("Bean"));
    await()
        .until(() -> server.clients().stream().noneMatch(each -> "first".equals(each.get("name"))));
    awaitDrained(startConsumer(this::recordMessage));
    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 60));
  }

  @Test
  void aDeliveryThatExceedsStopTimeoutStaysPending() {
    addEntries(0, 1);
    StreamConsumer consumer =
        startConsumer(message -> blockAtEntry(0, message), "stopTimeout=50ms");
    await().until(() -> messages.size() == 1);

    consumer.stopAndWait();

    assertThat(redis.xpending("s", "g").count()).isEqualTo(1);
  }

  @Test
  void onlyWhatEveryGroupHasAcknowledgedIsTrimmed() {
    addEntries(0, 300);
    createGroup("other");
    List<String> ids = redis.xrange("s", "-", "+").stream().map(entry -> entry.id()).toList();
    server.call("XREADGROUP", "GROUP", "other", "c", "COUNT", "250", "STREAMS", "s", ">");
    redis.xack("s", "other", ids.subList(0, 123));

    awaitDrained(startConsumer(this::recordMessage, "trimAcknowledged=true", "claimAfter=1s"));

    await().until(() -> redis.xlen("s") == 300 - 123);
    redis.xack("s", "other", ids);
    await().until(() -> redis.xlen("s") == 300 - 250);
    server.call("XGROUP", "DESTROY", "s", "other");
    await().until(() -> redis.xlen("s") == 0);
  }

  @Test
  void trimmingForADeletedGroupRemovesNoEntry() {
    addEntries(0, 3);
    var options = StreamOptions.of(ConsumerExtension.parseProperties("stream=s", "group=g"));
    ConsumerGroup lost =
        new ConsumerGroup(
            beans.createClient(server.url()), options, "Bean", new DeliveryCounters());

    assertThatThrownBy(lost::trimAcknowledged).hasMessageContaining("NOGROUP");

    assertThat(redis.xlen("s")).isEqualTo(3);
  }

  @Test
  void anUnavailableFactoryOrBeanDoesNotCountAsADelivery() {
    addEntries(0, 3);
    AtomicInteger lookupCount = new AtomicInteger();
    AtomicInteger openCount = new AtomicInteger();
    ConsumerContext context =
        beans.createContext(() -> {
          if (lookupCount.incrementAndGet() == 1) {
            throw new IllegalStateException("not bound");
          }
          return beans.createContext(server.url()).settings().get();
        });

    beans.start(
        new StreamConsumer(
            StreamOptions.of(
                ConsumerExtension.parseProperties("stream=s", "group=g", "maxDeliveries=1")),
            context,
            () -> {
              if (openCount.incrementAndGet() == 1) {
                throw new IllegalStateException("not started");
              }
              return ConsumerExtension.createEndpoint(this::recordMessage);
            }));

    await().until(() -> getDeliveredNumbers().equals(range(0, 3)));
    assertThat(messages).allMatch(message -> message.deliveryCount() == 1);
  }

  @Test
  void anEntryWithABinaryFieldNameBecomesADeadLetterAndBlocksNoOther() {
    var binary = redis.with(Codec.BYTES, Codec.BYTES);
    addEntries(0, 1);
    binary.xadd(Codec.STRING.encode("s"), Map.of(new byte[] {-1}, new byte[] {1}));
    addEntries(1, 2);

    awaitDrained(startConsumer(this::recordMessage, "maxDeliveries=2"));

    assertThat(getDeliveredNumbers()).containsExactly(0, 1);
    assertThat(redis.xlen(KEYS.deadLetters("g"))).isOne();
  }
}
