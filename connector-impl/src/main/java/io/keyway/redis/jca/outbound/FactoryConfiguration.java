package io.keyway.redis.jca.outbound;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;

import io.keyway.redis.RedisException;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Collects the properties that a container sets one by one, and the environment's, and parses them
 * into {@link Settings}.
 */
public abstract class FactoryConfiguration implements Serializable {
  private static final long serialVersionUID = 1L;

  static final String NO_URL_MESSAGE =
      "a Redis connection factory has no URL. For the default factory, set the system"
          + " property redis.url or the environment variable REDIS_URL, as in redis://cache-1:6379."
          + " For any other, set its url property.";

  /** A server's many request threads need more leases than a standalone client's default. */
  private static final Map<Setting<?>, String> CONTAINER_DEFAULTS =
      Map.of(Setting.MAX_LEASES, "64");

  private final Map<String, String> properties = new ConcurrentHashMap<>();
  private boolean urlFromEnvironment;
  private Map<String, String> environment = Map.of();
  private transient volatile @Nullable Settings parsed;
  private transient @Nullable FirstUseMarker firstUse;

  FactoryConfiguration() {}

  /** Returns the unparsed properties, which override the environment's. */
  final Map<String, String> properties() {
    // The environment's credentials must not be sent to a server named by the factory's own url.
    Map<String, String> all =
        new HashMap<>(getProperty(Setting.URL) == null ? environment : Map.of());
    all.putAll(properties);
    return all;
  }

  final boolean hasServerAddress() {
    return isSet(Setting.URL) || isSet(Setting.HOST);
  }

  private boolean isSet(Setting<?> setting) {
    return getProperty(setting) != null || environment.containsKey(setting.name());
  }

  /** Returns the settings, which are parsed the first time. */
  final Settings settings() {
    Settings settings = parsed;
    if (settings == null) {
      if (!hasServerAddress()) {
        throw new RedisException(INVALID_SETTINGS, false, NO_URL_MESSAGE);
      }
      settings = Settings.of(properties(), CONTAINER_DEFAULTS);
      parsed = settings;
    }
    return settings;
  }

  /** Returns the marker of the default factory for messages, or empty for any other factory. */
  final synchronized Optional<FirstUseMarker> findFirstUseMarker() {
    if (firstUse == null
        && urlFromEnvironment
        && properties.equals(Map.of(Setting.TRANSACTION_LEVEL.name(), "xa"))) {
      firstUse = new FirstUseMarker(settings());
    }
    return Optional.ofNullable(firstUse);
  }

  public Boolean getUrlFromEnvironment() {
    return urlFromEnvironment;
  }

  /**
   * Takes what no property sets from the {@link EnvironmentSettings}, unless there is a {@code
   * url}. An expression in ironjacamar.xml cannot do that: it sees no variables.
   */
  public void setUrlFromEnvironment(@Nullable Boolean value) {
    urlFromEnvironment = Boolean.TRUE.equals(value);
    environment = urlFromEnvironment ? EnvironmentSettings.read() : Map.of();
    parsed = null;
  }

  final @Nullable String getProperty(Setting<?> setting) {
    return properties.get(setting.name());
  }

  final void setProperty(Setting<?> setting, @Nullable String value) {
    if (value == null || value.isBlank()) {
      properties.remove(setting.name());
    } else {
      properties.put(setting.name(), value);
    }
    parsed = null;
  }
}
