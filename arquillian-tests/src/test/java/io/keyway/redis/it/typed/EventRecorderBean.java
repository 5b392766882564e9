package io.keyway.redis.it.typed;

import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptors;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The server calls the bridge method, and must still apply the typed method's annotations. */
@MessageDriven(
    activationConfig = @ActivationConfigProperty(propertyName = "stream", propertyValue = "events"))
public class EventRecorderBean implements TypedListener<TypedMessage<Event>> {
  record Delivery(TypedMessage<Event> message, boolean transacted, int interceptionCount) {}

  static final BlockingQueue<Delivery> DELIVERIES = new LinkedBlockingQueue<>();

  private static final ThreadLocal<Integer> INTERCEPTION_COUNT = ThreadLocal.withInitial(() -> 0);

  /** Counts the interceptions of the current call. */
  public static class Counter {
    @AroundInvoke
    Object countInterception(InvocationContext invocation) throws Exception {
      INTERCEPTION_COUNT.set(INTERCEPTION_COUNT.get() + 1);
      try {
        return invocation.proceed();
      } finally {
        INTERCEPTION_COUNT.remove();
      }
    }
  }

  @Resource(lookup = "java:comp/TransactionSynchronizationRegistry")
  TransactionSynchronizationRegistry registry;

  @Override
  @Interceptors(Counter.class)
  @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
  public void onMessage(TypedMessage<Event> message) {
    DELIVERIES.add(
        new Delivery(message, registry.getTransactionKey() != null, INTERCEPTION_COUNT.get()));
  }
}
