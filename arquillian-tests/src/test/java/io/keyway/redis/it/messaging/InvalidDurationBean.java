package io.keyway.redis.it.messaging;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** Has a {@code retryDelay} without a unit. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "s"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = "g"),
      @ActivationConfigProperty(propertyName = "retryDelay", propertyValue = "500")
    })
public class InvalidDurationBean implements StreamListener {
  @Override
  public void onMessage(StreamMessage message) {}
}
