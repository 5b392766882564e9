package io.keyway.redis.messaging;

/**
 * A message-driven bean that receives what a {@link MessageSender} sends, at least once.
 *
 * <pre>
 * &#64;MessageDriven(activationConfig =
 *     &#64;ActivationConfigProperty(propertyName = "stream", propertyValue = "attempts"))
 * public class Registration implements TypedListener&lt;Attempt&gt; {
 *   public void onMessage(Attempt attempt) { ... }
 * }
 * </pre>
 *
 * @param <T> the payload's type, or a {@link TypedMessage} of it
 */
@FunctionalInterface
public interface TypedListener<T> {
  /**
   * Handles a message, which is acknowledged once this has returned and its transaction has
   * committed. After an exception or a rollback it is delivered again, up to {@code maxDeliveries}
   * times in all.
   *
   * @throws RejectedMessageException to make the message a dead letter at once
   */
  void onMessage(T message);
}
