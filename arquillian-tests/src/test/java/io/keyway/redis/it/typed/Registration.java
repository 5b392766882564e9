package io.keyway.redis.it.typed;

import io.keyway.redis.messaging.TypedListener;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;

// example
@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(propertyName = "stream", propertyValue = "attempts"))
public class Registration implements TypedListener<Attempt> {
  @Inject Registry registry;

  @Override
  public void onMessage(Attempt attempt) {
    registry.register(attempt);
  }
}
// end
