package io.keyway.redis.client.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.pool.Node;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.topology.SlotMap;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.transport.subscriber.SubscriberSocket.Outcome;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Selects the node for each topic of one subscription. In a cluster, a shard channel uses the
 * primary of its slot, and a topic that may match keyspace notifications uses every primary. All
 * other topics share a default node until its socket closes. Confined to the event loop.
 */
final class TopicRouter {
  private final Topology topology;
  private final @Nullable Cluster cluster;
  private @Nullable Node defaultNode;
  private @Nullable Node previousNode;

  TopicRouter(Topology topology) {
    this.topology = topology;
    this.cluster = topology instanceof Cluster clusterTopology ? clusterTopology : null;
  }

  /** Calls back with null once {@link #selectNodes} is usable, or with the refresh failure. */
  void whenRoutable(boolean forceRefresh, Consumer<@Nullable Failure> callback) {
    if (cluster == null || (!forceRefresh && cluster.map() != null)) {
      callback.accept(null);
    } else {
      var _ =
          cluster
              .refresh()
              .whenComplete(
                  (_, thrown) -> callback.accept(thrown == null ? null : Failure.of(thrown)));
    }
  }

  boolean needsEveryPrimary(Topic topic) {
    return cluster != null && NotificationChannels.mayMatch(topic);
  }

  List<Node> selectNodes(Topic topic) {
    return needsEveryPrimary(topic) ? listPrimaries() : List.of(selectNode(topic));
  }

  /** Returns whether {@code node} is no longer a primary, and there is one to move to. */
  boolean isObsolete(Node node) {
    List<Node> primaries = listPrimaries();
    return !primaries.contains(node) && primaries.stream().anyMatch(Cluster::isHealthy);
  }

  private List<Node> listPrimaries() {
    SlotMap map = cluster == null ? null : cluster.map();
    return map == null ? List.of() : map.primaries();
  }

  private Node selectNode(Topic topic) {
    SlotMap map =
        cluster != null && topic.kind() == Topic.Kind.SHARD_CHANNEL ? cluster.map() : null;
    SlotMap.Shard shard =
        map == null ? null : map.shardOf(HashSlots.of(topic.name().getBytes(UTF_8)));
    if (shard != null) {
      return shard.primary();
    }
    if (defaultNode == null) {
      defaultNode = cluster != null ? selectDefaultNode(cluster) : topology.selectNode(List.of());
    }
    return defaultNode;
  }

  /** Prefers a primary, since only the slot map shows that a node is still in the cluster. */
  private Node selectDefaultNode(Cluster cluster) {
    List<Node> candidates = new ArrayList<>(listPrimaries());
    Collections.shuffle(candidates);
    return candidates.stream()
        .filter(Cluster::isHealthy)
        .min(Comparator.comparing(node -> node.equals(previousNode)))
        .orElseGet(() -> cluster.selectNodeExcept(previousNode));
  }

  /** Called when the subscription no longer has a socket on {@code node}. */
  void onSocketClosed(Node node) {
    if (node.equals(defaultNode)) {
      previousNode = defaultNode;
      defaultNode = null;
    }
  }

  /** Returns whether {@code reply} only says that the topic's slot has moved or is unassigned. */
  boolean isRedirect(Reply reply) {
    return cluster != null && Redirect.of(reply) != null;
  }

  /** Returns whether a slot map refresh may fix every error. A lost socket is retried once. */
  boolean isRetryable(Outcome outcome, boolean firstAttempt) {
    return outcome.failure() != null
        ? cluster != null && firstAttempt
        : outcome.replies().stream().filter(Reply::isError).allMatch(this::isRedirect);
  }
}
