package io.keyway.redis.it.transactions;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * Appends each delivery count to the list named by the entry's id, with {@code onCommit()} on the
 * factory of its field "level". The field "first" selects the failure of the first delivery.
 */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "stream",
          propertyValue = DeliveryRecorderBean.STREAM),
      @ActivationConfigProperty(propertyName = "group", propertyValue = DeliveryRecorderBean.GROUP),
      @ActivationConfigProperty(propertyName = "retryDelay", propertyValue = "10ms")
    })
public class DeliveryRecorderBean implements StreamListener {
  public static final String STREAM = "bookings";
  public static final String GROUP = "bookkeepers";

  @Resource TransactionSynchronizationRegistry registry;

  @Override
  public void onMessage(StreamMessage message) {
    try (RedisConnection redis = lookUpFactory(message.field("level")).getConnection()) {
      redis.onCommit().rpush(message.id(), List.of("" + message.deliveryCount()));
      switch (message.deliveryCount() == 1 ? message.field("first") : "nothing") {
        case "rollback" -> registry.setRollbackOnly();
        case "timeout" -> awaitTransactionTimeout();
        case "refused-block" -> redis.onCommit().execute(Command.of("SET", "without-a-value"));
        case "failed-command" -> redis.onCommit().incr(message.id());
        default -> {}
      }
    } catch (NamingException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("BanJNDI") // The test supplies the name.
  private static RedisConnectionFactory lookUpFactory(String level) throws NamingException {
    return InitialContext.doLookup(TransactionLevelFactories.PREFIX + level);
  }

  /** Returns normally, so that only the transaction's outcome signals the failure. */
  private void awaitTransactionTimeout() throws InterruptedException {
    CountDownLatch completed = new CountDownLatch(1);
    registry.registerInterposedSynchronization(
        new Synchronization() {
          @Override
          public void beforeCompletion() {}

          @Override
          public void afterCompletion(int status) {
            completed.countDown();
          }
        });
    var _ = completed.await(1, MINUTES);
  }
}
