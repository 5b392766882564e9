package io.keyway.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.config.ReadFrom;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.transport.Role;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Redis Cluster: keeps the {@link SlotMap} up to date.
 *
 * <p>A redirect corrects one slot immediately and triggers a refresh. A crashed or frozen primary
 * sends no redirect, so while the cluster is in use a timer checks the nodes every 100 ms, and
 * refreshes as long as one is failing or stalled. When the map has replaced such a node, its
 * sockets are closed, which fails the calls blocked on it. An idle client runs no timer.
 *
 * <p>Refreshes run one at a time with a minimum interval, so waiting for the next one also serves
 * as a call's backoff.
 */
public final class Cluster implements Topology {
  private static final Command<Reply> PING = Command.of("PING");

  private static final long MONITOR_INTERVAL_NANOS = MILLISECONDS.toNanos(100);
  private static final long STALL_THRESHOLD_NANOS = MILLISECONDS.toNanos(200);
  private static final long MIN_REFRESH_INTERVAL_NANOS = MILLISECONDS.toNanos(25);

  /** Finds new replicas, and failovers during a blocking command, which never counts as stalled. */
  private static final long PERIODIC_REFRESH_NANOS = SECONDS.toNanos(10);

  private final IoThread io;
  private final ClusterNodes nodes;
  private final boolean readsFromReplicas;
  private final long queryTimeoutNanos;

  private volatile @Nullable SlotMap map;
  private volatile boolean recentlyUsed;
  private volatile Runnable onSwitch = () -> {};

  // Guarded by this.
  private @Nullable CompletableFuture<SlotMap> pendingRefresh;
  private long lastRefreshNanos = System.nanoTime() - MIN_REFRESH_INTERVAL_NANOS;
  private long refreshStartNanos;
  private IoThread.Timer monitorTimer = IoThread.Timer.NONE;
  private boolean monitoring;
  private boolean closed;

  Cluster(Settings settings, IoThread io) {
    this.io = io;
    this.nodes = new ClusterNodes(settings, io);
    this.readsFromReplicas = settings.get(Setting.READ_FROM) == ReadFrom.REPLICA;
    this.queryTimeoutNanos = Deadline.nanos(settings.get(Setting.COMMAND_TIMEOUT));
  }

  /** Returns the map for routing a call, or null before the first refresh has succeeded. */
  public @Nullable SlotMap map() {
    if (!recentlyUsed) {
      startMonitoring();
    }
    return map;
  }

  public boolean readsFromReplicas() {
    return readsFromReplicas;
  }

  /** Returns whether {@code node} is neither failing to connect nor stalled. */
  public static boolean isHealthy(Node node) {
    return !node.endpoint().isFailing() && !isStalled(node);
  }

  private static boolean isStalled(Node node) {
    return node.endpoint().isStalled(System.nanoTime(), STALL_THRESHOLD_NANOS);
  }

  /** Returns a healthy primary if there is one, and the same one while it stays healthy. */
  public static Node selectPrimary(SlotMap map) {
    List<Node> primaries = map.primaries();
    return primaries.stream().filter(Cluster::isHealthy).findFirst().orElse(primaries.getFirst());
  }

  /** Returns a random node, preferably a healthy one other than {@code excluded}. */
  public Node selectNodeExcept(@Nullable Node excluded) {
    List<Node> all = listCandidateNodes();
    return all.stream().filter(node -> !node.equals(excluded)).findFirst().orElse(all.getFirst());
  }

  /** Returns the node that a MOVED or ASK from another node points to. */
  public Node followRedirect(Redirect redirect, Node from) {
    Node target =
        nodes.resolveAnnounced(from, redirect.host(), redirect.port(), Role.CLUSTER_PRIMARY);
    SlotMap current = map;
    if (redirect.kind() == Redirect.Kind.MOVED && current != null) {
      current.assign(redirect.slot(), target);
      var _ = refresh(); // Other slots have probably moved too.
    }
    return target;
  }

  // Refreshing

  /** Starts a refresh unless one is in progress, and returns it. */
  public synchronized CompletableFuture<SlotMap> refresh() {
    if (closed) {
      return CompletableFuture.failedFuture(Failure.CLIENT_CLOSED.toException());
    }
    // The query has its own timeout, so it is overdue only if a full heap has lost its outcome.
    if (pendingRefresh == null || (System.nanoTime() - refreshStartNanos) / 2 > queryTimeoutNanos) {
      pendingRefresh = Objects.requireNonNullElseGet(pendingRefresh, CompletableFuture::new);
      refreshStartNanos = System.nanoTime();
      io.schedule(
          MIN_REFRESH_INTERVAL_NANOS - (System.nanoTime() - lastRefreshNanos), this::querySlotMap);
    }
    return pendingRefresh;
  }

