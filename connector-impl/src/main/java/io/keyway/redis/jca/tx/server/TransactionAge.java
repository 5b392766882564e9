package io.keyway.redis.jca.tx.server;

import io.keyway.redis.util.LogThrottle;
import io.keyway.redis.util.SafeLogger;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.time.Duration;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * Measures how long the current thread's transaction has been running. Jakarta Transactions has no
 * API for that, so it reads the start time that WildFly, Payara and GlassFish keep.
 */
public final class TransactionAge {
  private static final System.Logger LOG = SafeLogger.getLogger(TransactionAge.class.getName());
  private static final LogThrottle LOG_THROTTLE = new LogThrottle(Duration.ofHours(1).toNanos());

  private record WildFlyAccessor(TransactionManager manager, Field startNanos) {}

  private static volatile @Nullable WildFlyAccessor cachedAccessor;

  private TransactionAge() {}

  /** Returns zero if there is no transaction, or if its start time is not available. */
  public static Duration measure(@Nullable Object transactionKey) {
    if (transactionKey == null) {
      return Duration.ZERO;
    }
    try {
      return switch (transactionKey.getClass().getName()) {
        case "com.arjuna.ats.arjuna.common.Uid" -> measureInWildFly();
        case "com.sun.enterprise.transaction.JavaEETransactionImpl" ->
            measureInGlassFish(transactionKey);
        default -> Duration.ZERO;
      };
    } catch (ReflectiveOperationException
        | NamingException
        | SystemException
        | RuntimeException e) {
      // It may concern only this call, as when a timeout has just ended the transaction.
      if (LOG_THROTTLE.tryAcquire(System.nanoTime())) {
        LOG.log(Level.WARNING, "cannot read the start time of a transaction", e);
      }
      return Duration.ZERO;
    }
  }

  @SuppressWarnings("BanJNDI") // A constant name.
  private static Duration measureInWildFly()
      throws ReflectiveOperationException, NamingException, SystemException {
    WildFlyAccessor accessor = cachedAccessor;
    if (accessor == null) {
      TransactionManager manager = InitialContext.doLookup("java:/TransactionManager");
      Field startNanos =
          Class.forName(
                  "org.wildfly.transaction.client.AbstractTransaction",
                  false,
                  manager.getClass().getClassLoader())
              .getDeclaredField("start");
      startNanos.setAccessible(true);
      accessor = new WildFlyAccessor(manager, startNanos);
      cachedAccessor = accessor;
    }
    long startNanos = accessor.startNanos().getLong(accessor.manager().getTransaction());
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  private static Duration measureInGlassFish(Object transaction)
      throws ReflectiveOperationException {
    long startMillis = (Long) transaction.getClass().getMethod("getStartTime").invoke(transaction);
    // Both times are truncated to milliseconds, so one less is a lower bound.
    return Duration.ofMillis(Math.max(0, System.currentTimeMillis() - startMillis - 1));
  }
}
