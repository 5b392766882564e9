package io.keyway.redis.topology;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.config.Address;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the primary when sentinels disagree.
 *
 * <p>Each failover increments the epoch, so the highest epoch wins immediately, and a sentinel that
 * missed a failover cannot revert the selection. But recreated sentinels restart at epoch 0. So a
 * lower epoch wins too, once no sentinel reports the selected primary and a majority has reported
 * another for {@link #DISPUTE_TIMEOUT_NANOS}, which exceeds the propagation time between sentinels.
 */
final class PrimarySelector {
  static final long DISPUTE_TIMEOUT_NANOS = SECONDS.toNanos(5);

  private final int majority;
  private @Nullable SentinelReport accepted;
  private @Nullable Long disputedSinceNanos;

  PrimarySelector(int sentinelCount) {
    this.majority = sentinelCount / 2 + 1;
  }

  /** Takes the latest report of each responsive sentinel. Returns the primary, if one is known. */
  @Nullable Address selectPrimary(List<SentinelReport> reports, long nowNanos) {
    SentinelReport newest = reports.stream().max(comparingLong(SentinelReport::epoch)).orElse(null);
    if (newest == null || (accepted != null && !challengesAccepted(newest, accepted, reports))) {
      disputedSinceNanos = null;
    } else if (accepted == null
        || newest.epoch() > accepted.epoch()
        || hasDisputeTimedOut(nowNanos)) {
      accepted = newest;
      disputedSinceNanos = null;
    }
    return accepted == null ? null : accepted.primary();
  }

  private boolean challengesAccepted(
      SentinelReport newest, SentinelReport current, List<SentinelReport> reports) {
    return newest.epoch() > current.epoch()
        || (filterSamePrimary(current, reports).isEmpty()
            && filterSamePrimary(newest, reports).size() >= majority);
  }

  private boolean hasDisputeTimedOut(long nowNanos) {
    if (disputedSinceNanos == null) {
      disputedSinceNanos = nowNanos;
    }
    return nowNanos - disputedSinceNanos >= DISPUTE_TIMEOUT_NANOS;
  }

  boolean isDisputed() {
    return disputedSinceNanos != null;
  }

  /** Returns the healthy replicas listed by any sentinel that reports the selected primary. */
  List<Address> listReplicas(List<SentinelReport> reports) {
    SentinelReport current = accepted;
    return current == null
        ? List.of()
        : filterSamePrimary(current, reports).stream()
            .flatMap(report -> report.replicas().stream())
            .filter(replica -> !replica.equals(current.primary()))
            .distinct()
            .toList();
  }

  private static List<SentinelReport> filterSamePrimary(
      SentinelReport reference, List<SentinelReport> reports) {
    return reports.stream().filter(report -> report.primary().equals(reference.primary())).toList();
  }
}
