package io.keyway.redis.messaging;

import io.keyway.redis.MessageListener.Gap;

/**
 * A message-driven bean that consumes Pub/Sub channels or keyspace notifications: one message at a
 * time, in order, and at most once.
 */
public interface ChannelListener {
  /** Handles a message. It is not delivered again after an exception or a rollback. */
  void onMessage(ChannelMessage message);

  /** Signals that messages may be missing at this point. The bean is already resubscribed. */
  default void onGap(Gap cause) {}
}
