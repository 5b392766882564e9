package io.keyway.redis.client;

import io.keyway.redis.Diagnostics;
import io.keyway.redis.RedisException;
import io.keyway.redis.client.pubsub.Subscriptions;
import io.keyway.redis.dispatch.FailedCalls;
import io.keyway.redis.pool.Node;
import io.keyway.redis.pool.PoolCounts;
import io.keyway.redis.pool.ReturnFailure;
import io.keyway.redis.transport.LatencyRecorder;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.util.LatencyHistogram;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The diagnostics of one node, or the sum of several. Immutable. */
public final class DiagnosticsSnapshot implements Diagnostics {
  public static final DiagnosticsSnapshot EMPTY = new DiagnosticsSnapshot(Map.of());

  /** An absent metric is zero. */
  private final Map<Metric, Long> counts;

  private final LatencyHistogram latencies;
  private final Optional<ReturnFailure> returnFailure;

  private DiagnosticsSnapshot(Map<Metric, Long> counts) {
    this(counts, LatencyHistogram.NONE, Optional.empty());
  }

  private DiagnosticsSnapshot(
      Map<Metric, Long> counts, LatencyHistogram latencies, Optional<ReturnFailure> returnFailure) {
    this.counts = counts;
    this.latencies = latencies;
    this.returnFailure = returnFailure;
  }

  /** Returns the client-level metrics, which belong to no node. */
  static DiagnosticsSnapshot of(
      int waitingCommands, Subscriptions.Counts subscriptions, FailedCalls failed) {
    return new DiagnosticsSnapshot(
        Map.of(
            Metric.PENDING_COMMANDS, (long) waitingCommands,
            Metric.TIMEOUTS, failed.timeouts.sum(),
            Metric.UNKNOWN_OUTCOMES, failed.unknownOutcomes.sum(),
            Metric.SUBSCRIPTIONS, (long) subscriptions.open(),
            Metric.INTERRUPTED_SUBSCRIPTIONS, (long) subscriptions.interrupted(),
            Metric.DROPPED_MESSAGES, subscriptions.dropped(),
            Metric.UNDECODABLE_MESSAGES, subscriptions.undecodable()));
  }

  /** Returns the factory-level metrics, which belong to no client. */
  public static DiagnosticsSnapshot ofFailedCommits(long count) {
    return new DiagnosticsSnapshot(Map.of(Metric.FAILED_COMMITS, count));
  }

  static DiagnosticsSnapshot of(Node node) {
    List<RedisSocket> shared = node.shared().listOpenSockets();
    long pending = shared.stream().mapToLong(socket -> socket.capacity().pendingCommands()).sum();
    LatencyRecorder times = node.endpoint().latencyRecorder();
    Map<Metric, Long> counts =
        Map.of(
            Metric.SHARED_SOCKETS,
            (long) shared.size(),
            Metric.PENDING_COMMANDS,
            pending,
            Metric.SLOW_CALLS,
            times.slowCalls());
    return new DiagnosticsSnapshot(counts, times.recent(), Optional.empty())
        .plus(of(node.leases().counts()));
  }

  static DiagnosticsSnapshot of(PoolCounts pool) {
    return new DiagnosticsSnapshot(
        Map.of(
            Metric.POOLED_SOCKETS, (long) pool.sockets(),
            Metric.LEASED, (long) pool.leased(),
            Metric.IDLE, (long) pool.idle(),
            Metric.WAITERS, (long) pool.waiters(),
            Metric.REFUSED_LEASES, pool.refusals(),
            Metric.LONG_LEASES, pool.longLeases(),
            Metric.RESETS, pool.resets(),
            Metric.DISCARDS, pool.discards(),
            Metric.RETURN_FAILURES, pool.returnFailures()),
        LatencyHistogram.NONE,
        Optional.ofNullable(pool.lastReturnFailure()));
  }

  public DiagnosticsSnapshot plus(DiagnosticsSnapshot other) {
    Map<Metric, Long> sums = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      long sum = get(metric) + other.get(metric);
      sums.put(metric, sum < 0 ? Long.MAX_VALUE : sum);
    }
    return new DiagnosticsSnapshot(
        sums,
        latencies.plus(other.latencies),
        Stream.concat(returnFailure.stream(), other.returnFailure.stream())
            .reduce(ReturnFailure::selectLater));
  }

  /** Returns the cumulative metrics, which remain valid after the sockets are closed. */
  DiagnosticsSnapshot totals() {
    Map<Metric, Long> totals = new EnumMap<>(Metric.class);
    totals.putAll(counts);
    totals.keySet().removeIf(metric -> !metric.isTotal());
    return new DiagnosticsSnapshot(totals, LatencyHistogram.NONE, returnFailure);
  }

  /** Returns whether no call, borrower or subscription depends on any socket. */
  boolean isQuiescent() {
    return pendingCommands() == 0
        && waiters() == 0
        && pooledSockets() == idle()
        && subscriptions() == 0;
  }

  public long get(Metric metric) {
    return counts.getOrDefault(metric, 0L);
  }

  @Override
  public int sharedSockets() {
    return (int) get(Metric.SHARED_SOCKETS);
  }

  @Override
  public int pendingCommands() {
    return (int) get(Metric.PENDING_COMMANDS);
  }

  @Override
  public int pooledSockets() {
    return (int) get(Metric.POOLED_SOCKETS);
  }

  @Override
  public int leased() {
    return (int) get(Metric.LEASED);
  }

  @Override
  public int idle() {
    return (int) get(Metric.IDLE);
  }

  @Override
  public int waiters() {
    return (int) get(Metric.WAITERS);
  }

  @Override
  public long refusedLeases() {
    return get(Metric.REFUSED_LEASES);
  }

  @Override
  public long longLeases() {
    return get(Metric.LONG_LEASES);
  }

  @Override
  public long resets() {
    return get(Metric.RESETS);
  }

  @Override
  public long discards() {
    return get(Metric.DISCARDS);
  }

  @Override
  public long returnFailures() {
    return get(Metric.RETURN_FAILURES);
  }

  @Override
  public long timeouts() {
    return get(Metric.TIMEOUTS);
  }

  @Override
  public long unknownOutcomes() {
    return get(Metric.UNKNOWN_OUTCOMES);
  }

  @Override
  public long slowCalls() {
    return get(Metric.SLOW_CALLS);
  }

  @Override
  public long failedCommits() {
    return get(Metric.FAILED_COMMITS);
  }

  @Override
  public int subscriptions() {
    return (int) get(Metric.SUBSCRIPTIONS);
  }

  @Override
  public int interruptedSubscriptions() {
    return (int) get(Metric.INTERRUPTED_SUBSCRIPTIONS);
  }

  @Override
  public long droppedMessages() {
    return get(Metric.DROPPED_MESSAGES);
  }

  @Override
  public long undecodableMessages() {
    return get(Metric.UNDECODABLE_MESSAGES);
  }

  @Override
  public long recentCalls() {
    return latencies.count();
  }

  @Override
  public Duration latency(double percentile) {
    return latencies.percentile(percentile);
  }

  /** Created on demand, since a stored stack trace would retain its creator's classes. */
  @Override
  public Optional<RedisException> lastReturnFailure() {
    return returnFailure.map(latest -> latest.cause().toException());
  }

  @Override
  public String toString() {
    return counts + ", " + latencies;
  }
}
