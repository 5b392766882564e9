package io.keyway.redis.cdi;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Subscription;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ResourceScope;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Opens one application's scope of each injected factory. The scopes close with its {@link
 * ApplicationLifecycle}, after its beans are destroyed. It must load without OpenTelemetry, so it
 * references none of its types.
 */
@ApplicationScoped
class ApplicationScopes {
  private static final System.Logger LOG = System.getLogger(ApplicationScopes.class.getName());
  private static final Duration LISTENER_SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

  private Optional<Telemetry> telemetry = Optional.empty();

  @SuppressWarnings("NullAway.Init")
  private ApplicationLifecycle lifecycle;

  @Inject
  void initLifecycle(RedisExtension extension) {
    lifecycle = extension.getLifecycle();
  }

  @Inject
  void initTelemetry(BeanManager beans) {
    if (OptionalFeatures.isTelemetryEnabled()) {
      telemetry = Telemetry.find(beans);
    }
  }

  boolean hasTelemetry() {
    return telemetry.isPresent();
  }

  Map<String, String> captureTraceContext() {
    return telemetry.isPresent() ? telemetry.get().getMessageTracing().captureContext() : Map.of();
  }

  CallListener.Completion startDeliverySpan(String stream, StreamMessage message) {
    return telemetry.isPresent()
        ? telemetry.get().getMessageTracing().startDeliverySpan(stream, message)
        : _ -> {};
  }

  /** Returns the application's scope of {@code factory}, opening it on first use. */
  ResourceScope getScope(String jndiName, RedisConnectionFactory factory) {
    return lifecycle.getScope(factory, () -> openScope(jndiName, factory));
  }

  private ResourceScope openScope(String jndiName, RedisConnectionFactory factory) {
    ExtensionContext context = ExtensionContext.of(factory);
    return telemetry.isPresent()
        ? context.openScope(telemetry.get().instrument(jndiName, factory))
        : context.openScope();
  }

  /** Creates this bean, so that an application that injects no factory has its beans' metrics. */
  void onStartup(@Observes Startup startup) {}

  /**
   * Closes the subscriptions before the beans that their listeners use are destroyed. The scopes
   * stay open, since other observers of {@link Shutdown} may need a lock or a cache.
   */
  void onShutdown(@Observes Shutdown shutdown) {
    closeSubscriptions();
  }

  @PreDestroy
  void close() {
    closeSubscriptions(); // An application that fails to start may get no Shutdown event.
    if (telemetry.isPresent()) {
      telemetry.get().close();
    }
  }

  private void closeSubscriptions() {
    List<Subscription> subscriptions = lifecycle.closeSubscriptions();
    long deadlineNanos = System.nanoTime() + LISTENER_SHUTDOWN_TIMEOUT.toNanos();
    for (Subscription subscription : subscriptions) {
      long remainingNanos = Math.max(1, deadlineNanos - System.nanoTime());
      if (!subscription.closeAndWait(Duration.ofNanos(remainingNanos))) {
        LOG.log(
            Level.WARNING,
            "A subscription listener is still running {0}s after application shutdown began",
            LISTENER_SHUTDOWN_TIMEOUT.toSeconds());
      }
    }
  }
}
