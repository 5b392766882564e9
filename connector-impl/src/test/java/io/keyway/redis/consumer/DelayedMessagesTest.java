package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.messaging.DelayedMessages;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelayedMessagesTest extends AbstractStreamTest {
  private static final DelayedMessages<String> DELAYED = DelayedMessages.to("s");

  @Test
  void aMessageMovesWhenItIsDueByTheServersClockUnlessItWasCancelledOrReplaced() {
    startConsumer(this::recordMessage);
    Instant due = redis.time().plusMillis(150);

    assertThat(redis.execute(DELAYED.schedule("a", ofHours(1), Map.of("n", "0")))).isTrue();
    assertThat(redis.execute(DELAYED.schedule("a", due, Map.of("n", "1")))).isFalse();
    redis.execute(DELAYED.schedule("b", ofHours(1), Map.of("n", "2")));

    await().until(() -> !messages.isEmpty());
    assertThat(Long.parseLong(messages.get(0).id().replaceFirst("-.*", "")))
        .isGreaterThanOrEqualTo(due.toEpochMilli());
    assertThat(redis.execute(DELAYED.cancel("a"))).isFalse();
    assertThat(redis.execute(DELAYED.cancel("b"))).isTrue();
    assertThat(getDeliveredNumbers()).containsExactly(1);
    assertThat(redis.keys("*")).containsExactly("s");
  }

  @Test
  void concurrentConsumersMoveEachMessageOnceEarliestFirst() {
    try (RedisConnection connection = client.getConnection();
        Pipeline pipeline = connection.pipeline()) {
      for (int n : range(0, 1000)) {
        pipeline.execute(DELAYED.schedule("m" + n, Instant.ofEpochMilli(n), Map.of("n", "" + n)));
      }
    }

    startConsumer(this::recordMessage);
    startConsumer(message -> {}, "group=second").pause();
    startConsumer(message -> {}, "group=third");

    await().until(() -> messages.size() >= 1000 && redis.zcard(KEYS.delayed()) == 0);
    assertThat(redis.xlen("s")).isEqualTo(1000);
    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 1000));
  }

  @Test
  void moveDueWorksWithoutAConsumerAndPreservesBytesAndNames() {
    byte[] binary = {0, -1, -128, '1'};
    var delayed = DelayedMessages.to("s", Codec.BYTES);
    redis.execute(delayed.schedule("'); \n]]", Duration.ZERO, Map.of("007", binary)));
    assertThat(redis.xlen("s")).isZero();

    assertThat(redis.execute(delayed.moveDue())).isFalse();

    assertThat(redis.with(Codec.BYTES).xrange("s", "-", "+").get(0).fields().get("007"))
        .isEqualTo(binary);
  }

  @Test
  void aMessageThatTheStreamRefusesIsKept() {
    redis.execute(DELAYED.schedule("a", ofMillis(-1), Map.of("n", "1")));
    redis.set("s", "not a stream");

    assertThatThrownBy(() -> redis.execute(DELAYED.moveDue())).hasMessageContaining("WRONGTYPE");

    assertThat(redis.execute(DELAYED.cancel("a"))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-hdel", "-zrem"})
  void aUserWhoMayNotRemoveAMessageDoesNotAddItEither(String denied) {
    server.call("ACL", "SETUSER", "mover", "on", ">pw", "~*", "+@all", denied);
    redis.execute(DELAYED.schedule("a", ofMillis(-1), Map.of("n", "1")));

    try (RedisConnection mover = client.getConnection("mover", "pw")) {
      assertThatThrownBy(() -> mover.execute(DELAYED.moveDue())).isInstanceOf(RedisException.class);
    }

    assertThat(redis.xlen("s")).isZero();
    redis.execute(DELAYED.moveDue());
    assertThat(redis.xlen("s")).isEqualTo(1);
  }

  @Test
  void aBeanThatCannotMoveMessagesStillConsumes() {
    redis.set(KEYS.delayed(), "not a sorted set");
    addEntries(0, 3);

    awaitDrained(startConsumer(this::recordMessage));

    assertThat(getDeliveredNumbers()).isEqualTo(range(0, 3));
  }

  @Test
  void aServerThatIsOutOfMemoryIsStillConsumed() {
    addEntries(0, 3);
    createGroup("g");
    redis.execute(DELAYED.schedule("a", Duration.ZERO, Map.of("n", "3")));
    server.call("CONFIG", "SET", "maxmemory", "1");
    try {
      startConsumer(this::recordMessage);
      await().until(() -> getDeliveredNumbers().equals(range(0, 4)));
    } finally {
      server.call("CONFIG", "SET", "maxmemory", "0");
    }
  }

  @Test
  void aMessageNeedsFields() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DELAYED.schedule("a", ofHours(1), Map.of()))
        .withMessageContaining("1 to 1000 fields");
  }
}
