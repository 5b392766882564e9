package io.keyway.redis.consumer.typed;

import static io.keyway.redis.Polling.waitUntil;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.spi.ExtensionContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TypedDeliveryTest extends AbstractTypedTest {
  @Test
  void anEntryHasFormatVersion1() {
    sender.send(7, SendOptions.orderingKey(17).withTimeToLive(ofMillis(1500)));

    assertThat(server.call("XRANGE", "keyway:stream:{keyway}:s", "-", "+").toString())
        .endsWith("[payload, 7, key, 17, ttl, 1500]]]");
    assertThat(StreamKeys.ofTyped("shop:eu", "a:dead:{b}").stream())
        .isEqualTo("shop:eu:stream:{shop%3Aeu}:a%3Adead%3A%7Bb%7D");
  }

  @Test
  void eachGroupGetsEarlierMessagesAndTheStreamIsTrimmedOnceAllHaveAcknowledged() {
    sender.send(1);
    startConsumer(this::recordPayload);
    waitUntil(() -> payloads.size() == 1 && countPending() == 0);

    startConsumer(this::recordPayload, "group=audit");

    waitUntil(() -> redis.xlen(KEYS.stream()) == 0);
    assertThat(payloads).containsExactly(1, 1);
  }

  @Test
  void anUndecodableMessageIsADeadLetterAtItsFirstDelivery() {
    String id = redis.xadd(KEYS.stream(), Map.of("payload", "seven"));
    redis.xadd(KEYS.stream(), Map.of("other", "7"));

    startConsumer(this::recordPayload, "retryDelay=1h");

    waitUntil(() -> redis.xlen(KEYS.deadLetters("default")) == 2);
    assertThat(readDeadLetters())
        .contains("cannot decode the entry " + id, "NumberFormatException", "has no payload field");
    assertThat(payloads).isEmpty();
  }

  @Test
  void aPayloadThatTheCodecRefusesIsNotSent() {
    var texts = MessageSender.of(createClient(url), "s", Codec.STRING);

    assertThatExceptionOfType(RedisException.class)
        .isThrownBy(() -> texts.send("\ud800"))
        .matches(e -> e.reason() == RedisException.Reason.CODEC && !e.mayHaveRun());
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void invalidOptionsAndNamesAreRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> SendOptions.orderingKey(""));
    assertThatIllegalArgumentException().isThrownBy(() -> SendOptions.delay(ofMillis(-1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SendOptions.delay(Duration.ofSeconds(Long.MAX_VALUE)));
    assertThatIllegalArgumentException().isThrownBy(() -> SendOptions.timeToLive(Duration.ZERO));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MessageSender.of(createClient(url), " ", INTEGERS));
  }

  @Test
  void delayedMessagesEnterTheirKeysOrderWhenDue() {
    SendOptions key = SendOptions.orderingKey("k");
    sender.send(-1, key.withDelay(ofHours(1)));
    List<Integer> numbers = IntStream.range(0, 50).boxed().toList();
    numbers.forEach(number -> sender.send(number, key.withDelay(ofMillis(50))));

    startConsumer(this::recordPayload, "concurrency=4");

    awaitPayloadCount(50);
    assertThat(payloads).containsExactlyElementsOf(numbers);
    assertThat(redis.zcard(KEYS.delayed())).isEqualTo(1);
  }

  @Test
  void anExpiredMessageIsDroppedAndItsKeyGoesOn() {
    // The id dates this entry to 1970.
    server.call("XADD", KEYS.stream(), "1-1", "payload", "1", "key", "k", "ttl", "60000");
    sender.send(2, SendOptions.timeToLive(ofHours(1)).withOrderingKey("k"));

    startConsumer(this::recordPayload);

    waitUntil(() -> !payloads.isEmpty() && countPending() == 0);
    assertThat(payloads).containsExactly(2);
    assertThat(readDeadLetters()).isEqualTo("[]");
  }

  @Test
  void slowRoundTripsDoNotShrinkTheBatchesOfAFastListener() throws Exception {
    int messageCount = 63;
    IntStream.range(0, messageCount).forEach(sender::send);
    long initialReadCount = server.countCommandCalls("xreadgroup");
    try (FaultRelay relay = FaultRelay.to(server)) {
      relay.delay(ofMillis(60));
      startConsumerAt(relay.url(), this::recordPayload);

      awaitPayloadCount(messageCount);
      long readCount = server.countCommandCalls("xreadgroup") - initialReadCount;
      relay.delay(Duration.ZERO);
      closeResources();

      assertThat(readCount).isLessThan(messageCount / 3);
    }
  }

  @Test
  void closingTheScopeStopsItsConsumer() {
    try (var scope = ExtensionContext.of(createClient(url)).openScope()) {
      var _ = scope.consume("s", INTEGERS, Map.of(), this::recordPayload);
      sender.send(1);
      awaitPayloadCount(1);
    }

    waitUntil(() -> redis.xinfoConsumers(KEYS.stream(), "default").isEmpty());
  }
}
