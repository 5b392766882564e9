package io.keyway.redis.it.messaging;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;

/** Runs without a transaction, on a factory that a later deployment defines. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "stream",
          propertyValue = LateFactoryListenerBean.STREAM),
      @ActivationConfigProperty(propertyName = "group", propertyValue = "late"),
      @ActivationConfigProperty(propertyName = "retryDelay", propertyValue = "10ms"),
      @ActivationConfigProperty(
          propertyName = "connectionFactory",
          propertyValue = LateFactory.NAME)
    })
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class LateFactoryListenerBean implements StreamListener {
  static final String STREAM = "late";

  @Override
  public void onMessage(StreamMessage message) {
    if (message.deliveryCount() == 1) {
      throw new IllegalStateException("not yet");
    }
  }
}
