package io.keyway.redis.cdi;

import static io.opentelemetry.api.common.AttributeKey.stringKey;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableLongCounter;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The counters of the caches of one application's factories. */
final class CacheMeters {
  private static final AttributeKey<String> CACHE_NAME = stringKey("keyway.cache.name");

  private final Meter meter;
  private final Map<String, RedisConnectionFactory> factories;
  private final List<ObservableLongCounter> counters;

  /** {@code factories} is by JNDI name, and may grow. */
  CacheMeters(Meter meter, Map<String, RedisConnectionFactory> factories) {
    this.meter = meter;
    this.factories = factories;
    this.counters =
        List.of(
            createCounter("hits", "The reads that found a value.", Cache.Counts::hits),
            createCounter("misses", "The reads that found none.", Cache.Counts::misses),
            createCounter("loads", "The calls of a loader.", Cache.Counts::loads),
            createCounter(
                "failures", "The failures of Redis, a codec or a writer.", Cache.Counts::failures),
            createCounter(
                "failed_evictions",
                "The evictions that Redis did not confirm.",
                Cache.Counts::failedEvictions));
  }

  private ObservableLongCounter createCounter(
      String name, String description, ToLongFunction<Cache.Counts> getter) {
    return meter
        .counterBuilder("keyway.cache." + name)
        .setDescription(description)
        .buildWithCallback(measurement ->
            factories.forEach((jndiName, factory) ->
                ExtensionContext.of(factory)
                    .getCacheCounts()
                    .forEach((cacheName, counts) ->
                        measurement.record(
                            getter.applyAsLong(counts),
                            Attributes.of(Meters.POOL_NAME, jndiName, CACHE_NAME, cacheName)))));
  }

  void close() {
    counters.forEach(ObservableLongCounter::close);
  }
}
