package io.keyway.redis;

/**
 * Receives the messages of a {@link Subscription}: one call at a time, in order, and never on the
 * I/O thread. So it may block and call Redis. An exception is logged, and delivery continues.
 *
 * @param <T> the type of the messages' values
 */
@FunctionalInterface
public interface MessageListener<T> {
  /** Why messages may have been missed. */
  enum Gap {
    /**
     * A socket was lost or the subscription has moved to another server, and the server has
     * confirmed the topics again.
     */
    RECONNECTED,
    /** The listener fell behind by {@code maxBacklogMessages} or {@code maxBacklogBytes}. */
    OVERFLOW,
    /** A message was larger than the reply size limit. */
    OVERSIZED
  }

  /** Handles a message. */
  void onMessage(Message<T> message);

  /**
   * Signals that messages may be missing at this point of the sequence. The subscription is already
   * active again, so reload any state that the messages keep up to date.
   */
  default void onGap(Gap cause) {}
}
