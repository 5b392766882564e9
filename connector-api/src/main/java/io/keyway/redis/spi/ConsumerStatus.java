package io.keyway.redis.spi;

import org.jspecify.annotations.Nullable;

/**
 * The state of one activated message-driven bean, for metrics and readiness.
 *
 * @see ConsumerRegistry
 */
public interface ConsumerStatus {
  /** Whether a bean can receive messages. A paused bean is {@code ACTIVE}. */
  enum State {
    /** It can receive messages. */
    ACTIVE,
    /** Its factory is not bound, or the latest attempt to read or subscribe failed. */
    DISCONNECTED,
    /** The container has recently failed to call it. */
    UNAVAILABLE,
    /** The server's {@code notify-keyspace-events} disables some of its notifications. */
    NOTIFICATIONS_DISABLED
  }

  /**
   * The counts of a stream's consumer group, across all servers.
   *
   * @param stream the stream's key
   * @param group the group's name
   * @param lag the entries that the group has not read
   * @param pending the entries that it has read and not acknowledged
   * @param deadLetters the length of its dead-letter stream
   */
  record Backlog(String stream, String group, long lag, long pending, long deadLetters) {}

  /** Returns the current state, without blocking. */
  State getState();

  /** Queries Redis. Returns null for a Pub/Sub bean, and while Redis is unreachable. */
  default @Nullable Backlog queryBacklog() {
    return null;
  }
}
