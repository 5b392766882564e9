package io.keyway.redis.messaging;

/**
 * A message-driven bean that consumes a stream in a consumer group, at least once.
 *
 * <pre>
 * &#64;MessageDriven(activationConfig = {
 *   &#64;ActivationConfigProperty(propertyName = "stream", propertyValue = "orders"),
 *   &#64;ActivationConfigProperty(propertyName = "group", propertyValue = "shipping")
 * })
 * public class Shipping implements StreamListener { ... }
 * </pre>
 */
public interface StreamListener {
  /**
   * Handles an entry, which is acknowledged once this has returned and its transaction has
   * committed. After an exception or a rollback it is delivered again, up to {@code maxDeliveries}
   * times in all. {@link RejectedMessageException} makes it a dead letter at once.
   */
  void onMessage(StreamMessage message);
}
