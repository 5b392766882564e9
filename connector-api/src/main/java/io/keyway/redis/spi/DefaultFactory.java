package io.keyway.redis.spi;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import java.time.Duration;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.NoInitialContextException;

/** Finds the factory for an integration that gets none by injection. */
public final class DefaultFactory {
  private static final String JNDI_NAME = "eis/redis";
  private static final String URL_SETTING = "redis.url";

  /** WildFly can start an application before the factories of redis.rar are bound. */
  private static final Duration BINDING_TIMEOUT = Duration.ofSeconds(60);

  private static final Duration RETRY_INTERVAL = Duration.ofMillis(50);

  private DefaultFactory() {}

  /**
   * Opens a scope of the container's default factory. Without a container, opens one of a new
   * client for the setting {@code redis.url}, which closes with the scope. It does not contact
   * Redis.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS} if there is neither
   */
  public static ResourceScope openScope(ApplicationSettings settings) {
    String url = settings.find(URL_SETTING).orElse(null);
    boolean hasConnectors = hasConnectorsApi();
    Duration timeout = hasConnectors ? BINDING_TIMEOUT : Duration.ZERO;
    try {
      return ExtensionContext.of(awaitBinding(timeout)).openScope();
    } catch (NamingException e) {
      if (hasConnectors && !(e instanceof NoInitialContextException)) {
        // A standalone client would lack the factory's settings and the container's transactions.
        String message =
            "cannot look up the connection factory %s. Check that redis.rar is deployed."
                .formatted(JNDI_NAME);
        throw new RedisException(Reason.INVALID_SETTINGS, false, message, e);
      } else if (url == null) {
        String message =
            "no connection factory has the JNDI name %s, and the system property %s is not set"
                .formatted(JNDI_NAME, URL_SETTING);
        throw new RedisException(Reason.INVALID_SETTINGS, false, message, e);
      }
    }
    RedisClient client = RedisClient.create(url);
    ResourceScope scope = ExtensionContext.of(client).openScope();
    scope.register(client::close);
    return scope;
  }

  /** Tells an application server from a servlet container, which has JNDI too. */
  private static boolean hasConnectorsApi() {
    try {
      Class.forName(
          "jakarta.resource.ResourceException", false, DefaultFactory.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  @SuppressWarnings("BanJNDI") // The name is a constant.
  private static RedisConnectionFactory awaitBinding(Duration timeout) throws NamingException {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        return InitialContext.doLookup(JNDI_NAME);
      } catch (NameNotFoundException e) {
        if (System.nanoTime() - startNanos >= timeout.toNanos()) {
          throw e;
        }
      }
      try {
        Thread.sleep(RETRY_INTERVAL);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new RedisException(
            Reason.INTERRUPTED, false, "interrupted while waiting for " + JNDI_NAME, e);
      }
    }
  }
}
