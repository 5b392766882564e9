package io.keyway.redis.client.pubsub;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Topic;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.PushClassifier;
import io.keyway.redis.transport.Role;
import io.keyway.redis.transport.subscriber.PubSubFrames;
import io.keyway.redis.transport.subscriber.SubscriberSocket;
import io.keyway.redis.transport.subscriber.SubscriberSocket.Outcome;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sockets of one subscription, at most one per node, and which topics the servers have
 * confirmed on each. Confined to the event loop.
 */
final class SubscriberSockets {
  private static final Failure UNUSED =
      new Failure(Reason.CLOSED, "the socket has no subscribed topic");

  private final TopicRouter router;
  private final PushClassifier pushClassifier;
  private final BiConsumer<List<Topic>, Failure> onLost;
  private final Map<Node, SubscriberSocket> sockets = new HashMap<>();
  private final BroadcastDeduplicator deduplicator;

  /** No set is empty. */
  private final Map<Topic, Set<Node>> confirmed = new LinkedHashMap<>();

  private @Nullable SubscriberSocket monitoredSocket;
  private volatile boolean connected;

  /** {@code onLost} receives the confirmed topics that are no longer subscribed, and the cause. */
  SubscriberSockets(
      TopicRouter router, PushClassifier pushClassifier, BiConsumer<List<Topic>, Failure> onLost) {
    this.router = router;
    this.pushClassifier = pushClassifier;
    this.onLost = onLost;
    this.deduplicator = new BroadcastDeduplicator(router);
  }

  /** Returns whether any socket is open or opening. Thread-safe. */
  boolean isConnected() {
    return connected;
  }

  /** Returns whether {@code topic} is confirmed on every node that it needs. */
  boolean isSubscribed(Topic topic) {
    return confirmed.containsKey(topic) && getConfirmedNodes(topic).containsAll(selectNodes(topic));
  }

  boolean isSubscribedOn(Node node, Topic topic) {
    return getConfirmedNodes(topic).contains(node);
  }

  private Set<Node> getConfirmedNodes(Topic topic) {
    return confirmed.getOrDefault(topic, Set.of());
  }

  boolean hasNoTopics() {
    return confirmed.isEmpty();
  }

  /** Returns the nodes that {@code topic} needs. It keeps its node, to avoid duplicate messages. */
  Collection<Node> selectNodes(Topic topic) {
    return confirmed.containsKey(topic) && !router.needsEveryPrimary(topic)
        ? getConfirmedNodes(topic)
        : router.selectNodes(topic);
  }

  /** Returns the nodes that {@code topic} needs and that have not confirmed it. */
  Collection<Node> selectMissingNodes(Topic topic) {
    return selectNodes(topic).stream().filter(node -> !isSubscribedOn(node, topic)).toList();
  }

  static Map<Node, List<Topic>> groupByNode(
      Collection<Topic> topics, Function<Topic, Collection<Node>> nodeSelector) {
    Map<Node, List<Topic>> topicsByNode = new LinkedHashMap<>();
    for (Topic topic : topics) {
      for (Node node : nodeSelector.apply(topic)) {
        topicsByNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(topic);
      }
    }
    return topicsByNode;
  }

  /** Subscribes on a node. {@code onConnected} runs before any message, if the node is reached. */
  CompletableFuture<Outcome> subscribe(Node node, List<Topic> topics, Runnable onConnected) {
    SubscriberSocket socket;
    try {
      socket = sockets.computeIfAbsent(node, this::openSocket);
    } catch (RuntimeException e) {
      router.onSocketClosed(node);
      return CompletableFuture.completedFuture(Outcome.failed(Failure.of(e)));
    }
    connected = true;
    topics.forEach(deduplicator::onSubscribe);
    socket.whenReady(onConnected);
    CompletableFuture<Outcome> result = new CompletableFuture<>();
    socket.send(
        PubSubFrames.buildSubscribeCommands(topics),
        outcome -> {
          for (int i = 0; outcome.failure() == null && i < topics.size(); i++) {
            if (!outcome.replies().get(i).isError()) {
              confirmed.computeIfAbsent(topics.get(i), _ -> new HashSet<>()).add(node);
              monitorRole(node, socket);
            }
          }
          result.complete(outcome);
          closeIfUnused(node, socket);
        });
    return result;
  }

