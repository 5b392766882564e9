package io.keyway.redis.it.messaging;

import io.keyway.redis.MessageListener.Gap;
import io.keyway.redis.Redis;
import io.keyway.redis.it.app.Factories;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.messaging.ChannelMessage;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import java.util.List;

/** Appends each message and gap to a Redis list. It uses the container-managed login. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "channels", propertyValue = "news"),
      @ActivationConfigProperty(
          propertyName = "connectionFactory",
          propertyValue = Factories.CONTAINER_LOGIN)
    })
public class ChannelRecorderBean implements ChannelListener {
  static final String RECEIVED_KEY = "news-heard";

  @Inject Redis redis;

  @Override
  public void onMessage(ChannelMessage message) {
    redis.onCommit().rpush(RECEIVED_KEY, List.of(message.channel() + " " + message.value()));
  }

  @Override
  public void onGap(Gap cause) {
    redis.onCommit().rpush(RECEIVED_KEY, List.of(cause.name()));
  }
}
