package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.sessions.SessionNodes;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs trials against two WildFly nodes, which start on demand. The load comes from this JVM. */
final class SessionRunner implements Runner {
  private final List<String> jvmFlags;
  private @Nullable SessionNodes nodes;

  SessionRunner(List<String> jvmFlags) {
    this.jvmFlags = jvmFlags;
  }

  @Override
  public boolean isCold() {
    return nodes == null;
  }

  /** Two servers compile at once. */
  @Override
  public int coldWarmUpFactor() {
    return 40;
  }

  @Override
  public Trial.Outcome run(Trial trial) {
    Row row = Rows.named(trial.row());
    if (!row.variants.contains(trial.variant())) {
      return new Trial.Skipped();
    }
    try {
      SessionNodes started =
          nodes != null
              ? nodes
              : new SessionNodes(
                  trial.variant(), Options.TARGET, WildFlyInstallation.RAR, trial.url(), jvmFlags);
      nodes = started;
      Trial.Measured measured =
          new LoadGenerator(row, trial, UnaryOperator.identity())
              .run(() -> started.openClient(trial.variant()));
      // The other figures describe this JVM, not the servers.
      Map<Metric, Double> measurements = new EnumMap<>(measured.measurements());
      measurements.keySet().retainAll(Set.of(Metric.THROUGHPUT, Metric.P50, Metric.P99));
      return new Trial.Measured(measurements, measured.operations());
    } catch (IOException | RuntimeException e) {
      System.err.print(nodes == null ? "" : nodes.readLogs());
      close();
      return new Trial.Failed(e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Trial.Failed(e.toString());
    }
  }

  @Override
  public void close() {
    if (nodes != null) {
      nodes.close();
      nodes = null;
    }
  }
}
