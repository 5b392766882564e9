package io.keyway.redis.it.messaging;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** Has a property that WildFly drops for its capital letter. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "s"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = "g"),
      @ActivationConfigProperty(propertyName = "Concurrency", propertyValue = "4")
    })
public class WrongCasePropertyBean implements StreamListener {
  @Override
  public void onMessage(StreamMessage message) {}
}
