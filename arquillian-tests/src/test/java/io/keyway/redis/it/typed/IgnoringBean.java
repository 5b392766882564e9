package io.keyway.redis.it.typed;

import io.keyway.redis.messaging.TypedListener;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** Acknowledges each attempt. */
@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(propertyName = "stream", propertyValue = "attempts"))
public class IgnoringBean implements TypedListener<Attempt> {
  @Override
  public void onMessage(Attempt attempt) {}
}
