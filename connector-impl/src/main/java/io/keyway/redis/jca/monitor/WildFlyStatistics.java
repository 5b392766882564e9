package io.keyway.redis.jca.monitor;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jboss.jca.core.spi.statistics.StatisticsPlugin;

/**
 * Attributes as WildFly's {@code statistics=extended}. They cost nothing, so they cannot be
 * switched off; and the MBeans show the same counts, so they cannot be cleared.
 */
@SuppressWarnings("serial") // The interface demands it, but WildFly never serializes one.
final class WildFlyStatistics implements StatisticsPlugin {
  private final Map<String, MonitoredAttribute> attributes = new LinkedHashMap<>();

  WildFlyStatistics(List<MonitoredAttribute> attributes) {
    attributes.forEach(attribute -> this.attributes.put(attribute.name(), attribute));
  }

  private MonitoredAttribute getAttribute(String name) {
    return requireNonNull(attributes.get(name), name);
  }

  @Override
  public Set<String> getNames() {
    return Collections.unmodifiableSet(attributes.keySet());
  }

  @Override
  public Class<?> getType(String name) {
    return getAttribute(name).type();
  }

  @Override
  public String getDescription(String name) {
    return getAttribute(name).description();
  }

  @Override
  public String getDescription(String name, Locale locale) {
    return getDescription(name);
  }

  @Override
  public Object getValue(String name) {
    return getAttribute(name).value().get();
  }

  @Override
  public boolean isEnabled() {
    return true;
  }

  @Override
  public void setEnabled(boolean enabled) {}

  @Override
  public void clear() {}
}
