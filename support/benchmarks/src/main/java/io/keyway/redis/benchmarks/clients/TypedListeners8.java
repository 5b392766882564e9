package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.messaging.TypedListener;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;

/** A typed one of the {@link ListeningBeans}. It does not trim, since its backlog is reread. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "orders-8"),
      @ActivationConfigProperty(propertyName = "group", propertyValue = ConsumedStream.GROUP),
      @ActivationConfigProperty(propertyName = "concurrency", propertyValue = "8"),
      @ActivationConfigProperty(propertyName = "trimAcknowledged", propertyValue = "false")
    })
public class TypedListeners8 implements TypedListener<Order> {
  @Override
  public void onMessage(Order order) {
    ListeningBeans.forwardOrder(order);
  }
}
