package io.keyway.redis.cdi;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.ConsumerRegistry;
import io.keyway.redis.spi.ConsumerStatus.State;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/**
 * Reports an application as ready if every factory that it injects answers a PING, and all its
 * message-driven beans are active. Health endpoints are often public, so the response contains no
 * address.
 */
@Readiness
@ApplicationScoped
class RedisReadiness implements HealthCheck {
  /** Kubernetes gives a probe one second by default. */
  private static final Duration TIMEOUT = Duration.ofMillis(800);

  private static final String UP = "UP";

  private final RedisProducer producer;
  private final RedisExtension extension;
  private final boolean checksConsumers = OptionalFeatures.isConsumerReadinessEnabled();

  /** For the container's proxy. */
  @SuppressWarnings("NullAway")
  RedisReadiness() {
    this(null, null);
  }

  @Inject
  RedisReadiness(RedisProducer producer, RedisExtension extension) {
    this.extension = extension;
    this.producer = producer;
  }

  @Override
  public HealthCheckResponse call() {
    Map<String, CompletableFuture<String>> states = new TreeMap<>();
    producer.getFactories().forEach((name, factory) -> states.put(name, sendPing(factory)));

    if (checksConsumers) {
      getConsumerStates()
          .forEach((name, state) -> states.put(name, CompletableFuture.completedFuture(state)));
    }

    HealthCheckResponseBuilder response = HealthCheckResponse.named("redis");
    states.forEach((name, state) -> response.withData(name, state.join()));
    boolean allUp = states.values().stream().map(CompletableFuture::join).allMatch(UP::equals);
    return response.status(producer.hasStarted() && allUp).build();
  }

  /** Returns each bean's state by its simple name. Of two with one name, a failure wins. */
  private Map<String, String> getConsumerStates() {
    Map<String, String> states = new HashMap<>();
    Set<Class<?>> inactive = new HashSet<>(extension.getListenerClasses());
    var beans = new HashSet<>(ConsumerRegistry.listBeans(extension.getLifecycle()));
    // A WAR that bundles this jar also discovers the beans of its EAR's other modules.
    inactive.forEach(type -> beans.addAll(ConsumerRegistry.listBeans(type)));
    for (ConsumerRegistry.Entry bean : beans) {
      inactive.remove(bean.beanClass());
      State state = bean.status().getState();
      if (state == State.ACTIVE) {
        states.putIfAbsent(bean.beanClass().getSimpleName(), UP);
      } else {
        states.put(bean.beanClass().getSimpleName(), state.name());
      }
    }
    inactive.forEach(type -> states.put(type.getSimpleName(), "INACTIVE"));
    return states;
  }

  /** Asynchronous, so that the timeout covers connecting too, and the PINGs run concurrently. */
  private static CompletableFuture<String> sendPing(RedisConnectionFactory factory) {
    return factory
        .redis()
        .withTimeout(TIMEOUT)
        .async()
        .execute("PING")
        .thenApply(RedisReadiness::toState)
        .exceptionally(failure -> ErrorType.of(failure).name());
  }

  /** NOPERM still proves that the server responds. Other errors, such as LOADING, are not UP. */
  private static String toState(Reply reply) {
    return reply.isError() && !reply.isError("NOPERM") ? ErrorType.of(reply).name() : UP;
  }
}
