package io.keyway.redis.client.pubsub;

import static io.keyway.redis.MessageListener.Gap.OVERFLOW;
import static io.keyway.redis.MessageListener.Gap.OVERSIZED;
import static io.keyway.redis.Topic.channel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Message;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Subscriptions without network faults. */
class SubscriptionTest extends AbstractSubscriptionTest {
  @Test
  void eachKindOfTopicIsConfirmedOnReturnAndNamedInItsMessages() throws Exception {
    server.assumeCommand("SSUBSCRIBE");
    BlockingQueue<Message<String>> messages = new LinkedBlockingQueue<>();
    List<Topic> topics = List.of(channel("née"), Topic.pattern("a.*"), Topic.shardChannel("née"));
    createClient().subscribe(topics, Codec.STRING, messages::add);

    publish("née", "1");
    publish("a.日本", "");
    server.call("SPUBLISH", "née", "3");

    assertThat(List.of(messages.take(), messages.take(), messages.take()))
        .containsExactly(
            new Message<>(topics.get(0), "née", "1"),
            new Message<>(topics.get(1), "a.日本", ""),
            new Message<>(topics.get(2), "née", "3"));
  }

  @Test
  void binaryValuesArriveUnchanged() throws Exception {
    byte[] value = {0, -1, '\r', '\n', -128};
    var received = new CompletableFuture<byte[]>();
    RedisClient client = createClient();
    client.subscribe(List.of(channel("a")), Codec.BYTES, each -> received.complete(each.value()));

    client.redis().execute(Command.named("PUBLISH").arg("a").arg(value).raw());

    assertThat(received.get()).isEqualTo(value);
  }

  @Test
  void aListenerMayCallRedisAndReceivesMessagesInOrder() throws Exception {
    RedisClient client = createClient("maxLeases=1");
    RedisConnection onlyLease = client.lease();
    client.subscribe("a", message -> client.redis().execute("RPUSH", "log", message.value()));
    List<String> values = IntStream.range(0, 1000).mapToObj(Integer::toString).toList();

    try (Pipeline pipeline = onlyLease.pipeline()) {
      values.forEach(value -> pipeline.execute("PUBLISH", "a", value));
    }

    await().atMost(30, SECONDS).until(() -> server.call("LLEN", "log").equals(1000L));
    assertThat(server.call("LRANGE", "log", "0", "-1")).isEqualTo(values);
  }

  @Test
  void aBlockedListenerDelaysNoOther() throws Exception {
    RedisClient client = createClient();
    RecordingListener other = new RecordingListener();
    client.subscribe("a", listener);
    client.subscribe("b", other);

    publish("a", "block");
    listener.expect("block");
    publish("b", "1");

    other.expect("1");
  }

  @Test
  void aFailingCodecOrListenerLosesOnlyOneMessage() throws Exception {
    Codec<Integer> numbers =
        Codec.of(n -> new byte[0], raw -> Integer.valueOf(new String(raw, UTF_8)));
    BlockingQueue<Integer> quotients = new LinkedBlockingQueue<>();
    RedisClient client = createClient();
    client.subscribe(List.of(channel("a")), numbers, each -> quotients.add(12 / each.value()));

    publish("a", "3", "three", "0", "4");

    assertThat(List.of(quotients.take(), quotients.take())).containsExactly(4, 3);
    assertThat(client.diagnostics().undecodableMessages()).isOne();
  }

  @Test
  void addingAndRemovingTopicsReusesOneSocket() throws Exception {
    Subscription subscription = createClient().subscribe(List.of(), Codec.STRING, listener);
    for (int i = 0; i < 500; i++) {
      subscription.add(channel("lock:" + i % 2));
      subscription.remove(channel("lock:" + i % 2));
    }
    subscription.add(channel("lock:1"), channel("lock:1"));

    publish("lock:0", "removed");
    publish("lock:1", "1", "2");

    listener.expect("1", "2");
    assertThat(server.clients()).hasSize(getExpectedSocketCount());
  }

  @Test
  void aRefusedTopicFailsTheCallAndAddsNothing() throws Exception {
    RedisClient client = createRestrictedClient("a", "b");
    assertThat(assertFails(Reason.SERVER_ERROR, () -> client.subscribe("secret", listener)))
        .hasMessageContaining("NOPERM");
    assertThat(client.diagnostics().subscriptions()).isZero();
    await().until(() -> server.clients().isEmpty());

    Subscription subscription = client.subscribe("a", listener);
    assertFails(
        Reason.SERVER_ERROR, () -> subscription.add(channel("a"), channel("b"), channel("secret")));

    awaitChannels("a");
    publish("a", "1");
    listener.expect("1");
  }

