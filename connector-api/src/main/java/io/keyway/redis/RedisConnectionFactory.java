package io.keyway.redis;

import io.keyway.redis.toolkit.Toolkit;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * The source of connections to one Redis or Valkey deployment. It is thread-safe. Inject it in a
 * container, or create a {@link RedisClient} without one.
 *
 * <pre>{@code
 * try (RedisConnection connection = factory.getConnection()) {
 *   return connection.incr("visits:" + page);
 * }
 * }</pre>
 */
public interface RedisConnectionFactory {
  /** Returns a connection that shares a socket until it needs an exclusive one. */
  RedisConnection getConnection();

  /** Returns a connection logged in as the given user. Different logins never share a socket. */
  RedisConnection getConnection(String username, String password);

  /**
   * Returns a connection that holds a lease (a pooled socket for its exclusive use) from the start,
   * waiting up to {@code acquireTimeout} for one.
   */
  RedisConnection lease();

  /** As {@link #lease()}, waiting up to the given time. */
  RedisConnection lease(Duration acquireTimeout);

  /** Returns the typed commands of this factory, for calls that need no connection of their own. */
  Redis redis();

  /** Returns the locks, rate limiters and other patterns that are built on this factory. */
  Toolkit toolkit();

  /**
   * Subscribes to a channel of text messages.
   *
   * <pre>{@code
   * Subscription news = factory.subscribe("news", message -> show(message.value()));
   * }</pre>
   *
   * @see #subscribe(Collection, Codec, MessageListener)
   */
  default Subscription subscribe(String channel, MessageListener<String> listener) {
    return subscribe(Topic.channel(channel), listener);
  }

  /** As {@link #subscribe(Collection, Codec, MessageListener)}, for one topic of text messages. */
  default Subscription subscribe(Topic topic, MessageListener<String> listener) {
    return subscribe(List.of(topic), Codec.STRING, listener);
  }

  /**
   * Subscribes on a dedicated socket, and returns when the server has confirmed every topic. The
   * listener's first call can come before that. A message that the codec cannot decode is skipped,
   * and counted in {@link #diagnostics()}.
   *
   * @param topics may be empty, and then the first {@link Subscription#add} opens the socket
   * @throws RedisException if the server refuses a topic or cannot be reached, or with reason
   *     {@code LIMIT_EXCEEDED} if {@code maxSubscriptions} are open
   */
  <T> Subscription subscribe(Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener);

  /** Returns a snapshot of this factory's sockets and counters. */
  Diagnostics diagnostics();
}
