package io.keyway.redis.sessions.store;

import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.Quantities;
import java.time.Duration;
import java.util.Optional;

/**
 * One application's {@code keyway.sessions.*} settings.
 *
 * @param name separates the application's keys from those of others
 * @param maxBytes the limit on one session's attribute names and serialized values
 * @param localBytes the limit on the serialized size of the sessions that a node caches
 * @param expiryInterval the interval between a node's scans for expired sessions
 */
public record SessionSettings(String name, int maxBytes, int localBytes, Duration expiryInterval) {
  static final String MAX_BYTES = "keyway.sessions.maxBytes";

  /** Reads the settings. */
  public static SessionSettings of(ApplicationSettings settings, String name) {
    return new SessionSettings(
        name,
        findSize(settings, MAX_BYTES).orElse(4 << 20),
        findSize(settings, "keyway.sessions.localBytes").orElse(32 << 20),
        settings
            .find(
                "keyway.sessions.expiryInterval",
                "a duration such as 5s",
                Quantities::parseDuration)
            .orElse(Duration.ofSeconds(5)));
  }

  private static Optional<Integer> findSize(ApplicationSettings settings, String name) {
    return settings.find(name, "a size such as 4MiB", Quantities::parseSize);
  }
}
