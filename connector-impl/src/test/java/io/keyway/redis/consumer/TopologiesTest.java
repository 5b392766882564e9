package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.spi.ConsumerStatus.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Consumers on a cluster and behind sentinels. */
class TopologiesTest {
  private static final List<String> HASH_TAG_EDGE_CASES =
      List.of("orders", "{orders}", "{shop}:orders", "a{b", "a}b", "a{}b", "}{", "{}{x}", "鍵");

  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder()
          .withoutReplicas()
          .nodeTimeout(Duration.ofMinutes(1))
          .arguments("--hz", "100", "--notify-keyspace-events", "KEA")
          .start();

  @RegisterExtension final ConsumerExtension beans = new ConsumerExtension();
  private final Set<String> delivered = ConcurrentHashMap.newKeySet();

  @Test
  void derivedKeysAreUniqueAndInTheStreamsSlotForAnyName() {
    List<String> all = new ArrayList<>();
    for (String stream : HASH_TAG_EDGE_CASES) {
      StreamKeys keys = StreamKeys.of(stream);
      var streamKeys =
          List.of(
              keys.deadLetters("{g}"), keys.retries("{g}"), keys.delayed(), keys.delayedFields());
      assertThat(streamKeys).allMatch(key -> cluster.slotOf(key) == cluster.slotOf(stream));
      all.addAll(streamKeys);
    }
    assertThat(all).doesNotHaveDuplicates();
  }

  @Test
  void aDelayedMessageIsRetriedDeadLetteredAndReplayedAcrossASlotMigration() {
    String stream = "a}b";
    StreamConsumer consumer =
        beans.startStreamConsumer(
            cluster.url(),
            message -> {
              throw new IllegalStateException();
            },
            "stream=" + stream,
            "group={g}",
            "maxDeliveries=2",
            "retryDelay=1ms");
    try (RedisClient client = RedisClient.create(cluster.url())) {
      var delayed = DelayedMessages.to(stream);
      client.redis().execute(delayed.schedule("m", Duration.ZERO, Map.of("n", "1")));
    }
    await().until(() -> consumer.counters().deadLettered().sum() == 1);

    int slot = cluster.slotOf(stream);
    RedisServer owner = cluster.findSlotOwner(slot);
    cluster.moveSlot(slot, cluster.nodes().get((cluster.nodes().indexOf(owner) + 1) % 3));

    assertThat(consumer.replayDeadLetters(1)).isEqualTo(1);
    await().until(() -> consumer.counters().deadLettered().sum() == 2);
  }

  @Test
  void receivesEveryPrimarysNotificationsAndEachChannelMessageOnce() {
    RecordingChannelListener listener = new RecordingChannelListener();
    beans.startChannelConsumer(cluster.url(), listener, "keyEvents=set", "channels=news");
    List<String> expected = new ArrayList<>(List.of("news hello"));

    cluster.nodes().get(0).call("PUBLISH", "news", "hello");
    for (String key : List.of("a", "b", "c")) {
      cluster.findSlotOwner(cluster.slotOf(key)).call("SET", key, "x");
      expected.add("__keyevent@0__:set " + key);
    }

    await()
        .untilAsserted(
            () -> assertThat(listener.lines).containsExactlyInAnyOrderElementsOf(expected));
  }

  @Test
  void aPrimaryThatRejectsNotificationsAtTheStartDoesNotDelayTheOthers() {
    RedisServer restricted = cluster.findSlotOwner(cluster.slotOf("a"));
    RecordingChannelListener listener = new RecordingChannelListener();
    restricted.call("ACL", "SETUSER", "default", "-psubscribe");
    try {
      RedisServer other = cluster.findSlotOwner(cluster.slotOf("b"));
      long subscribeCount = other.countCommandCalls("psubscribe");
      beans.start(beans.createChannelConsumer(cluster.url(), listener, "keyEvents=set"));
      await().until(() -> other.countCommandCalls("psubscribe") > subscribeCount);
      other.call("SET", "b", "x");
      listener.awaitLines("__keyevent@0__:set b");
    } finally {
      restricted.call("ACL", "SETUSER", "default", "+psubscribe");
    }

    await().until(() -> listener.lines.contains("RECONNECTED"));
    restricted.call("SET", "a", "x");
    await().until(() -> listener.lines.contains("__keyevent@0__:set a"));
  }

  @Test
  void anyPrimaryWithoutNotificationsIsReported() {
    for (RedisServer primary : cluster.nodes()) {
      primary.call("CONFIG", "SET", "notify-keyspace-events", "");
      try {
        var consumer =
            beans.startChannelConsumer(
                cluster.url(), new RecordingChannelListener(), "keyEvents=set");

        assertThat(consumer.getState()).isEqualTo(State.NOTIFICATIONS_DISABLED);
      } finally {
        primary.call("CONFIG", "SET", "notify-keyspace-events", "KEA");
      }
    }
  }

  @Test
  void receivesShardChannelMessages() {
    RedisServer owner = cluster.findSlotOwner(cluster.slotOf("cart"));
    owner.assumeCommand("spublish");
    RecordingChannelListener listener = new RecordingChannelListener();
    beans.startChannelConsumer(cluster.url(), listener, "shardChannels=cart");

    owner.call("SPUBLISH", "cart", "changed");

    listener.awaitLines("cart changed");
  }

  @Test
  void itFollowsASentinelFailover() {
    try (SentinelGroup group = SentinelGroup.start()) {
      StreamConsumer consumer = consumeAt(group.url());
      addAndAwaitDelivery(group.primary(), "before");

      addAndAwaitDelivery(group.failOver(), "after");

      consumer.stopAndWait();
    }
  }

  @Test
  @Tag("crashes")
  void itFollowsAClusterWhosePrimaryDies() {
    try (RedisCluster failing =
        RedisCluster.builder().arguments("--notify-keyspace-events", "KEA").start()) {
      RedisServer primary = failing.findSlotOwner(failing.slotOf("s"));
      RedisServer replica = failing.findReplica(primary);
      RecordingChannelListener listener = new RecordingChannelListener();
      beans.startChannelConsumer(failing.url(), listener, "keyspace=s");
      consumeAt(failing.url());
      addAndAwaitDelivery(primary, "before");

      primary.stop();

      await().until(() -> listener.lines.contains("RECONNECTED"));
      await().until(() -> replica.call("CLUSTER", "INFO").toString().contains("cluster_state:ok"));
      listener.lines.clear();
      addAndAwaitDelivery(replica, "after");
      await().until(() -> listener.lines.contains("__keyspace@0__:s xadd"));
    }
  }

  private StreamConsumer consumeAt(String url) {
    return beans.startStreamConsumer(
        url, message -> delivered.add(message.field("n")), "stream=s", "group=g");
  }

  private void addAndAwaitDelivery(RedisServer primary, String value) {
    primary.call("XADD", "s", "*", "n", value);
    await().until(() -> delivered.contains(value));
  }
}
