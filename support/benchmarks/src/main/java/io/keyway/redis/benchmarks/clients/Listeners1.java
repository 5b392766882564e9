package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** One of the {@link ListeningBeans}, all on defaults. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "keyway-inbox-1"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = ConsumedStream.GROUP)
    })
public class Listeners1 implements StreamListener {
  @Override
  public void onMessage(StreamMessage message) {
    ListeningBeans.forwardMessage(message);
  }
}
