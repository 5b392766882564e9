package io.keyway.redis.it.messaging;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** Has an unknown activation property. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "s"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = "g"),
      @ActivationConfigProperty(propertyName = "concurency", propertyValue = "4")
    })
public class UnknownPropertyBean implements StreamListener {
  @Override
  public void onMessage(StreamMessage message) {}
}
