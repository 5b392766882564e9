package io.keyway.redis.jpa;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.spi.ApplicationSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.cfg.AvailableSettings;

/** The {@code keyway.jpa.*} settings: the persistence unit's properties, then the application's. */
final class UnitSettings {
  private static final String PREFIX = "keyway.jpa.";
  private static final Pattern KNOWN_NAMES =
      Pattern.compile("leaseTime|partitionTimeout|(region\\..+\\.)?(ttl|near)");

  /** WildFly's default for the region prefix: {@code [shop.ear/]orders-1.2.jar#unit}. */
  private static final Pattern WILDFLY_PREFIX =
      Pattern.compile("[^/#]+\\.[ewj]ar(?:(/[^#]+?)(?:-\\d[^#/]*)?\\.[wj]ar)?#.*");

  /** A JDBC URL's parameters, except those that select the data. */
  private static final Pattern JDBC_OPTIONS =
      Pattern.compile("(?i)[?;&](?!\\w*(?:database|schema)\\w*=)[^?;&]*");

  private final Map<String, Object> properties;
  private final ApplicationSettings application;

  UnitSettings(Map<String, Object> properties, ApplicationSettings application) {
    this.properties = properties;
    this.application = application;
    for (String name : properties.keySet()) {
      if (name.startsWith(PREFIX)
          && !KNOWN_NAMES.matcher(name.substring(PREFIX.length())).matches()) {
        throw new IllegalArgumentException(
            "unknown property %s; after %s expected leaseTime, partitionTimeout, ttl, near, region.NAME.ttl or region.NAME.near"
                .formatted(name, PREFIX));
      }
    }
  }

  /** Returns the name that the nodes of one application's persistence unit have in common. */
  String buildCacheName() {
    String unitName = findProperty(AvailableSettings.PERSISTENCE_UNIT_NAME).orElse("default");
    String prefix = findProperty(AvailableSettings.CACHE_REGION_PREFIX).orElse("");
    Optional<String> applicationName = application.findApplicationName();
    Matcher wildFlyPrefix = WILDFLY_PREFIX.matcher(prefix);
    String qualifier = prefix.isEmpty() ? "" : "/" + prefix;
    if (applicationName.isPresent() && wildFlyPrefix.matches()) {
      qualifier = Objects.requireNonNullElse(wildFlyPrefix.group(1), "");
    }
    Optional<String> owner = applicationName.or(this::describeDatabase);
    if (owner.isEmpty() && prefix.isEmpty()) {
      throw new IllegalArgumentException(
          "set keyway.application.name: the persistence unit has neither an application name nor a JDBC URL, so it would share its entries with those of other databases");
    }
    return owner.orElse("default") + qualifier + "/" + unitName;
  }

  /** Tells apart applications that have no name. The URL is hashed since it may hold a password. */
  private Optional<String> describeDatabase() {
    return findProperty(AvailableSettings.JAKARTA_JDBC_URL)
        .or(() -> findProperty("hibernate.connection.url"))
        .map(url -> JDBC_OPTIONS.matcher(url).replaceAll(""))
        .map(url -> url + findProperty(AvailableSettings.DEFAULT_SCHEMA).orElse(""))
        .map(database -> "jdbc-" + KeyEncoder.hash(database.getBytes(UTF_8)).substring(0, 16));
  }

  private Optional<String> findProperty(String name) {
    return Optional.ofNullable(properties.get(name)).map(Object::toString);
  }

  Duration getLeaseTime() {
    return application.getDuration(PREFIX + "leaseTime", Duration.ofSeconds(3));
  }

  Duration getPartitionTimeout() {
    return application.getDuration(PREFIX + "partitionTimeout", Duration.ofSeconds(30));
  }

  Duration getTtl(String regionName) {
    return application.getDuration(
        PREFIX + "region." + regionName + ".ttl",
        application.getDuration(PREFIX + "ttl", Duration.ofHours(1)));
  }

  boolean isNear(String regionName) {
    return application.getBoolean(
        PREFIX + "region." + regionName + ".near", application.getBoolean(PREFIX + "near", false));
  }
}
