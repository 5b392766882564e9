package io.keyway.redis.jca.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import jakarta.resource.spi.ConnectionManager;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** Derives a factory's name and identity, which contain no secret. */
final class FactoryName {
  private FactoryName() {}

  /**
   * Returns the JNDI name without {@code java:/}. The Connectors SPI has no way to ask for it, but
   * some servers' connection managers expose it; WildFly's only after it has bound the factory.
   */
  static Optional<String> findJndiName(ConnectionManager manager) {
    try {
      return Optional.ofNullable(manager.getClass().getMethod("getJndiName").invoke(manager))
          .map(name -> name.toString().replaceFirst("^java:/?", ""));
    } catch (ReflectiveOperationException _) {
      return Optional.empty();
    }
  }

  /** Returns the fallback name, for servers that do not expose the JNDI name. */
  static String buildFallback(Settings settings) {
    return settings.find(Setting.CLIENT_NAME).orElseGet(() -> formatServers(settings));
  }

  /** Returns a digest of the settings that are not secret, which is the same on every node. */
  static String computeDigest(RedisManagedConnectionFactory factory) {
    Map<String, String> values = new TreeMap<>(factory.properties());
    values
        .keySet()
        .removeIf(name ->
            Setting.all().stream().noneMatch(each -> !each.isSecret() && each.name().equals(name)));
    factory
        .findSettings()
        .ifPresent(settings -> {
          values.put(Setting.URL.name(), formatServers(settings));
          for (Setting<?> setting :
              List.of(
                  Setting.USERNAME,
                  Setting.NAMESPACE,
                  Setting.SENTINEL_MASTER,
                  Setting.TRANSACTION_LEVEL)) {
            values.put(setting.name(), settings.find(setting).toString());
          }
        });
    return UUID.nameUUIDFromBytes(values.toString().getBytes(UTF_8)).toString();
  }

  static String formatServers(Settings settings) {
    String database = "/" + settings.get(Setting.DATABASE);
    return settings.addresses().stream().map(Address::toString).collect(joining(",", "", database));
  }
}
