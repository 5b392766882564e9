package io.keyway.redis.it.wildfly;

import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** Rejects an entry with the field "reject", and leaves any other pending. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "${prefix:dev}:orders"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = "billing"),
      @ActivationConfigProperty(propertyName = "retryDelay", propertyValue = "1h")
    })
public class MonitoredBean implements StreamListener {
  @Override
  public void onMessage(StreamMessage message) {
    throw message.field("reject") != null
        ? new RejectedMessageException("rejected")
        : new IllegalStateException("failed");
  }
}
