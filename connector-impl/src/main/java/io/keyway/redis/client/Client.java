package io.keyway.redis.client;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.client.near.NearCacheReader;
import io.keyway.redis.client.pubsub.ClientSubscription;
import io.keyway.redis.client.pubsub.Subscriptions;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.ReadFrom;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.dispatch.CallbackExecutorProvider;
import io.keyway.redis.dispatch.DispatchContext;
import io.keyway.redis.dispatch.Dispatcher;
import io.keyway.redis.dispatch.NodeDispatcher;
import io.keyway.redis.dispatch.cluster.ClusterDispatcher;
import io.keyway.redis.dispatch.cluster.ClusterKeys;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.pool.SharedSockets;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.SlotMap;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.StackGuard;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state that all connections with the same settings and login share. */
public final class Client {
  private static final Command<?> PING = Command.of("PING");

  final DispatchContext context;
  private final ClusterKeys clusterKeys = new ClusterKeys();
  private final Settings settings;
  private final AtomicLong socketLossCount;
  private final CallbackExecutorProvider listeners;
  final Subscriptions subscriptions;
  final ReplicaScripts replicaScripts;
  private final EvictionPolicies evictionPolicies;
  private final AtomicReference<@Nullable Client> commitClient = new AtomicReference<>();

  /** Shared with commitClient, whose writes must invalidate it. */
  private final AtomicReference<@Nullable NearCacheReader> nearCache;

  /** Set at the close: the counts that outlive the sockets. */
  private volatile @Nullable DiagnosticsSnapshot finalTotals;

  Client(
      Settings settings,
      IoThread io,
      CallbackExecutorProvider callbacks,
      CallbackExecutorProvider listeners) {
    this(settings, io, callbacks, listeners, new AtomicReference<>());
  }

  private Client(
      Settings settings,
      IoThread io,
      CallbackExecutorProvider callbacks,
      CallbackExecutorProvider listeners,
      AtomicReference<@Nullable NearCacheReader> nearCache) {
    this.nearCache = nearCache;
    this.settings = settings;
    this.socketLossCount = SharedSockets.getLossCounter(io, settings);
    this.listeners = listeners;
    Topology topology = Topology.of(settings, io);
    this.context =
        new DispatchContext(settings, io, callbacks, topology, this::invalidateNearCache);
    this.subscriptions = new Subscriptions(settings, io, topology);
    this.replicaScripts = new ReplicaScripts(settings.get(Setting.READ_FROM) != ReadFrom.PRIMARY);
    this.evictionPolicies = new EvictionPolicies(settings, topology);
  }

  public Settings settings() {
    return settings;
  }

  /**
   * Checks that the server answers on the shared socket, also with {@code sharing=false}, so that a
   * check never competes with borrowers for a lease. An ACL's refusal of PING counts as a reply.
   */
  public void verifyConnection() {
    IoThread.checkMayBlock("a connection test");
    newDispatcher(true, false)
        .callForReply(
            Request.blocking(PING, Deadline.after(context.commandTimeoutNanos)),
            CommandRequirements.NONE);
  }

  /** Runs a stateless command on each known primary in turn, and returns the replies. */
  public List<Reply> queryPrimaries(Command<?> command) {
    IoThread.checkMayBlock("a blocking call");
    SlotMap map = topology() instanceof Cluster cluster ? cluster.map() : null;
    List<Dispatcher> dispatchers =
        map == null
            ? List.of(newDispatcher(true, false))
            : map.primaries().stream()
                .<Dispatcher>map(node ->
                    new NodeDispatcher(context, true, false, context.acquireTimeoutNanos, node))
                .toList();
    return dispatchers.stream()
        .map(dispatcher ->
            dispatcher.callForReply(
                Request.blocking(command, Deadline.after(context.commandTimeoutNanos)),
                CommandRequirements.NONE))
        .toList();
  }

  /** Returns the address of the key's primary if that is known, and else the configured one. */
  public Address findAddress(String key) {
    Node primary = topology().findPrimary(Codec.STRING.encode(key));
    return primary == null ? settings.address() : primary.endpoint().address();
  }

  public EvictionPolicies evictionPolicies() {
    return evictionPolicies;
  }

  /** Returns the near cache, which is created on first use. */
  public NearCacheReader nearCache() {
    return getOrCreate(
        nearCache,
        () -> new NearCacheReader(settings, context, () -> newDispatcher(context.sharing, false)));
  }

  private void invalidateNearCache(Request request) {
    NearCacheReader reader = nearCache.get();
    if (reader != null) {
      reader.invalidateWrittenKeys(request.commands());
    }
  }

  Dispatcher newDispatcher(boolean mayShare, boolean mayUseReplica) {
    return topology() instanceof Cluster cluster
        ? new ClusterDispatcher(context, cluster, clusterKeys, mayShare, mayUseReplica)
        : new NodeDispatcher(context, mayShare, mayUseReplica);
  }

  /** Returns the client whose sockets complete transactions. It closes with this client. */
  Client getCommitClient() {
    Client client =
        getOrCreate(
            commitClient,
            () ->
                new Client(
                    settings.forCommits(), context.io, context.callbacks, listeners, nearCache));
    checkOpen(); // After commitClient is set: either close() sees it, or it is never used.
    return client;
  }

  /** {@code factory} must open no resource, since the loser of a race is dropped unclosed. */
  private static <T> T getOrCreate(AtomicReference<@Nullable T> reference, Supplier<T> factory) {
    if (reference.get() == null) {
      StackGuard.checkHeadroom(); // The factory may initialize library classes.
      reference.compareAndSet(null, factory.get());
    }
    return Objects.requireNonNull(reference.get());
  }

  /** Opens a subscription. {@link ClientRegistry} keeps this client open until it ends. */
  public <T> ClientSubscription subscribe(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener) {
    StackGuard.checkHeadroom();
    return subscriptions.open(topics, codec, listener, listeners.forCaller());
  }

  public long getSocketLossCount() {
    return socketLossCount.get();
  }

  public Topology topology() {
    return context.topology;
  }

  public DiagnosticsSnapshot diagnostics() {
    DiagnosticsSnapshot totals = finalTotals;
    if (totals != null) {
      return totals;
    }
    return topology().nodes().stream()
        .map(DiagnosticsSnapshot::of)
        .reduce(
            DiagnosticsSnapshot.of(
                context.clusterQueue.pendingCommands(),
                subscriptions.counts(),
                context.failedCalls),
            DiagnosticsSnapshot::plus);
  }

  public boolean isClosed() {
    return context.isClosed();
  }

  public void checkOpen() {
    context.checkOpen();
  }

  void close() {
    finalTotals = diagnostics().totals();
    context.close();
    Client client = commitClient.get();
    if (client != null) {
      client.close();
    }
    subscriptions.close();
    context.io.execute(topology()::close);
  }
}
