package io.keyway.redis.sample;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;

/**
 * Ships paid orders and cancels overdue ones. A message can come twice, so each step first checks
 * the order's status. One that keeps failing ends in the dead letters.
 */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = Keys.ORDER_EVENTS),
      @ActivationConfigProperty(propertyName = "group", propertyValue = "order-processor"),
      @ActivationConfigProperty(propertyName = "trimAcknowledged", propertyValue = "true")
    })
public class OrderProcessor implements StreamListener {
  /** The field of a payment's message, with the order's number. */
  static final String PAID = "paid";

  /** The field of the delayed message that signals the payment timeout, with the order as JSON. */
  static final String OVERDUE = "overdue";

  @Inject Orders orders;

  @Override
  public void onMessage(StreamMessage message) {
    Order overdue = message.field(OVERDUE, Orders.ORDER);
    if (overdue != null) {
      orders.cancelIfUnpaid(overdue);
    } else {
      orders.ship(Long.parseLong(requireNonNull(message.field(PAID), "not an order's event")));
    }
  }
}
