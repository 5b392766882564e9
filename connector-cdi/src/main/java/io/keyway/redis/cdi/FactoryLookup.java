package io.keyway.redis.cdi;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;

/** Looks up a factory in JNDI. A failure explains how to create the factory. */
final class FactoryLookup {
  private static final long RETRY_INTERVAL_MILLIS = 50;

  /** Bounds the traversal of a cause chain, which can be cyclic. */
  private static final int MAX_CAUSES = 16;

  private FactoryLookup() {}

  /** Returns the factory, waiting up to {@code timeout} for its name to be bound. */
  static RedisConnectionFactory find(String name, String dependent, Duration timeout) {
    Object bound;
    try {
      bound = awaitBinding(name, timeout);
    } catch (NamingException e) {
      throw new DeploymentException(
          describeDependency(name, dependent) + ", but " + describeFailure(name, e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DeploymentException(
          describeDependency(name, dependent) + ", but the wait was interrupted.", e);
    }
    if (bound instanceof RedisConnectionFactory factory) {
      return factory;
    }
    throw new DeploymentException(
        describeDependency(name, dependent)
            + ", but that name is bound to a "
            + bound.getClass().getName()
            + ". Check the name, and that the application does not bundle connector-api: it must"
            + " use the copy in redis.rar.");
  }

  @SuppressWarnings("BanJNDI") // The name comes from a qualifier in the application.
  private static Object awaitBinding(String name, Duration timeout)
      throws NamingException, InterruptedException {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        return InitialContext.doLookup(name);
      } catch (NamingException e) {
        if (findCause(e, RedisException.class).isPresent()
            || System.nanoTime() - startNanos >= timeout.toNanos()) {
          throw e;
        }
        Thread.sleep(RETRY_INTERVAL_MILLIS);
      }
    }
  }

  /** Servers other than WildFly create a factory at its first lookup, which can fail. */
  private static String describeFailure(String name, NamingException failure) {
    if (findCause(failure, NameNotFoundException.class).isPresent()) {
      return "nothing has that JNDI name. " + describeRemedy(name);
    }
    return findCause(failure, RedisException.class)
        .map(cause -> "the server could not create it: " + cause.getMessage())
        .orElse("the server could not create it. See the server log.");
  }

  private static Optional<Throwable> findCause(Throwable failure, Class<?> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .filter(type::isInstance)
        .findFirst();
  }

  private static String describeDependency(String name, String dependent) {
    return dependent + " needs the Redis connection factory \"" + name + "\"";
  }

  private static String describeRemedy(String name) {
    String instructions =
        "Create a connection factory of redis.rar with that name in the server, or declare it with"
            + " @ConnectionFactoryDefinition(name = \"java:app/...\", resourceAdapter = \"redis\","
            + " interfaceName = \"io.keyway.redis.RedisConnectionFactory\", properties ="
            + " \"url=redis://...\") and give @RedisFactory the same name.";
    return name.equals(RedisFactory.DEFAULT) || name.equals(RedisStream.DEFAULT_FACTORY)
        ? "On WildFly, deploying redis.rar creates it; see the log if that failed. Keyway's directory"
            + " servers has a configuration file for each other server. "
            + instructions
        : instructions;
  }
}