  @Test
  void overflowIsCountedAndSignalledWhereItHappened() throws Exception {
    assertOverflowIsSignalled(createClient("maxBacklogMessages=2"));
  }

  @Test
  void theBacklogIsBoundedInBytesToo() throws Exception {
    assertOverflowIsSignalled(createClient("maxBacklogBytes=4"));
  }

  private void assertOverflowIsSignalled(RedisClient client) throws InterruptedException {
    client.subscribe("a", listener);
    publish("a", "block");
    listener.expect("block");

    publish("a", "1", "2", "3", "4", "5");
    await().until(() -> client.diagnostics().droppedMessages() == 3);
    listener.unblock();

    listener.expect("1", "2", OVERFLOW);
    publish("a", "6");
    listener.expect("6");
  }

  @Test
  void anOversizedMessageIsSkippedWithoutLosingTheSocket() throws Exception {
    RedisClient client = createClient("maxBulkBytes=1KiB");
    Subscription subscription = client.subscribe("a", listener);

    publish("a", "1", "x".repeat(200_000), "2");
    subscription.add(channel("b"));
    publish("b", "3");

    listener.expect("1", OVERSIZED, "2", "3");
    assertThat(client.diagnostics().droppedMessages()).isOne();
  }

  @Test
  void subscriptionsAreBounded() {
    RedisClient client = createClient("maxSubscriptions=1");
    Subscription first = client.subscribe("a", listener);

    assertThat(assertFails(Reason.LIMIT_EXCEEDED, () -> client.subscribe("b", listener)))
        .hasMessageContaining("maxSubscriptions");
    first.close();
    client.subscribe("b", listener);

    awaitChannels("b");
    assertFails(Reason.CLOSED, () -> first.add(channel("c")));
  }

  @Test
  void aListenerMayChangeAndCloseItsSubscriptionButNotWaitForItself() throws Exception {
    RedisClient client = createClient();
    var subscriptionFuture = new CompletableFuture<Subscription>();
    var refusals = new CompletableFuture<List<Throwable>>();
    subscriptionFuture.complete(
        client.subscribe(
            "a",
            message -> {
              Throwable clientFailure = catchThrowable(client::closeAndWait);
              Throwable subscriptionFailure =
                  catchThrowable(() -> subscriptionFuture.join().closeAndWait(Duration.ofDays(1)));
              subscriptionFuture.join().add(channel("b"));
              subscriptionFuture.join().close();
              refusals.complete(List.of(clientFailure, subscriptionFailure));
            }));

    publish("a", "1");

    assertThat(refusals.get()).extracting("reason").containsOnly(Reason.REFUSED);
    awaitChannels();
    assertThat(client.redis().incr("n")).isOne();
  }

  @Test
  void closingDropsTheBacklogAndCanWaitForTheListener() throws Exception {
    Subscription subscription = createClient().subscribe("a", listener);
    publish("a", "block", "never");
    listener.expect("block");

    assertThat(subscription.closeAndWait(Duration.ofMillis(10))).isFalse();
    listener.unblock();

    assertThat(subscription.closeAndWait(Duration.ofSeconds(30))).isTrue();
    listener.expectNothingMore();
  }

  @Test
  void closingTheClientEndsSubscriptionsAndWaitsForTheirThreads() throws Exception {
    RedisClient client = createClient();
    var thread = new CompletableFuture<Thread>();
    Subscription subscription =
        client.subscribe(
            "a",
            message -> {
              thread.complete(Thread.currentThread());
              listener.onMessage(message);
            });
    publish("a", "block");
    listener.expect("block");

    var closed = CompletableFuture.runAsync(client::closeAndWait);
    awaitChannels();
    assertThat(closed).isNotDone();
    listener.unblock();
    closed.get();

    assertThat(thread.get().isAlive()).isFalse();
    assertFails(Reason.CLOSED, () -> subscription.add(channel("b")));
    assertFails(Reason.CLOSED, () -> client.subscribe("b", listener));
  }

  @Test
  void aSubscriptionKeepsAnUnusedClientOpen() throws Exception {
    ClientRegistry clients = new ClientRegistry();
    try {
      Client subscriber = clients.acquire(createSettings("0"));
      Client idle = clients.acquire(createSettings("1"));
      Subscription subscription =
          subscriber.subscribe(List.of(channel("a")), Codec.STRING, listener);
      clients.release(subscriber);
      clients.release(idle);

      await().until(idle::isClosed);
      publish("a", "1");
      listener.expect("1");

      subscription.close();
      await().until(subscriber::isClosed);
    } finally {
      clients.closeAndWait(Duration.ofSeconds(30));
    }
  }

  private Settings createSettings(String database) {
    return Settings.of(Map.of("url", server.url(), "protocol", protocol, "database", database));
  }
}
