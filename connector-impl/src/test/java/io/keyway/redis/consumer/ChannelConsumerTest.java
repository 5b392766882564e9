package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.spi.ConsumerStatus.State;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChannelConsumerTest {
  @AutoClose static final RedisServer server = RedisServer.start("--notify-keyspace-events", "KEA");

  @RegisterExtension final ConsumerExtension beans = new ConsumerExtension();
  private final RecordingChannelListener listener = new RecordingChannelListener();

  @Test
  void receivesChannelsPatternsAndItsDatabasesNotificationsInOrder() {
    beans.startChannelConsumer(
        server.url(),
        listener,
        "channels=a, b,",
        "patterns=p.*",
        "keyspace=cart:*",
        "keyEvents=del");

    server.call("PUBLISH", "b", "1");
    server.call("PUBLISH", "c", "unsubscribed");
    server.call("PUBLISH", "p.x", "2");
    server.call("EVAL", "redis.call('SELECT', 1) redis.call('SET', 'cart:0', 'x')", "0");
    server.call("SET", "cart:1", "x");
    server.call("SET", "other", "x");
    server.call("DEL", "other");

    listener.awaitLines("b 1", "p.x 2", "__keyspace@0__:cart:1 set", "__keyevent@0__:del other");
  }

  @Test
  void aFailedDeliveryIsCountedAndNotRepeated() {
    ChannelConsumer consumer = beans.startChannelConsumer(server.url(), listener, "channels=a");

    server.call("PUBLISH", "a", RecordingChannelListener.POISON);
    server.call("PUBLISH", "a", "next");

    listener.awaitLines("a " + RecordingChannelListener.POISON, "a next");
    await().until(() -> consumer.counters().delivered().sum() == 1);
    assertThat(consumer.counters().failed().sum()).isEqualTo(1);
  }

  @Test
  void whilePausedTheBacklogFillsAndOverflowIsCountedAndSignalled() {
    ChannelConsumer consumer =
        beans.startChannelConsumer(server.url() + "?maxBacklogMessages=2", listener, "channels=a");
    consumer.pause();

    for (int n = 0; n < 10; n++) {
      server.call("PUBLISH", "a", "" + n);
    }

    // One more may be blocked in the PausableListener.
    await().until(() -> consumer.countDropped() >= 7);
    assertThat(listener.lines).isEmpty();
    consumer.resume();
    await().until(() -> consumer.counters().delivered().sum() + consumer.countDropped() == 10);
    await().until(() -> listener.lines.contains("OVERFLOW"));
    assertThat(listener.lines).startsWith("a 0", "a 1");
  }

  @Test
  void aStopEndsAPausedConsumerAndClosesItsSockets() {
    ChannelConsumer consumer = beans.startChannelConsumer(server.url(), listener, "channels=a");
    consumer.pause();
    server.call("PUBLISH", "a", "never");

    consumer.stopAndWait();

    await().until(() -> server.clients().isEmpty());
    assertThat(listener.lines).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "Ex, keyEvents=del, lacks the flag g",
    "KA, keyEvents=expired, lacks the flag E",
    "EA, keyspace=cart:*, lacks the flag K",
    "K, keyspace=cart:*, lacks the flag A",
    "Eg, keyEvents=h*, lacks the flag h",
    "EA, keyEvents=keymiss, lacks the flag m",
    "EA, keyEvents=DEL, no known event matches"
  })
  void notificationsThatTheServerDoesNotSendAreReported(
      String flags, String property, String expectedWarning) {
    server.call("CONFIG", "SET", "notify-keyspace-events", flags);
    try (LogCapture log = new LogCapture()) {
      ChannelConsumer consumer = beans.startChannelConsumer(server.url(), listener, property);

      assertThat(log.findContaining(expectedWarning)).hasSize(1);
      assertThat(consumer.getState() == State.NOTIFICATIONS_DISABLED)
          .isEqualTo(expectedWarning.startsWith("lacks"));
    } finally {
      server.call("CONFIG", "SET", "notify-keyspace-events", "KEA");
    }
  }

  @Test
  void aDeliveryThatOutlastsStopTimeoutReleasesItsEndpoint() {
    CountDownLatch entered = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    AtomicInteger closeCount = new AtomicInteger();
    var endpoint =
        new ListenerEndpoint<ChannelListener>() {
          @Override
          public Throwable deliver(String methodName, Consumer<ChannelListener> call) {
            entered.countDown();
            ConsumerExtension.awaitLatch(release);
            return null;
          }

          @Override
          public void close() {
            closeCount.incrementAndGet();
          }
        };
    var options =
        ChannelOptions.of(ConsumerExtension.parseProperties("channels=a", "stopTimeout=1ms"));
    var consumer =
        beans.start(
            new ChannelConsumer(options, beans.createContext(server.url()), () -> endpoint));
    await().until(consumer::isConnected);
    server.call("PUBLISH", "a", "slow");
    ConsumerExtension.awaitLatch(entered);

    consumer.stopAndWait();
    release.countDown();

    await().until(() -> closeCount.get() == 1);
  }
}