  private void querySlotMap() {
    var _ =
        new SlotQuery(
                io, listCandidateNodes(), Deadline.after(queryTimeoutNanos), this::parseSlotMap)
            .start()
            .whenComplete(this::completeRefresh);
  }

  /** Healthy nodes first, shuffled so that one node's stale view is not chosen repeatedly. */
  private List<Node> listCandidateNodes() {
    List<Node> listed = new ArrayList<>(nodes.listed());
    Collections.shuffle(listed);
    List<Node> all = Stream.concat(listed.stream(), nodes.seeds().stream()).distinct().toList();
    List<Node> healthy = all.stream().filter(Cluster::isHealthy).toList();
    return Stream.concat(healthy.stream(), all.stream()).distinct().toList();
  }

  private SlotMap parseSlotMap(Node source, Reply slots) {
    return SlotMap.parse(
        slots,
        (host, port, role) -> nodes.resolveAnnounced(source, host, port, role),
        readsFromReplicas);
  }

  private void completeRefresh(@Nullable SlotMap newMap, @Nullable Throwable failure) {
    if (newMap != null) {
      SlotMap oldMap = map;
      map = newMap;
      if (oldMap != null && !oldMap.primaries().containsAll(newMap.primaries())) {
        io.execute(onSwitch);
      }
      nodes.updateListed(newMap.nodes());
      // A blocking command cannot reveal a stalled node; an unanswered PING can.
      nodes.listReplaced(0).stream().filter(node -> !node.isIdle()).forEach(this::sendPing);
    }
    CompletableFuture<SlotMap> future;
    synchronized (this) {
      future = pendingRefresh;
      pendingRefresh = null;
      lastRefreshNanos = System.nanoTime();
    }
    if (future != null && failure != null) {
      future.completeExceptionally(failure);
    } else if (future != null) {
      future.complete(newMap);
    }
  }

  // Monitoring

  private synchronized void startMonitoring() {
    recentlyUsed = true;
    if (!monitoring) {
      scheduleMonitor();
      monitoring = true;
    }
  }

  private synchronized void scheduleMonitor() {
    monitorTimer.cancel(); // A retry of monitorNodes must not start a second series.
    monitorTimer = io.schedule(MONITOR_INTERVAL_NANOS, this::monitorNodes);
  }

  private void monitorNodes() {
    boolean busy = !nodes.listAll().stream().allMatch(Node::isIdle);
    long sinceRefreshNanos;
    synchronized (this) {
      monitoring = !closed && (recentlyUsed || busy);
      recentlyUsed = false;
      if (!monitoring) {
        return;
      }
      scheduleMonitor();
      sinceRefreshNanos = System.nanoTime() - lastRefreshNanos;
    }
    disconnectReplacedNodes();
    List<Node> unhealthyNodes = nodes.listed().stream().filter(node -> !isHealthy(node)).toList();
    if (!unhealthyNodes.isEmpty() || sinceRefreshNanos > PERIODIC_REFRESH_NANOS) {
      var _ = refresh();
    }
    // Calls avoid an unhealthy node where they can, so only a PING detects its recovery.
    unhealthyNodes.stream().filter(Node::isIdle).forEach(this::sendPing);
  }

  private void sendPing(Node node) {
    var _ = node.sendInternal(PING, Deadline.after(queryTimeoutNanos));
  }

  /**
   * Only stalled nodes need this, since responsive ones send redirects. It is delayed because in a
   * manual failover the old primary pauses writes until it learns of the new one.
   */
  private void disconnectReplacedNodes() {
    for (Node node : nodes.listReplaced(STALL_THRESHOLD_NANOS)) {
      if (isStalled(node)) {
        String message = node.endpoint().address() + " stopped responding and has been replaced";
        node.endpoint().closeSockets(new Failure(Reason.CONNECTION_LOST, message));
      }
    }
  }

  // Topology

  /** Commands with a slot are routed by the {@link #map}. The others can use any node. */
  @Override
  public Node selectNode(List<Command<?>> commands) {
    return selectNodeExcept(null);
  }

  @Override
  public void setPrimaryChangeListener(Runnable action) {
    onSwitch = action;
  }

  @Override
  public @Nullable Node findPrimary(byte[] key) {
    SlotMap current = map();
    SlotMap.Shard shard = current == null ? null : current.shardOf(HashSlots.of(key));
    return shard == null ? null : shard.primary();
  }

  @Override
  public List<Node> nodes() {
    return nodes.listAll();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    nodes.close();
    completeRefresh(null, Failure.CLIENT_CLOSED.toException());
  }
}
