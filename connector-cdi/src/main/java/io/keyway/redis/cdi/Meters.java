package io.keyway.redis.cdi;

import static io.opentelemetry.api.common.AttributeKey.stringKey;

import io.keyway.redis.Diagnostics;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.ConsumerRegistry;
import io.keyway.redis.spi.ConsumerStatus.Backlog;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.MeterProvider;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One application's metrics, by OpenTelemetry's conventions for database clients. */
final class Meters {
  static final AttributeKey<String> POOL_NAME = stringKey("db.client.connection.pool.name");
  private static final AttributeKey<String> STATE = stringKey("db.client.connection.state");
  private static final AttributeKey<String> STREAM = stringKey("messaging.destination.name");
  private static final AttributeKey<String> GROUP = stringKey("messaging.consumer.group.name");

  /** The conventions' bucket boundaries, plus three below 1 ms, the range of most Redis calls. */
  private static final List<Double> BUCKET_BOUNDARIES_SECONDS =
      List.of(0.0001, 0.00025, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0);

  private final Map<String, RedisConnectionFactory> pools = new ConcurrentHashMap<>();
  private final DoubleHistogram duration;
  private final ObservableLongMeasurement sockets;
  private final ObservableLongMeasurement waiters;
  private final ObservableLongMeasurement refusedLeases;
  private final BatchCallback poolCallback;
  private final BatchCallback backlogCallback;
  private final CacheMeters cacheMeters;

  private Meters(Meter meter, ApplicationLifecycle application) {
    duration =
        meter
            .histogramBuilder("db.client.operation.duration")
            .setDescription("The time from making a call to its result.")
            .setUnit("s")
            .setExplicitBucketBoundariesAdvice(BUCKET_BOUNDARIES_SECONDS)
            .build();
    sockets =
        meter
            .upDownCounterBuilder("db.client.connection.count")
            .setDescription("The sockets of the lease pool, by their state.")
            .setUnit("{connection}")
            .buildObserver();
    waiters =
        meter
            .upDownCounterBuilder("db.client.connection.pending_requests")
            .setDescription("The callers who are waiting for a lease.")
            .setUnit("{request}")
            .buildObserver();
    refusedLeases =
        meter
            .counterBuilder("db.client.connection.timeouts")
            .setDescription("The callers who got no lease.")
            .setUnit("{timeout}")
            .buildObserver();
    poolCallback =
        meter.batchCallback(() -> pools.forEach(this::recordPool), sockets, waiters, refusedLeases);
    cacheMeters = new CacheMeters(meter, pools);
    backlogCallback = observeBacklogs(meter, application);
  }

  private static BatchCallback observeBacklogs(Meter meter, ApplicationLifecycle application) {
    var lag = createGauge(meter, "lag", "The entries that the group has not read.");
    var pending = createGauge(meter, "pending", "The entries that it has not acknowledged.");
    var deadLetters = createGauge(meter, "dead_letters", "The group's dead letters.");
    Runnable callback =
        () -> {
          Set<Attributes> recorded = new HashSet<>(); // Two beans can share a group.
          for (ConsumerRegistry.Entry bean : ConsumerRegistry.listBeans(application)) {
            Backlog backlog = bean.status().queryBacklog();
            if (backlog == null) {
              continue;
            }
            Attributes attributes = Attributes.of(STREAM, backlog.stream(), GROUP, backlog.group());
            if (recorded.add(attributes)) {
              lag.record(backlog.lag(), attributes);
              pending.record(backlog.pending(), attributes);
              deadLetters.record(backlog.deadLetters(), attributes);
            }
          }
        };
    return meter.batchCallback(callback, lag, pending, deadLetters);
  }

  private static ObservableLongMeasurement createGauge(
      Meter meter, String name, String description) {
    return meter
        .gaugeBuilder("keyway.stream." + name)
        .setDescription(description)
        .setUnit("{message}")
        .ofLongs()
        .buildObserver();
  }

  /** Returns the meters, or null if the meter provider is a no-op. */
  static @Nullable Meters createIfEnabled(
      OpenTelemetry openTelemetry, ApplicationLifecycle application) {
    Meter meter = openTelemetry.getMeter(Telemetry.SCOPE);
    return meter.equals(MeterProvider.noop().get(Telemetry.SCOPE))
        ? null
        : new Meters(meter, application);
  }

  void registerPool(String name, RedisConnectionFactory factory) {
    pools.put(name, factory);
  }

  private void recordPool(String name, RedisConnectionFactory factory) {
    Diagnostics diagnostics = factory.diagnostics();
    sockets.record(diagnostics.idle(), Attributes.of(POOL_NAME, name, STATE, "idle"));
    sockets.record(
        diagnostics.pooledSockets() - diagnostics.idle(),
        Attributes.of(POOL_NAME, name, STATE, "used"));
    waiters.record(diagnostics.waiters(), Attributes.of(POOL_NAME, name));
    refusedLeases.record(diagnostics.refusedLeases(), Attributes.of(POOL_NAME, name));
  }

  void recordCall(long durationNanos, Attributes attributes) {
    duration.record(durationNanos / 1e9, attributes);
  }

  void close() {
    poolCallback.close();
    backlogCallback.close();
    cacheMeters.close();
  }
}
