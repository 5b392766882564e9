package io.keyway.redis.it.messaging;

import io.keyway.redis.Redis;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;

/** Sets the bit at each entry's number in a bitmap, and throws for a non-numeric entry. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = BitmapListenerBean.STREAM),
      @ActivationConfigProperty(propertyName = "group", propertyValue = BitmapListenerBean.GROUP),
      @ActivationConfigProperty(propertyName = "concurrency", propertyValue = "8"),
      @ActivationConfigProperty(propertyName = "maxDeliveries", propertyValue = "6"),
      @ActivationConfigProperty(propertyName = "retryDelay", propertyValue = "200ms"),
      @ActivationConfigProperty(propertyName = "claimAfter", propertyValue = "3s")
    })
public class BitmapListenerBean implements StreamListener {
  public static final String STREAM = "numbers";
  static final String GROUP = "tickers";
  public static final String BITMAP_KEY = "ticked";

  @Inject Redis redis;

  @Override
  public void onMessage(StreamMessage message) {
    redis.execute("SETBIT", BITMAP_KEY, "" + Long.parseLong(message.field("n")), "1").orThrow();
  }
}
