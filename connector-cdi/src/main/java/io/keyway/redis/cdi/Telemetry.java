package io.keyway.redis.cdi;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.CallListener;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.System.Logger.Level;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One application's tracer and meters. Loaded only if OpenTelemetry is on the class path. */
final class Telemetry {
  private static final System.Logger LOG = System.getLogger(Telemetry.class.getName());

  /** The instrumentation scope. */
  static final String SCOPE = "io.keyway.redis";

  private final Tracer tracer;
  private final @Nullable Meters meters;

  private final MessageTracing messageTracing;

  private Telemetry(OpenTelemetry openTelemetry, @Nullable Meters meters) {
    this.tracer = openTelemetry.getTracer(SCOPE);
    this.messageTracing =
        new MessageTracing(tracer, openTelemetry.getPropagators().getTextMapPropagator());
    this.meters = meters;
  }

  /** Returns the application's telemetry, or empty if it is absent or disabled. */
  static Optional<Telemetry> find(BeanManager beans) {
    Instance<OpenTelemetry> bean = beans.createInstance().select(OpenTelemetry.class);
    if (!bean.isResolvable()) {
      return Optional.empty();
    }
    OpenTelemetry openTelemetry = bean.get();
    Meters meters = createMeters(openTelemetry, beans);
    // A disabled SDK still creates spans and drops them, so only its no-op meter identifies it.
    if (meters == null && !OptionalFeatures.isTelemetrySdkEnabled()) {
      return Optional.empty();
    }
    return Optional.of(new Telemetry(openTelemetry, meters));
  }

  private static @Nullable Meters createMeters(OpenTelemetry openTelemetry, BeanManager beans) {
    try {
      return Meters.createIfEnabled(
          openTelemetry, beans.createInstance().select(RedisExtension.class).get().getLifecycle());
    } catch (LinkageError e) {
      LOG.log(Level.DEBUG, "Redis metrics need OpenTelemetry 1.32, so there are only spans", e);
      return null;
    }
  }

  /** Registers the factory's pool metrics, and returns the listener for its calls. */
  CallListener instrument(String jndiName, RedisConnectionFactory factory) {
    if (meters != null) {
      meters.registerPool(jndiName, factory);
    }
    return new TelemetryListener(tracer, meters, factory);
  }

  MessageTracing getMessageTracing() {
    return messageTracing;
  }

  void close() {
    if (meters != null) {
      meters.close();
    }
  }
}
