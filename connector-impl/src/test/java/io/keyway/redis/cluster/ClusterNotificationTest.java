package io.keyway.redis.cluster;

import static io.keyway.redis.MessageListener.Gap.RECONNECTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.client.pubsub.RecordingListener;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keyspace notifications, which a node sends only to its own subscribers, and removed nodes. */
class ClusterNotificationTest {
  private static final Topic SET_EVENTS = Topic.channel("__keyevent@0__:set");

  /** One key of each shard. */
  private static final List<String> KEYS = List.of("a", "b", "c");

  @AutoClose static final RedisCluster cluster = startCluster();

  final RecordingListener listener = new RecordingListener();
  RedisClient client;

  private static RedisCluster startCluster() {
    return RedisCluster.builder()
        .acl()
        .nodeTimeout(Duration.ofSeconds(60))
        .arguments("--notify-keyspace-events", "E$")
        .start();
  }

  @AfterEach
  void closeClient() {
    client.closeAndWait();
    await().until(() -> listSubscribedNodes(cluster).isEmpty());
  }

  private Subscription subscribe(String url, Topic... topics) {
    client = RedisClient.create(url);
    return client.subscribe(List.of(topics), Codec.STRING, listener);
  }

  private static List<RedisServer> listSubscribedNodes(RedisCluster cluster) {
    return cluster.nodes().stream()
        .filter(node -> node.clients().stream().anyMatch(each -> each.get("flags").contains("P")))
        .toList();
  }

  private static RedisServer findOwner(String key) {
    return cluster.findSlotOwner(cluster.slotOf(key));
  }

  private void assertEveryShardIsReceived() throws InterruptedException {
    for (String key : KEYS) {
      findOwner(key).call("SET", key, "x");
      assertThat(listener.nextValue()).isEqualTo(key);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CHANNEL, __keyevent@0__:set, resp3",
    "PATTERN, __keyevent@*__:set, resp2",
    "PATTERN, __key*__:*, resp3",
    "PATTERN, *:set, resp3",
    "PATTERN, ?[_x]\\key*, resp3"
  })
  void notificationsComeFromEveryPrimary(Topic.Kind kind, String name, String protocol)
      throws Exception {
    Topic topic = new Topic(kind, name);
    Subscription subscription = subscribe(cluster.url() + "&protocol=" + protocol, topic);

    assertEveryShardIsReceived();

    subscription.remove(topic);
    await().until(() -> listSubscribedNodes(cluster).isEmpty());
    listener.expectNothingMore();
  }

  @Test
  void aPatternThatAlsoMatchesPublishedMessagesReceivesEachOnce() throws Exception {
    subscribe(cluster.url(), Topic.pattern("*"));
    List<Object> received = new ArrayList<>();

    for (String key : KEYS) {
      findOwner(key).call("PUBLISH", "news", "from " + key);
      received.add(listener.next());
    }

    assertThat(received).containsExactly("from a", "from b", "from c");
    assertEveryShardIsReceived();
    listener.expectNothingMore();
  }

  @Test
  void aTopicIsRefusedIfOnePrimaryRejectsIt() {
    RedisServer restricted = findOwner("a");
    restricted.call("ACL", "SETUSER", "app", "resetchannels");
    try {
      Subscription subscription = subscribe(cluster.url());

      assertThatThrownBy(() -> subscription.add(SET_EVENTS)).hasMessageContaining("NOPERM");
      await().until(() -> listSubscribedNodes(cluster).isEmpty());
    } finally {
      restricted.call("ACL", "SETUSER", "app", "allchannels");
    }
  }

  @Test
  void otherPrimariesDeliverWhileOneIsInterrupted() throws Exception {
    subscribe(cluster.url(), SET_EVENTS);
    RedisServer restricted = findOwner("a");
    restricted.call("ACL", "SETUSER", "app", "resetchannels");
    try {
      restricted.call("CLIENT", "KILL", "TYPE", "pubsub"); // Redis 6.2 keeps the socket open.
      await().until(() -> client.diagnostics().interruptedSubscriptions() == 1);
      findOwner("b").call("SET", "b", "x");
      listener.expect("b");
    } finally {
      restricted.call("ACL", "SETUSER", "app", "allchannels");
    }

    listener.expect(RECONNECTED);
    assertEveryShardIsReceived();
  }

