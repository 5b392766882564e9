package io.keyway.redis.cdi;

import io.keyway.redis.spi.ApplicationSettings;
import java.util.Objects;

/**
 * Detects the features that need more than Jakarta EE. Their classes must be loaded only if the
 * corresponding method returns true.
 */
final class OptionalFeatures {
  private OptionalFeatures() {}

  static boolean isTelemetryEnabled() {
    return hasClass("io.opentelemetry.api.OpenTelemetry")
        && getBoolean("keyway.telemetry.enabled", true);
  }

  /** MicroProfile Telemetry is disabled unless {@code otel.sdk.disabled=false}. */
  static boolean isTelemetrySdkEnabled() {
    return !getBoolean("otel.sdk.disabled", true);
  }

  static boolean isReadinessEnabled() {
    return hasClass("org.eclipse.microprofile.health.HealthCheck")
        && getBoolean("keyway.readiness.enabled", false);
  }

  static boolean isConsumerReadinessEnabled() {
    return getBoolean("keyway.readiness.consumers", true);
  }

  private static boolean getBoolean(String property, boolean defaultValue) {
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(),
            OptionalFeatures.class.getClassLoader());
    return ApplicationSettings.of(loader).getBoolean(property, defaultValue);
  }

  private static boolean hasClass(String name) {
    try {
      Class.forName(name, false, OptionalFeatures.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException _) {
      return false;
    }
  }
}
