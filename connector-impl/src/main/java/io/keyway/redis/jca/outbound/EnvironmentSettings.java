package io.keyway.redis.jca.outbound;

import io.keyway.redis.config.Setting;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * The default factory's settings, which an administrator gives to the server since they cannot be
 * in the archive. The URL is the system property {@code redis.url}, or else the variable {@code
 * REDIS_URL}. A system property such as {@code keyway.default.commandTimeout} overrides one part.
 */
final class EnvironmentSettings {
  /** Not "redis.": other software in the server may own redis.host or redis.password. */
  private static final String PREFIX = "keyway.default.";

  private EnvironmentSettings() {}

  /** Returns the unparsed names and values, so that parsing rejects a misspelled name. */
  static Map<String, String> read() {
    Map<String, String> values = new HashMap<>();
    Stream.of(System.getProperty("redis.url"), System.getenv("REDIS_URL"))
        .filter(url -> url != null && !url.isBlank())
        .findFirst()
        .ifPresent(url -> values.put(Setting.URL.name(), url));
    Properties system = System.getProperties();
    for (String name : system.stringPropertyNames()) {
      String value = system.getProperty(name, "");
      if (name.startsWith(PREFIX) && !value.isBlank()) {
        values.put(name.substring(PREFIX.length()), value);
      }
    }
    return Map.copyOf(values);
  }
}
