package io.keyway.redis;

import java.time.Duration;

/**
 * A listener and its topics, on a dedicated socket. Until it is closed it replaces a lost socket
 * and subscribes again. It is thread-safe, and its listener may call it.
 */
public interface Subscription extends AutoCloseable {
  /**
   * Adds topics on the same socket, and returns when the server has confirmed them. The topics are
   * a set: adding one twice delivers its messages once, and one removal ends it.
   *
   * @throws RedisException if the server rejects a topic or is unreachable; no topic is added then
   */
  void add(Topic... topics);

  /** Removes topics without waiting. Messages that are already in flight are still delivered. */
  void remove(Topic... topics);

  /**
   * Closes the socket and discards the queued messages. It does not wait for a listener call in
   * progress. Closing again does nothing.
   */
  @Override
  void close();

  /**
   * Closes, and waits for a listener call in progress.
   *
   * @return false if the listener was still running at the timeout, or at an interrupt
   * @throws RedisException with reason {@code REFUSED}, without closing, when called from this
   *     subscription's listener or the I/O thread
   */
  boolean closeAndWait(Duration timeout);
}
