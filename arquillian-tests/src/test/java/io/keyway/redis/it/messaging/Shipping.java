package io.keyway.redis.it.messaging;

import io.keyway.redis.Redis;
import io.keyway.redis.it.app.LoaderReporter;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.ApplicationException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.resource.ConnectionFactoryDefinition;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Ends each entry's first delivery as its field "do" says, and lists the ones that committed. */
@ConnectionFactoryDefinition(
    name = Shipping.FACTORY,
    resourceAdapter = "redis",
    interfaceName = "io.keyway.redis.RedisConnectionFactory",
    transactionSupport = TransactionSupportLevel.NoTransaction,
    properties = "url=${redis.url}")
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "connectionFactory",
          propertyValue = Shipping.FACTORY),
      @ActivationConfigProperty(propertyName = "stream", propertyValue = Shipping.STREAM),
      @ActivationConfigProperty(
          propertyName = "group",
          propertyValue = "${shipping.group:shipping}"),
      @ActivationConfigProperty(propertyName = "retryDelay", propertyValue = "10ms"),
      @ActivationConfigProperty(propertyName = "maxDeliveries", propertyValue = "2")
    })
public class Shipping implements StreamListener {
  static final String FACTORY = "java:app/redis/shipping";
  static final String STREAM = "parcels";
  static final String SHIPPED = "parcels-shipped";
  static final String ACCEPT_POISON_KEY = "parcels-cured";

  /** The server commits after one of these. */
  @ApplicationException
  public static class DeclinedException extends RuntimeException {}

  @Inject Redis redis;
  @Resource MessageDrivenContext context;
  @Resource TransactionSynchronizationRegistry registry;

  @Override
  public void onMessage(StreamMessage message) {
    String action = message.field("do");
    redis.onCommit().rpush(SHIPPED, List.of(action + " " + message.deliveryCount()));
    if (action.equals("poison") && redis.get(ACCEPT_POISON_KEY) == null) {
      throw new IllegalStateException("cannot ship this");
    }
    if (action.equals("roll-back")) {
      String name = "follow-up-" + message.deliveryCount();
      redis
          .onCommit()
          .execute(DelayedMessages.to(STREAM).schedule(name, Duration.ZERO, Map.of("do", name)));
    }
    switch (message.deliveryCount() == 1 ? action : "succeed") {
      case "throw" -> throw new IllegalStateException("not yet");
      case "decline" -> throw new DeclinedException();
      case "reject" -> throw new RejectedMessageException("unknown parcel");
      case "fail-write" -> redis.onCommit().incr(STREAM);
      case "roll-back" -> context.setRollbackOnly();
      case "fail-commit" ->
          registry.registerInterposedSynchronization(new FailingSynchronization());
      case "report" -> redis.rpush(SHIPPED, describeThreadContext());
      default -> {}
    }
  }

  private static List<String> describeThreadContext() {
    Thread thread = Thread.currentThread();
    return List.of(
        "own loader: " + LoaderReporter.isContextLoader(),
        "container thread: " + !thread.getName().startsWith("keyway"));
  }

  private static final class FailingSynchronization implements Synchronization {
    @Override
    public void beforeCompletion() {
      throw new IllegalStateException("vetoed");
    }

    @Override
    public void afterCompletion(int status) {}
  }
}