  /** Unsubscribes those of {@code topics} that are subscribed, passing each to the callback. */
  void unsubscribe(List<Topic> topics, Consumer<Topic> onUnsubscribed) {
    groupByNode(topics, this::getConfirmedNodes)
        .forEach((node, nodeTopics) -> unsubscribe(node, nodeTopics, onUnsubscribed));
  }

  private void unsubscribe(Node node, List<Topic> topics, Consumer<Topic> onUnsubscribed) {
    SubscriberSocket socket = sockets.get(node);
    if (socket == null) {
      return;
    }
    socket.unsubscribe(
        topics,
        outcome -> {
          if (outcome.problem() != null) {
            socket.close(outcome.problem()); // The only other way to unsubscribe.
          } else {
            removeConfirmed(node, topics).forEach(onUnsubscribed);
            closeIfUnused(node, socket);
          }
        });
  }

  /** Closes the socket on the node, so that its topics are routed again. */
  void closeSocket(Node node, Failure cause) {
    SubscriberSocket socket = sockets.get(node);
    if (socket != null) {
      socket.close(cause);
    }
  }

  /** Closes the sockets on nodes that are no longer primaries of the cluster. */
  void closeObsoleteSockets() {
    for (Node node : sockets.keySet().stream().filter(router::isObsolete).toList()) {
      String message = node.endpoint().address() + " is no longer a primary of the cluster";
      closeSocket(node, new Failure(Reason.REDIRECTED, message));
    }
  }

  void close(Failure cause) {
    List.copyOf(sockets.keySet()).forEach(node -> closeSocket(node, cause));
  }

  private SubscriberSocket openSocket(Node node) {
    return new SubscriberSocket(
        node.endpoint(),
        deduplicator.createFilter(node, pushClassifier),
        (socket, topic) -> onEvicted(node, socket, topic),
        (socket, cause) -> onClosed(node, socket, cause));
  }

  private void monitorRole(Node node, SubscriberSocket socket) {
    if (node.endpoint().role() == Role.STANDALONE && !socket.equals(monitoredSocket)) {
      monitoredSocket = socket;
      DemotionMonitor.start(node, socket);
    }
  }

  private void onEvicted(Node node, SubscriberSocket socket, Topic topic) {
    String message = node.endpoint().address() + " no longer serves its slot";
    onLost.accept(removeConfirmed(node, List.of(topic)), new Failure(Reason.REDIRECTED, message));
    closeIfUnused(node, socket);
  }

  private void onClosed(Node node, SubscriberSocket socket, Failure cause) {
    if (sockets.remove(node, socket)) {
      connected = !sockets.isEmpty();
      deduplicator.onSocketClosed(node);
      router.onSocketClosed(node);
      onLost.accept(removeConfirmed(node, List.copyOf(confirmed.keySet())), cause);
    }
  }

  /** Removes and returns those of {@code topics} that were confirmed on {@code node}. */
  private List<Topic> removeConfirmed(Node node, List<Topic> topics) {
    List<Topic> removed =
        topics.stream().filter(topic -> isSubscribedOn(node, topic)).distinct().toList();
    for (Topic topic : removed) {
      confirmed.computeIfPresent(
          topic, (_, nodes) -> nodes.remove(node) && nodes.isEmpty() ? null : nodes);
      deduplicator.onUnsubscribed(topic, node);
    }
    return removed;
  }

  /** The last socket stays open for the next topic. */
  private void closeIfUnused(Node node, SubscriberSocket socket) {
    if (sockets.size() > 1
        && socket.isIdle()
        && confirmed.values().stream().noneMatch(nodes -> nodes.contains(node))) {
      socket.close(UNUSED);
      onClosed(node, socket, UNUSED);
    }
  }
}
