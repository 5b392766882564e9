package io.keyway.redis.cdi;

import static jakarta.interceptor.Interceptor.Priority.LIBRARY_BEFORE;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.cdi.InjectedFactory.Binding;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import java.lang.annotation.Annotation;
import java.lang.reflect.Member;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Produces one application's factories. Per-application state belongs in a bean such as this one,
 * which is destroyed at undeployment, and never in a static field.
 */
@ApplicationScoped
class RedisProducer {
  /**
   * WildFly starts an application as soon as the classes of redis.rar are loadable, which can be
   * before its factories are bound. A library cannot declare an optional dependency on those.
   */
  private static final Duration STARTUP_LOOKUP_TIMEOUT = Duration.ofSeconds(10);

  private final Map<String, RedisConnectionFactory> factories = new ConcurrentHashMap<>();
  private volatile boolean started;

  @SuppressWarnings("NullAway.Init")
  @Inject
  private ApplicationScopes scopes;

  @Produces
  @Default
  @RedisFactory(RedisFactory.DEFAULT)
  RedisConnectionFactory produceFactory(InjectionPoint point) {
    return createFactory(getJndiName(point), point);
  }

  RedisConnectionFactory createFactory(String jndiName, InjectionPoint point) {
    return new InjectedFactory(jndiName, bind(lookUpFactory(jndiName, point)));
  }

  @Produces
  @Default
  @RedisFactory(RedisFactory.DEFAULT)
  Toolkit produceToolkit(InjectionPoint point) {
    return produceFactory(point).toolkit();
  }

  @Produces
  @Default
  @RedisFactory(RedisFactory.DEFAULT)
  Redis produceRedis(InjectionPoint point) {
    return new InjectedRedis(produceFactory(point));
  }

  /** {@code jndiName} comes from a stream, so a URL such as ldap://host must not reach JNDI. */
  Binding bindDeserialized(String jndiName) {
    if (jndiName.replaceFirst("^java:", "").contains(":")) {
      throw new RedisException(
          Reason.INVALID_SETTINGS, false, "a deserialized factory's JNDI name must not be a URL");
    }
    try {
      return bind(lookUpFactory(jndiName, "A deserialized object"));
    } catch (DeploymentException e) {
      throw new RedisException(Reason.INVALID_SETTINGS, false, String.valueOf(e.getMessage()), e);
    }
  }

  private Binding bind(RedisConnectionFactory factory) {
    return new Binding(factory, scopes, scopes.hasTelemetry());
  }

  private RedisConnectionFactory lookUpFactory(String jndiName, InjectionPoint point) {
    Member member = point.getMember();
    return lookUpFactory(
        jndiName, member == null ? "The application" : member.getDeclaringClass().getName());
  }

  private RedisConnectionFactory lookUpFactory(String name, String dependent) {
    RedisConnectionFactory factory = factories.get(name);
    if (factory == null) {
      // Not computeIfAbsent: the lookup can block, and must not do so under the map's lock.
      factory =
          FactoryLookup.find(name, dependent, started ? Duration.ZERO : STARTUP_LOOKUP_TIMEOUT);
      if (isApplicationWide(name)) {
        factories.put(name, factory);
      }
    }
    return factory;
  }

  /** Returns the application-wide factories that have been looked up, by name. */
  Map<String, RedisConnectionFactory> getFactories() {
    return Map.copyOf(factories);
  }

  boolean hasStarted() {
    return started;
  }

  /**
   * Fails the deployment if a factory is missing. AfterDeploymentValidation would be too early: it
   * precedes the injection points of servlets and other components that are not beans.
   */
  void requireFactories(
      @Observes @Priority(LIBRARY_BEFORE) Startup startup,
      RedisExtension extension,
      BeanManager beans) {
    for (InjectionPoint point : extension.getInjectionPoints()) {
      if (isApplicationWide(getJndiName(point)) && resolvesTo(RedisProducer.class, point, beans)) {
        lookUpFactory(getJndiName(point), point);
      }
    }
    started = true;
  }

  /** Returns false if the application has its own producer or alternative for {@code point}. */
  static boolean resolvesTo(Class<?> producer, InjectionPoint point, BeanManager beans) {
    Annotation[] qualifiers = point.getQualifiers().toArray(Annotation[]::new);
    Bean<?> bean = beans.resolve(beans.getBeans(point.getType(), qualifiers));
    return bean != null && bean.getBeanClass() == producer;
  }

  /** Names under java:comp and java:module resolve differently in each component or module. */
  static boolean isApplicationWide(String name) {
    return !name.startsWith("java:comp/") && !name.startsWith("java:module/");
  }

  private static String getJndiName(InjectionPoint point) {
    for (Annotation qualifier : point.getQualifiers()) {
      if (qualifier instanceof RedisFactory factory) {
        return factory.value().strip();
      }
    }
    return RedisFactory.DEFAULT;
  }
}
