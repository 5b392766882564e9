package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;

/** What the rounds of one row have shown so far. */
final class RowResult {
  final Row row;
  final Map<ClientVariant, List<Map<Metric, Double>>> rounds = new EnumMap<>(ClientVariant.class);
  final Map<ClientVariant, String> failures = new EnumMap<>(ClientVariant.class);
  OptionalDouble limit = OptionalDouble.empty();

  RowResult(Row row) {
    this.row = row;
  }

  void add(ClientVariant variant, Map<Metric, Double> measurements) {
    rounds.computeIfAbsent(variant, first -> new ArrayList<>()).add(measurements);
  }

  /** Records a failure, which also discards the variant's earlier rounds. */
  void fail(ClientVariant variant, String reason) {
    rounds.remove(variant);
    failures.put(variant, reason);
  }

  /** The figure from each round, in rising order. */
  double[] samples(ClientVariant variant, Metric metric) {
    return rounds.getOrDefault(variant, List.of()).stream()
        .filter(measurements -> measurements.containsKey(metric))
        .mapToDouble(measurements -> measurements.getOrDefault(metric, Double.NaN))
        .sorted()
        .toArray();
  }

  /** The median of the rounds, or NaN if there were none. */
  double median(ClientVariant variant, Metric metric) {
    double[] sorted = samples(variant, metric);
    return sorted.length == 0
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The client variant with the best median among those given. */
  Optional<ClientVariant> best(Metric metric, Predicate<ClientVariant> among) {
    Comparator<ClientVariant> ascending =
        Comparator.comparingDouble(variant -> median(variant, metric));
    return rounds.keySet().stream()
        .filter(among)
        .max(metric.higherIsBetter() ? ascending : ascending.reversed());
  }

  double ratio(ClientVariant variant, ClientVariant other, Metric metric) {
    return median(variant, metric) / median(other, metric);
  }
}
