package io.keyway.redis.jca.monitor;

import static io.keyway.redis.jca.monitor.MonitoredAttribute.number;
import static io.keyway.redis.jca.monitor.MonitoredAttribute.text;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.client.DiagnosticsSnapshot;
import io.keyway.redis.client.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.DynamicMBean;
import org.jboss.jca.core.spi.statistics.StatisticsPlugin;

/** The monitored attributes of one connection factory, the same through JMX and in WildFly. */
public final class FactoryAttributes {
  private final String name;
  private final Supplier<DiagnosticsSnapshot> diagnostics;
  private final List<MonitoredAttribute> attributes = new ArrayList<>();

  /** {@code diagnostics} must not reference the factory: {@link FactoryMBeans} holds it weakly. */
  public FactoryAttributes(String name, String servers, Supplier<DiagnosticsSnapshot> diagnostics) {
    this.name = name;
    this.diagnostics = diagnostics;
    attributes.add(text("Name", "The name of the connection factory.", () -> name));
    attributes.add(text("Servers", "The configured addresses and database.", () -> servers));
    for (Metric metric : Metric.values()) {
      attributes.add(
          number(
              toAttributeName(metric), metric.description(), () -> diagnostics.get().get(metric)));
    }
    attributes.add(
        text(
            "LastReturnFailure",
            "The message of the latest failure to clean a socket.",
            () -> diagnostics.get().lastReturnFailure().map(Throwable::getMessage).orElse("")));
    attributes.add(
        number(
            "RecentCalls",
            "The number of replies in the last minute, which the latency percentiles cover.",
            () -> diagnostics.get().recentCalls()));
    addLatency("P50", "half", 50);
    addLatency("P95", "95%", 95);
    addLatency("P99", "99%", 99);
    addLatency("P999", "99.9%", 99.9);
    addLatency("Max", "all", 100);
  }

  /** Converts SHARED_SOCKETS to SharedSockets. */
  private static String toAttributeName(Metric metric) {
    return Stream.of(metric.name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(joining());
  }

  private void addLatency(String label, String fraction, double percentile) {
    attributes.add(
        number(
            "Latency" + label + "Micros",
            "The microseconds within which " + fraction + " of the last minute's replies came.",
            () -> MICROSECONDS.convert(diagnostics.get().latency(percentile))));
  }

  String name() {
    return name;
  }

  DynamicMBean asMBean() {
    return new AttributesMBean("A Redis connection factory", attributes);
  }

  /** Adds a connection test as an attribute, because WildFly's console has no button for one. */
  public StatisticsPlugin asStatistics(Supplier<String> connectionTest) {
    List<MonitoredAttribute> all = new ArrayList<>(attributes);
    all.add(text("ConnectionTest", "The outcome of a PING, sent now.", connectionTest));
    return new WildFlyStatistics(all);
  }
}
