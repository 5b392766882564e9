package io.keyway.redis.consumer.typed;

import static io.keyway.redis.Polling.waitUntil;
import static io.keyway.redis.messaging.SendOptions.orderingKey;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyOrderTest extends AbstractTypedTest {
  private static final String ORDER_KEY = KEYS.ordering("default");

  @Test
  void eachKeyIsInOrderAndOneAtATimeAcrossConsumersAndRetries() {
    assertOrderAcrossConsumers(2000);
  }

  @Test
  void keysAreInOrderInACluster() throws Exception {
    try (RedisCluster cluster =
        RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofMinutes(1)).start()) {
      connectTo(cluster.url());
      assertOrderAcrossConsumers(200);
      closeResources();
    }
  }

  private void assertOrderAcrossConsumers(int count) {
    Set<String> runningKeys = ConcurrentHashMap.newKeySet();
    AtomicInteger overlapCount = new AtomicInteger();
    TypedListener<TypedMessage<Integer>> listener =
        message -> {
          if (!runningKeys.add(message.orderingKey())) {
            overlapCount.incrementAndGet();
          }
          LockSupport.parkNanos(20_000); // Widens the window for an overlap.
          boolean fails = message.payload() % 37 == 0 && message.deliveryCount() < 3;
          if (!fails) {
            recordPayload(message);
          }
          runningKeys.remove(message.orderingKey());
          if (fails) {
            throw new IllegalStateException();
          }
        };
    IntStream.range(0, count / 2).forEach(n -> sender.send(n, orderingKey(n % 10)));
    IntStream.range(0, 3).forEach(_ -> startConsumer(listener, "concurrency=4"));
    IntStream.range(count / 2, count).forEach(n -> sender.send(n, orderingKey(n % 10)));

    awaitPayloadCount(count);
    assertThat(overlapCount).hasValue(0);
    assertThat(payloads).hasSize(count).doesNotHaveDuplicates();
    for (int key = 0; key < 10; key++) {
      int remainder = key;
      assertThat(payloads.stream().filter(n -> n % 10 == remainder).toList()).isSorted();
    }
    waitUntil(() -> countPending() == 0 && redis.zcard(ORDER_KEY) == 1); // Only the cursor.
  }

  @Test
  void differentKeysRunInParallel() {
    var allRunning = new CompletableFuture<Void>();
    IntStream.range(0, 8).forEach(n -> sender.send(n, orderingKey(n / 2)));

    startConsumer(
        message -> {
          recordPayload(message);
          allRunning.join();
        },
        "concurrency=6");

    try {
      awaitPayloadCount(4);
      assertThat(payloads).containsExactlyInAnyOrder(0, 2, 4, 6);
    } finally {
      allRunning.complete(null);
    }
    awaitPayloadCount(8);
  }

  @Test
  void aFailingKeyHoldsUpNoOtherAndItsSuccessorsAreNotCounted() {
    AtomicBoolean failing = new AtomicBoolean(true);
    IntStream.range(0, 600).forEach(n -> sender.send(n, orderingKey("failing")));
    sender.send(-1, orderingKey("other"));
    sender.send(-2);
    startConsumer(
        message -> {
          if (message.payload() == 0 && failing.get()) {
            throw new IllegalStateException();
          }
          payloads.add(
              message.payload() > 0 && message.deliveryCount() > 1 ? -99 : message.payload());
        },
        "maxRetryDelay=50ms",
        "maxDeliveries=100000");

    awaitPayloadCount(2);
    assertThat(payloads).containsExactly(-1, -2);
    payloads.clear();

    failing.set(false);
    awaitPayloadCount(600);
    assertThat(payloads).containsExactlyElementsOf(IntStream.range(0, 600).boxed().toList());
  }

  @Test
  void aKeyGoesOnAfterADeadLetter() {
    List.of(1, 2, 3).forEach(n -> sender.send(n, orderingKey("k")));

    startConsumer(
        message -> {
          recordPayload(message);
          switch (message.payload()) {
            case 1 -> throw new IllegalStateException();
            case 2 -> throw new RejectedMessageException("invalid");
            default -> {}
          }
        },
        "maxDeliveries=2",
        "concurrency=3");

    awaitPayloadCount(4);
    assertThat(payloads).containsExactly(1, 1, 2, 3);
  }

  @Test
  void aKeyWaitsForEntriesThatADeadConsumerHadOnlyRead() {
    List.of(1, 2, 3, 4).forEach(n -> sender.send(n, orderingKey("k")));
    sender.send(0, orderingKey("other"));
    readAsDeadConsumer(2);

    startConsumer(this::recordPayload, "claimAfter=1s", "concurrency=4");

    awaitPayloadCount(5);
    assertThat(payloads).filteredOn(n -> n > 0).containsExactly(1, 2, 3, 4);
  }

  @Test
  void aLostIndexIsRebuiltAndAHeadThatAnOperatorAcknowledgedUnblocksItsKey() {
    List.of(1, 2, 3).forEach(n -> sender.send(n, orderingKey("k")));
    readAsDeadConsumer(1);
    startConsumer(this::recordPayload, "claimAfter=1h");
    waitUntil(() -> countPending() == 3 && redis.zcard(ORDER_KEY) == 4);

    redis.del(ORDER_KEY);
    waitUntil(() -> redis.zcard(ORDER_KEY) == 4);
    assertThat(payloads).isEmpty();

    redis.xack(
        KEYS.stream(), "default", List.of(redis.xrange(KEYS.stream(), "-", "+").getFirst().id()));
    awaitPayloadCount(2);
    assertThat(payloads).containsExactly(2, 3);
  }

  @Test
  void aPartitionedConsumerStartsNoHeadThatAnotherMayHaveTakenOver() throws Exception {
    var released = new CompletableFuture<Void>();
    try (FaultRelay relay = FaultRelay.to(server)) {
      // Quick deliveries grow the batch, so that heads wait behind the one that blocks.
      IntStream.range(0, 100).forEach(n -> sender.send(-1));
      IntStream.range(0, 200).forEach(n -> sender.send(n, orderingKey(n % 100)));
      startConsumerAt(
          relay.url() + "?commandTimeout=30s",
          message -> {
            if (message.payload() == 0) {
              relay.blackholeOpenSockets();
              recordPayload(message);
              released.join();
            } else if (message.payload() > 0) {
              recordPayload(message);
            }
          },
          "claimAfter=1s");
      awaitPayloadCount(1);
      AutoCloseable survivor =
          startConsumer(
              message -> {
                if (message.payload() > 0) {
                  recordPayload(message);
                }
              },
              "claimAfter=1s");
      awaitPayloadCount(200);
      survivor.close();

      released.complete(null);
      sender.send(200);
      relay.closeAllSockets();
      waitUntil(() -> payloads.contains(200));
      closeResources();
    } finally {
      released.complete(null);
    }

    assertThat(payloads).hasSize(201).doesNotHaveDuplicates();
  }

  @Test
  void aFullServerIsDrainedInOrder() {
    List<Integer> numbers = IntStream.range(0, 20).boxed().toList();
    numbers.forEach(n -> sender.send(n, orderingKey("k")));
    server.call("XGROUP", "CREATE", KEYS.stream(), "default", "0");
    server.call("CONFIG", "SET", "maxmemory", "1");
    try {
      startConsumer(this::recordPayload, "concurrency=4");

      awaitPayloadCount(20);
      assertThat(payloads).containsExactlyElementsOf(numbers);
    } finally {
      server.call("CONFIG", "SET", "maxmemory", "0");
    }
  }

  @Test
  void messagesWithoutAKeyAreNotIndexed() {
    IntStream.range(0, 100).forEach(sender::send);

    startConsumer(this::recordPayload);

    awaitPayloadCount(100);
    assertThat(server.call("EXISTS", ORDER_KEY)).isEqualTo(0L);
  }

  private static void readAsDeadConsumer(int count) {
    server.call("XGROUP", "CREATE", KEYS.stream(), "default", "0");
    server.call(
        "XREADGROUP",
        "GROUP",
        "default",
        "dead",
        "COUNT",
        "" + count,
        "STREAMS",
        KEYS.stream(),
        ">");
  }
}
