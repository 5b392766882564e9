package io.keyway.redis.it.messaging;

import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.messaging.ChannelMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** Inherits the default {@code onGap}. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "patterns", propertyValue = "new?")
    })
public class PatternListenerBean implements ChannelListener {
  @Override
  public void onMessage(ChannelMessage message) {}
}
