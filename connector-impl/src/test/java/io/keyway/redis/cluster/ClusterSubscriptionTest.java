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
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscriptions while slots move and nodes are lost. */
class ClusterSubscriptionTest {
  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder().acl().nodeTimeout(Duration.ofSeconds(60)).start();

  final RecordingListener listener = new RecordingListener();
  RedisClient client;

  @AfterEach
  void closingLeavesNoSocket() {
    if (client != null) {
      client.closeAndWait();
    }
    await().until(() -> findSubscribedNodes().isEmpty());
  }

  private Subscription subscribe(String settings, List<Topic> topics) {
    client = RedisClient.create(cluster.url() + settings);
    return client.subscribe(topics, Codec.STRING, listener);
  }

  private static List<Topic> shardChannels(String... names) {
    cluster.primaries().get(0).assumeCommand("SSUBSCRIBE");
    return Stream.of(names).map(Topic::shardChannel).toList();
  }

  private static RedisServer ownerOf(String channel) {
    return cluster.findSlotOwner(cluster.slotOf(channel));
  }

  /** Returns a node once for each subscribed socket on it. */
  private static List<RedisServer> findSubscribedNodes() {
    return cluster.nodes().stream()
        .filter(RedisServer::isResponsive)
        .flatMap(node ->
            node.clients().stream()
                .filter(each -> each.get("flags").contains("P"))
                .map(each -> node))
        .toList();
  }

  private void assertDelivered(String... shardChannels) throws InterruptedException {
    for (String channel : shardChannels) {
      ownerOf(channel).call("SPUBLISH", channel, "on " + channel);
      listener.expect("on " + channel);
    }
  }

  private static void forceFailover(RedisServer replica) {
    replica.call("CLUSTER", "FAILOVER", "TAKEOVER");
    cluster.awaitHealthy();
  }

  @Test
  void channelsAndPatternsShareOneNodeAndSurviveItsLoss() throws Exception {
    subscribe(
        "&heartbeatInterval=200ms&commandTimeout=2s",
        List.of(Topic.channel("news"), Topic.pattern("sport.*")));
    for (RedisServer node : cluster.primaries()) {
      node.call("PUBLISH", "news", node.address());
      listener.expect(node.address());
    }
    assertThat(findSubscribedNodes()).hasSize(1);
    RedisServer failedNode = findSubscribedNodes().get(0);

    failedNode.suspend();
    try {
      listener.expect(RECONNECTED);
      cluster.primaries().get(0).call("PUBLISH", "sport.chess", "mate");
      listener.expect("mate");
    } finally {
      failedNode.resume();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void shardChannelsTakeOneSocketPerNode(String protocol) throws Exception {
    String[] names = IntStream.range(0, 30).mapToObj(i -> "c" + i).toArray(String[]::new);
    Subscription subscription = subscribe("&protocol=" + protocol, shardChannels(names));

    assertDelivered(names);
    assertThat(findSubscribedNodes()).containsExactlyInAnyOrderElementsOf(cluster.primaries());

    subscription.remove(shardChannels(names).stream().skip(1).toArray(Topic[]::new));
    await().until(() -> findSubscribedNodes().equals(List.of(ownerOf("c0"))));
    assertDelivered("c0");
    listener.expectNothingMore();
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void aShardChannelFollowsItsSlotWithoutResubscribingOthers(String protocol) throws Exception {
    subscribe("&protocol=" + protocol, shardChannels("a", "d"));
    RedisServer source = ownerOf("a");
    assertThat(ownerOf("d")).isSameAs(source);
    long subscribeCount = source.countCommandCalls("ssubscribe");

    cluster.moveSlot(cluster.slotOf("a"), ownerOf("b"));
    listener.expect(RECONNECTED);
    assertDelivered("a", "d");
    assertThat(source.countCommandCalls("ssubscribe")).isEqualTo(subscribeCount);

    cluster.moveSlot(cluster.slotOf("a"), source);
    listener.expect(RECONNECTED);
    assertDelivered("a", "d");
    assertThat(client.diagnostics().interruptedSubscriptions()).isZero();
    cluster.awaitHealthy();
  }

  @Test
  void addingFollowsARedirect() throws Exception {
    Subscription subscription = subscribe("", shardChannels("b"));
    cluster.moveSlot(cluster.slotOf("e"), ownerOf("c"));

    subscription.add(Topic.shardChannel("e"));

    assertDelivered("e", "b");
    cluster.awaitHealthy();
  }

  @Test
  void noTopicIsAddedIfOneNodeRejectsOne() {
    List<Topic> topics = shardChannels("a", "b");
    RedisServer restricted = ownerOf("a");
    restricted.call("ACL", "SETUSER", "app", "resetchannels");
    try {
      Subscription subscription = subscribe("", List.of());

      assertThatThrownBy(() -> subscription.add(topics.toArray(Topic[]::new)))
          .hasMessageContaining("NOPERM");
      await().until(() -> findSubscribedNodes().isEmpty());
    } finally {
      restricted.call("ACL", "SETUSER", "app", "allchannels");
    }
  }

  @Test
  void aShardChannelFollowsAFailoverWhileOtherShardsDeliver() throws Exception {
    subscribe("&heartbeatInterval=200ms&commandTimeout=2s", shardChannels("a", "b"));
    RedisServer primary = ownerOf("a");
    RedisServer replica = cluster.findReplica(primary);

    primary.suspend();
    try {
      await().until(() -> client.diagnostics().interruptedSubscriptions() == 1);
      assertDelivered("b");
      forceFailover(replica);
      listener.expect(RECONNECTED);
      assertDelivered("a", "b");
    } finally {
      primary.resume();
      cluster.awaitHealthy();
    }
  }
}
