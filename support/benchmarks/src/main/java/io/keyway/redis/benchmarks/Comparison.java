package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs rows. Within a row the client variants run in an order that rotates each round, so that a
 * temporary slowdown of the machine affects all of them.
 */
final class Comparison implements AutoCloseable {
  /** A peer stays for later rounds if it comes within this factor of the best at some target. */
  private static final double ELIMINATION_FACTOR = 1.3;

  private final Options options;
  private final Map<String, Runner> runners = new HashMap<>();

  /** WildFly's default factory gets its URL at boot, so all rows in WildFly share one server. */
  private @Nullable Deployment wildFlyDeployment;

  Comparison(Options options) {
    this.options = options;
  }

  RowResult run(Row row) throws IOException {
    if (!row.inWildFly) {
      try (Deployment deployment = row.deployment.get()) {
        return run(row, deployment);
      }
    }
    if (wildFlyDeployment == null) {
      WildFlyInstallation.prepare();
      wildFlyDeployment = StandaloneDeployment.plain();
    }
    return run(row, wildFlyDeployment);
  }

  private RowResult run(Row row, Deployment deployment) throws IOException {
    RowResult result = new RowResult(row);
    List<ClientVariant> remaining = new ArrayList<>(options.selectVariants(row));
    row.workload.seed(deployment);
    if (row.backgroundWorkload != null) {
      row.backgroundWorkload.seed(deployment);
    }
    for (int round = 1; round <= options.rounds(); round++) {
      for (ClientVariant variant : remaining) {
        runTrial(variant, deployment, result);
      }
      remaining.removeIf(variant -> !qualifiesForNextRound(variant, result));
      Collections.rotate(remaining, 1);
    }
    result.limit = ServerLimit.measure(result, deployment.url(), options);
    return result;
  }

  @Override
  public void close() {
    runners.values().forEach(Runner::close);
    if (wildFlyDeployment != null) {
      wildFlyDeployment.close();
    }
  }

  /**
   * A JVM for each client variant, but a WildFly for each library and level, as those are slow to
   * warm up.
   */
  private Runner getRunner(ClientVariant variant, Row row) {
    if (row.onTwoNodes) {
      return runners.computeIfAbsent(
          variant.library() + " on two nodes",
          _ -> new SessionRunner(options.jvmFlags(variant.library())));
    }
    if (row.inWildFly) {
      String library =
          variant == ClientVariant.PLAIN_BLOCK ? ClientVariant.KEYWAY.library() : variant.library();
      String level = variant.isPeer() ? "none" : row.transactionLevel;
      return runners.computeIfAbsent(
          library + " in WildFly at " + level,
          first -> new WildFlyRunner(options.jvmFlags(library), level));
    }
    return runners.computeIfAbsent(
        variant.toString(), name -> new ForkedRunner(options.jvmFlags(name)));
  }

  private void runTrial(ClientVariant variant, Deployment deployment, RowResult result) {
    Row row = result.row;
    Runner runner = getRunner(variant, row);
    Duration warmUp = options.warmUp();
    if (row.newJvm) {
      runner.close();
      warmUp = Duration.ZERO;
    } else if (runner.isCold()) {
      warmUp = warmUp.multipliedBy(runner.coldWarmUpFactor());
    } else if (result.rounds.containsKey(variant)) {
      warmUp = warmUp.dividedBy(3);
    }

    long socketsBefore = deployment.acceptedSockets();
    long callsBefore = deployment.commandCalls(row.workload.getCommand(variant));
    Trial.Outcome outcome =
        runner.run(new Trial(row.name, variant, deployment.url(), warmUp, options.length()));
    long serverCallCount = deployment.commandCalls(row.workload.getCommand(variant)) - callsBefore;

    if (outcome instanceof Trial.Failed failed) {
      result.fail(variant, failed.reason());
    } else if (outcome instanceof Trial.Measured measured) {
      if (!row.workload.matchesServerCount(serverCallCount, measured.operations())) {
        result.fail(
            variant,
            measured.operations() + " operations returned, but the server ran " + serverCallCount);
        return;
      }
      Map<Metric, Double> measurements = new EnumMap<>(measured.measurements());
      if (row.inWildFly) {
        // The adapter outlives a trial, so what it holds would go uncounted.
        measurements.remove(Metric.LIVE_HEAP);
      } else {
        measurements.put(Metric.SOCKETS, (double) (deployment.acceptedSockets() - socketsBefore));
      }
      result.add(variant, measurements);
      System.err.printf(
          "%-20s %-15s %,12.0f ops/s%n", row.name, variant, measurements.get(Metric.THROUGHPUT));
    }
  }

  private boolean qualifiesForNextRound(ClientVariant variant, RowResult result) {
    if (!result.rounds.containsKey(variant)) {
      return false;
    }
    if (!variant.isPeer() || options.keepsAllPeers()) {
      return true;
    }
    return Stream.concat(
            Stream.of(
                new Target(result.row.newJvm ? Metric.FIRST_CALL : Metric.THROUGHPUT, 1, null)),
            result.row.targets.stream())
        .filter(target -> target.compares(variant))
        .anyMatch(target -> {
          ClientVariant best = result.best(target.metric(), target::compares).orElseThrow();
          double ratio = result.ratio(variant, best, target.metric());
          return ratio < ELIMINATION_FACTOR && ratio > 1 / ELIMINATION_FACTOR;
        });
  }
}
