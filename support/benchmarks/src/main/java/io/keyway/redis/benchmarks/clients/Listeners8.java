package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** One of the {@link ListeningBeans}, which takes eight entries at a time. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "keyway-inbox-8"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = ConsumedStream.GROUP),
      @ActivationConfigProperty(propertyName = "concurrency", propertyValue = "8")
    })
public class Listeners8 implements StreamListener {
  @Override
  public void onMessage(StreamMessage message) {
    ListeningBeans.forwardMessage(message);
  }
}