  @Test
  void notificationsFollowAFailoverThatClosesNoSocket() throws Exception {
    subscribe(cluster.url(), SET_EVENTS);

    cluster.failOverTo(cluster.findReplica(findOwner("a")));

    listener.expect(RECONNECTED);
    await().until(() -> listSubscribedNodes(cluster).equals(cluster.primaries()));
    assertEveryShardIsReceived();
  }

  @Test
  @Tag("crashes")
  void notificationsFollowAShardThatJoinsAndLeaves() throws Exception {
    String[] arguments = {
      "--cluster-enabled",
      "yes",
      "--cluster-allow-replica-migration",
      "no",
      "--notify-keyspace-events",
      "E$"
    };
    try (RedisCluster resized =
            RedisCluster.builder().withoutReplicas().arguments(arguments).start();
        RedisServer joining = RedisServer.start(arguments)) {
      subscribe(resized.url(), SET_EVENTS);
      RedisServer source = resized.findSlotOwner(resized.slotOf("a"));
      String slot = "" + resized.slotOf("a");
      String joiningId = String.valueOf(joining.call("CLUSTER", "MYID"));
      List<RedisServer> nodes = new ArrayList<>(resized.nodes());
      nodes.forEach(node -> node.call("CLUSTER", "MEET", "127.0.0.1", "" + joining.port()));
      nodes.addFirst(joining);

      assignSlot(nodes, joining, slot, joiningId);
      listener.expect(RECONNECTED);
      await().ignoreExceptions().until(() -> "OK".equals(joining.call("SET", "a", "x")));
      assertThat(listener.nextValue()).isEqualTo("a");

      joining.call("DEL", "a");
      assignSlot(nodes, source, slot, resized.idOf(source));
      listener.expect(RECONNECTED);
      await().until(() -> client.diagnostics().interruptedSubscriptions() == 0);
      source.call("SET", "a", "x");
      assertThat(listener.nextValue()).isEqualTo("a");
    }
  }

  private static List<String> readCurrentEpoch(RedisServer node) {
    return String.valueOf(node.call("CLUSTER", "INFO"))
        .lines()
        .filter(line -> line.startsWith("cluster_current_epoch"))
        .toList();
  }

  /** Assigns an empty slot to {@code owner} on every node. */
  private static void assignSlot(
      List<RedisServer> nodes, RedisServer owner, String slot, String ownerId) {
    for (RedisServer node : nodes) {
      await()
          .until(() ->
              String.valueOf(node.call("CLUSTER", "NODES"))
                      .lines()
                      .filter(line -> line.contains("master"))
                      .count()
                  == nodes.size());
    }
    // The owner must know the highest epoch to exceed it.
    await()
        .until(() ->
            nodes.stream().map(ClusterNotificationTest::readCurrentEpoch).distinct().count() == 1);
    owner.call("CLUSTER", "BUMPEPOCH");
    owner.call("CLUSTER", "SETSLOT", slot, "NODE", ownerId);
    nodes.forEach(node -> node.call("CLUSTER", "SETSLOT", slot, "NODE", ownerId));
  }

  @Test
  @Tag("crashes")
  void aChannelMovesOffARemovedNode() throws Exception {
    try (RedisCluster shrinking = startCluster()) {
      subscribe(shrinking.url(), Topic.channel("news"));
      RedisServer removed = listSubscribedNodes(shrinking).getFirst();
      RedisServer successor = shrinking.findReplica(removed);

      shrinking.failOverTo(successor);
      shrinking.nodes().stream()
          .filter(node -> node != removed)
          .forEach(node -> node.call("CLUSTER", "FORGET", shrinking.idOf(removed)));
      removed.call("CLUSTER", "RESET", "SOFT");

      listener.expect(RECONNECTED);
      successor.call("PUBLISH", "news", "hello");
      assertThat(listener.nextValue()).isEqualTo("hello");
      assertThat(listSubscribedNodes(shrinking)).doesNotContain(removed);
    }
  }
}
