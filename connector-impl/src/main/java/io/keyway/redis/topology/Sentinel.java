package io.keyway.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.ReadFrom;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.AddressResolver;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.Role;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A primary and its replicas, found through sentinels.
 *
 * <p>Callers see one node for "the primary", whose endpoint moves when the sentinels name another
 * server. So a call takes the same path as with a standalone server, and only the first connect
 * waits for the sentinels. Each {@link SentinelLink} reports on its own, so a frozen one delays
 * nothing, and the {@link PrimarySelector} selects among the reports.
 *
 * <p>No sentinel is contacted before that. Mutable state is confined to the event loop.
 */
final class Sentinel implements Topology, AddressResolver {
  private static final System.Logger LOG = SafeLogger.getLogger(Sentinel.class.getName());

  /** How often the primary is checked, and how long it may stall before sentinels are queried. */
  private static final long MONITOR_INTERVAL_NANOS = MILLISECONDS.toNanos(200);

  /** How long the first report waits for the others, since its sentinel may be the stale one. */
  private static final long REPORT_WAIT_NANOS = MILLISECONDS.toNanos(250);

  private final IoThread io;
  private final String masterName;
  private final Node primary;
  private final @Nullable ReadReplica replica;
  private final List<SentinelLink> links;
  private final PrimarySelector selector;

  private volatile boolean addressInvalidated;
  private volatile Runnable onSwitch = () -> {};

  // Confined to the event loop.
  private @Nullable CompletableFuture<Void> discovery;
  private IoThread.@Nullable Timer reportWaitTimer;
  private IoThread.@Nullable Timer monitorTimer;
  private boolean closed;

  Sentinel(Settings settings, IoThread io) {
    this.io = io;
    this.masterName = settings.get(Setting.SENTINEL_MASTER);
    Endpoint endpoint =
        new Endpoint(io, Address.unknown(masterName), settings, Role.MONITORED_PRIMARY, this);
    this.primary = new Node(endpoint);
    this.replica =
        settings.get(Setting.READ_FROM) == ReadFrom.REPLICA ? new ReadReplica(endpoint) : null;
    Endpoint sentinelTemplate =
        new Endpoint(io, settings.address(), settings.forSentinels(), Role.SENTINEL);
    this.links =
        settings.addresses().stream()
            .map(address ->
                new SentinelLink(sentinelTemplate.sibling(address, Role.SENTINEL), this::onReport))
            .toList();
    this.selector = new PrimarySelector(links.size());
  }

  @Override
  public Node selectNode(List<Command<?>> commands) {
    return primary;
  }

  @Override
  public @Nullable Node readReplica() {
    return replica == null ? null : replica.getNodeIfHealthy();
  }

  @Override
  public List<Node> nodes() {
    return replica == null ? List.of(primary) : List.of(primary, replica.node());
  }

  @Override
  public void setPrimaryChangeListener(Runnable action) {
    onSwitch = action;
  }

  // Discovery

  @Override
  public CompletableFuture<Void> resolveAddress() {
    if (closed) {
      return CompletableFuture.failedFuture(Failure.CLIENT_CLOSED.toException());
    }
    if (discovery != null) {
      if (!discovery.isDone()) {
        // Nothing else repeats a query whose outcome a full heap has lost.
        long nowNanos = System.nanoTime();
        links.stream()
            .filter(link -> link.isPollDue(nowNanos))
            .forEach(SentinelLink::querySentinel);
      }
      return discovery;
    }
    CompletableFuture<Void> started = new CompletableFuture<>();
    discovery = started;
    links.forEach(SentinelLink::querySentinel);
    return started;
  }

  private void onReport() {
    if (discovery == null) {
      return;
    }
    if (discovery.isDone() || links.stream().allMatch(SentinelLink::hasResult)) {
      selectPrimary();
    } else if (reportWaitTimer == null && !collectReports().isEmpty()) {
      reportWaitTimer = io.schedule(REPORT_WAIT_NANOS, this::selectPrimary);
    }
  }

  private void selectPrimary() {
    CompletableFuture<Void> currentDiscovery = discovery;
    if (closed || currentDiscovery == null) {
      return;
    }
    cancelTimer(reportWaitTimer);
    reportWaitTimer = null;
    List<SentinelReport> reports = collectReports();
    Address address = selector.selectPrimary(reports, System.nanoTime());
    if (address == null) {
      discovery = null; // The next connect restarts discovery.
      Failure failure = createDiscoveryFailure();
      links.forEach(SentinelLink::clearFailure);
      currentDiscovery.completeExceptionally(failure.toException());
      return;
    }
    switchPrimary(address);
    // While the primary is down no replica is linked to it, so keep the current one.
    if (replica != null && reports.stream().anyMatch(SentinelReport::primaryUp)) {
      replica.updateCandidates(selector.listReplicas(reports));
    }
    if (currentDiscovery.complete(null)) {
      monitorPrimary();
    }
  }

  private List<SentinelReport> collectReports() {
    return links.stream().map(SentinelLink::report).filter(Objects::nonNull).toList();
  }

  private Failure createDiscoveryFailure() {
    List<Failure> failures =
        links.stream().map(SentinelLink::failure).filter(Objects::nonNull).toList();
    boolean authFailed = failures.stream().anyMatch(each -> each.reason() == Reason.AUTHENTICATION);
    return new Failure(
        authFailed ? Reason.AUTHENTICATION : Reason.CONNECT_FAILED,
        failures.stream()
            .map(Failure::message)
            .collect(joining("; ", "no sentinel named the primary of " + masterName + ": ", "")));
  }

  // Failover

  private void switchPrimary(Address address) {
    Address previous = primary.endpoint().address();
    if (address.equals(previous)) {
      return;
    }
    primary.endpoint().moveTo(address);
    if (previous.isKnown()) {
      LOG.log(
          Level.INFO,
          "The primary of " + masterName + " has moved from " + previous + " to " + address);
      onSwitch.run();
    }
  }

  @Override
  public void invalidateAddress() {
    addressInvalidated = true;
  }

  /** Handles invalidations once per interval, so that failing calls cannot flood the sentinels. */
  private void monitorPrimary() {
    cancelTimer(monitorTimer); // A retry of this task must not start a second series.
    monitorTimer = io.schedule(MONITOR_INTERVAL_NANOS, this::monitorPrimary);
    long nowNanos = System.nanoTime();
    boolean urgent =
        addressInvalidated
            || selector.isDisputed()
            || primary.endpoint().isStalled(nowNanos, MONITOR_INTERVAL_NANOS);
    addressInvalidated = false;
    links.stream()
        .filter(link -> urgent || link.isPollDue(nowNanos))
        .forEach(SentinelLink::querySentinel);
  }

  @Override
  public void close() {
    closed = true;
    cancelTimer(monitorTimer);
    cancelTimer(reportWaitTimer);
    links.forEach(SentinelLink::close);
    primary.close();
    if (replica != null) {
      replica.close();
    }
  }

  private static void cancelTimer(IoThread.@Nullable Timer timer) {
    if (timer != null) {
      timer.cancel();
    }
  }
}
