package io.keyway.redis.messaging;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.StreamSender;
import java.util.Map;

/**
 * Sends typed messages to one stream, for a {@link TypedListener}. It is thread-safe.
 *
 * <pre>
 * &#64;Inject &#64;RedisStream("attempts") MessageSender&lt;Attempt&gt; attempts;
 *
 * attempts.send(attempt, SendOptions.orderingKey(cargoId));
 * </pre>
 *
 * @param <T> the payload's type
 */
@FunctionalInterface
public interface MessageSender<T> {
  /**
   * Returns a sender for use without injection. In a Jakarta transaction, its sends have the
   * guarantees of the factory's {@code transactionLevel}.
   *
   * @param stream the stream's name, without the namespace
   */
  static <T> MessageSender<T> of(RedisConnectionFactory factory, String stream, Codec<T> codec) {
    return new StreamSender<>(factory, stream, codec, Map::of);
  }

  /** As {@link #send(Object, SendOptions)}, with no options. */
  default void send(T payload) {
    send(payload, SendOptions.NONE);
  }

  /**
   * Encodes {@code payload} now, and sends it when the thread's Jakarta transaction commits.
   * Outside a transaction, returns once Redis has stored it.
   *
   * @throws RedisException with reason {@code CODEC} if {@code payload} could not be read back, or
   *     with another if Redis or the transaction does not accept it
   */
  void send(T payload, SendOptions options);
}
