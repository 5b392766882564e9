package io.keyway.redis.client.pubsub;

import io.keyway.redis.Message;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.PushClassifier;
import io.keyway.redis.transport.subscriber.PubSubFrames;
import java.util.HashMap;
import java.util.Map;

/**
 * A pattern such as {@code *} is subscribed on every primary for their keyspace notifications, and
 * so receives each PUBLISH from all of them. This keeps the copies of one node: the first to
 * deliver one, until its socket closes. Confined to the event loop.
 */
final class BroadcastDeduplicator {
  private final TopicRouter router;
  private final Map<Topic, Node> sourceNodes = new HashMap<>();

  /** If false, no topic can receive duplicates, so messages are not parsed here. */
  private boolean enabled;

  BroadcastDeduplicator(TopicRouter router) {
    this.router = router;
  }

  void onSubscribe(Topic topic) {
    enabled |= topic.kind() == Topic.Kind.PATTERN && router.needsEveryPrimary(topic);
  }

  void onUnsubscribed(Topic topic, Node node) {
    sourceNodes.remove(topic, node);
  }

  void onSocketClosed(Node node) {
    sourceNodes.values().removeIf(node::equals);
  }

  /** Returns a classifier for the socket on {@code node} that drops duplicates. */
  PushClassifier createFilter(Node node, PushClassifier delegate) {
    return new PushClassifier() {
      @Override
      public boolean tryConsume(Reply frame) {
        return (enabled && isDuplicate(node, frame)) || delegate.tryConsume(frame);
      }

      @Override
      public void onOversized(String limit) {
        delegate.onOversized(limit);
      }
    };
  }

  private boolean isDuplicate(Node node, Reply frame) {
    Message<byte[]> message = PubSubFrames.parseMessage(frame);
    return message != null
        && !NotificationChannels.isNotificationChannel(message.channel())
        && router.needsEveryPrimary(message.topic())
        && !node.equals(sourceNodes.computeIfAbsent(message.topic(), _ -> node));
  }
}
