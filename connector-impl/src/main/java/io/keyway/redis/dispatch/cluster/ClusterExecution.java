package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.dispatch.DispatchContext;
import io.keyway.redis.dispatch.NodeDispatcher;
import io.keyway.redis.pool.Node;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.topology.SlotMap;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Failure;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Executes one request on a cluster, in rounds. A round sends each node its {@link SubCommand}s in
 * one request, all nodes at once, and ends when all have answered. Redirected subcommands go into
 * the next. It never waits itself: a blocking and an asynchronous driver do that, with this loop:
 *
 * <pre>
 * until isDone(): wait for nextPrerequisite(), if any;
 *     else send buildNextRound(), wait, and processReplies()
 * completeRequest()
 * </pre>
 *
 * <p>Commands on one key are never reordered. In a round all subcommands of a slot go to one node,
 * in order. A redirected subcommand is not sent again once a later one on its keys has run. And a
 * command for several nodes has rounds of its own, after all before it and before all after it.
 *
 * <p>Only redirects are followed. The first failure in transit ends the execution.
 */
final class ClusterExecution {
  /** What one node is sent in one round. */
  static final class NodeBatch {
    final Node node;
    private final List<SubCommand> subCommands = new ArrayList<>();
    private final List<Command<?>> commands = new ArrayList<>();
    private long bytes;
    private boolean full;
    private @Nullable BatchRequest request;

    private NodeBatch(Node node) {
      this.node = node;
    }

    BatchRequest request() {
      return Objects.requireNonNull(request);
    }
  }

  private final ClusterConnectionState connection;
  private final Cluster cluster;
  private final Request request;
  private final CommandRequirements requirements;

  /** One for each of the request's commands that has been planned. */
  private final List<ScatterGather> scatterGathers;

  private final List<SubCommand> pending;
  private List<NodeBatch> round = List.of();
  private long remainingReplyBytes;

  /** The keys of the next command, if a server had to be asked for them. */
  private @Nullable CompletableFuture<List<byte[]>> keyLookup;

  /** The index of the last command for which the slot map was refreshed. */
  private int refreshedForIndex = -1;

  private boolean redirected;
  private boolean needsRefresh;
  private @Nullable Failure stopFailure;

  ClusterExecution(
      ClusterConnectionState connection, Request request, CommandRequirements requirements) {
    this.connection = connection;
    this.cluster = connection.cluster();
    this.request = request;
    this.requirements = requirements;
    connection.context().blockingDetector.markIfBlocking(request, requirements);
    this.scatterGathers = new ArrayList<>(request.size());
    this.pending = new ArrayList<>(request.size());
    this.remainingReplyBytes = request.replyAllowance();
  }

  boolean isDone() {
    return stopFailure != null || (pending.isEmpty() && scatterGathers.size() == request.size());
  }

  /** Returns what must happen before the next round, or null if nothing must. */
  @Nullable CompletableFuture<?> nextPrerequisite() {
    SlotMap map = cluster.map();
    if (map != null && !needsRefresh && pending.isEmpty()) {
      planCommands(map);
    }
    if (map == null || needsRefresh) {
      needsRefresh = false;
      return cluster.refresh();
    }
    return pending.isEmpty() ? keyLookup : null;
  }

  private void planCommands(SlotMap map) {
    while (scatterGathers.size() < request.size()) {
      Command<?> command = request.command(scatterGathers.size());
      List<byte[]> keys = resolveKeys(command, map);
      if (keys == null) {
        return;
      }
      boolean multiNode = keys.isEmpty() && ScatterGather.isMultiNode(command);
      if (multiNode && !pending.isEmpty()) {
        return;
      }
      if (multiNode
          && refreshedForIndex < scatterGathers.size()
          && ScatterGather.needsCurrentMap(command)) {
        refreshedForIndex = scatterGathers.size();
        needsRefresh = true;
        return;
      }
      ScatterGather scatterGather =
          multiNode ? scatterToNodes(command, map) : ScatterGather.splitBySlot(command, keys);
      if (scatterGather == null) {
        needsRefresh = true;
        return;
      }
      scatterGathers.add(scatterGather);
      for (int i = 0; i < scatterGather.subCommands().size(); i++) {
        pending.add(scatterGather.subCommands().get(i));
      }
      if (multiNode) {
        return;
      }
    }
  }

  private @Nullable List<byte[]> resolveKeys(Command<?> command, SlotMap map) {
    List<byte[]> keys = keyLookup == null ? connection.keys().of(command) : null;
    if (keys == null && keyLookup == null) {
      keyLookup =
          connection.keys().lookUpKeys(Cluster.selectPrimary(map), command, request.deadline());
    }
    if (keyLookup != null && keyLookup.isDone() && !keyLookup.isCompletedExceptionally()) {
      keys = keyLookup.join();
      keyLookup = null;
    }
    return keys;
  }

  /** Returns the requests to send: blocking ones, or with a listener asynchronous ones. */
  List<NodeBatch> buildNextRound(@Nullable Consumer<Request> listener) {
    SlotMap map = Objects.requireNonNull(cluster.map());
    boolean mayDiverge = redirected || map.isCorrected();
    List<NodeBatch> batches = assignToNodes(map, mayDiverge);
    if (!mayDiverge && map.isCorrected()) {
      batches = assignToNodes(map, true);
    }
    for (NodeBatch batch : batches) {
      batch.request =
          new BatchRequest(
              batch.commands, batch.bytes, remainingReplyBytes, request.deadline(), listener);
      batch.request.inheritAdmission(request);
    }
    round = batches;
    return batches;
  }

  /** Groups pending subcommands by node. With {@code mayDiverge}, each slot uses only one node. */
  private List<NodeBatch> assignToNodes(SlotMap map, boolean mayDiverge) {
    int replicaChoice = chooseReplica();
    List<NodeBatch> batches = new ArrayList<>(3);
    Map<Integer, @Nullable Node> nodeOfSlot = mayDiverge ? new HashMap<>() : null;
    for (SubCommand subCommand : pending) {
      Node node =
          subCommand.pinnedNode != null
              ? subCommand.pinnedNode
              : subCommand.redirectState.selectNode(map, subCommand.slot, replicaChoice);
      needsRefresh |= node == null;
      if (nodeOfSlot != null
          && subCommand.slot != HashSlots.NONE
          && !Objects.equals(nodeOfSlot.getOrDefault(subCommand.slot, node), node)) {
        node = null;
      }
      Node chosen = node != null && tryAdd(subCommand, getOrAddBatch(node, batches)) ? node : null;
      if (nodeOfSlot != null) {
        nodeOfSlot.put(subCommand.slot, chosen); // Null defers the rest of the slot as well.
      }
    }
    return batches;
  }

  private static NodeBatch getOrAddBatch(Node node, List<NodeBatch> batches) {
    for (NodeBatch batch : batches) {
      if (batch.node.equals(node)) {
        return batch;
      }
    }
    batches.add(new NodeBatch(node));
    return batches.getLast();
  }

  /** A split command can exceed the queue capacity. The excess waits for the next round. */
  private boolean tryAdd(SubCommand subCommand, NodeBatch batch) {
    if (batch.full) {
      return false;
    }
    DispatchContext context = connection.context();
    int initialSize = batch.commands.size();
    subCommand.appendTo(batch.commands, connection.watches().hasWatchOn(batch.node));
    long bytes = batch.bytes;
    for (int i = initialSize; i < batch.commands.size(); i++) {
      bytes += RespEncoder.sizeOf(batch.commands.get(i));
    }
    if (initialSize == 0 && bytes > context.maxPendingBytes) {
      throw Failure.tooLarge(subCommand.command, bytes, context.maxPendingBytes);
    }
    if (initialSize > 0
        && (batch.commands.size() > context.maxPendingCommands / 2
            || bytes > context.maxPendingBytes)) {
      batch.commands.subList(initialSize, batch.commands.size()).clear();
      batch.full = true;
      return false;
    }
    batch.subCommands.add(subCommand);
    batch.bytes = bytes;
    return true;
  }

  void send(NodeBatch batch) {
    try {
      connection
          .dispatchers()
          .getDispatcher(batch.node, requirements)
          .send(batch.request(), requirements);
    } catch (RedisException e) {
      batch.request().fail(Failure.of(e));
    }
  }

  /** Returns -1 for the primary, which is also where a connection reads after its own writes. */
  private int chooseReplica() {
    boolean eligible =
        connection.replicaChoice() >= 0
            && !requirements.has(Trait.LEASE)
            && NodeDispatcher.isReplicaEligible(request, requirements)
            && !connection.dispatchers().needsLease()
            && connection.dispatchers().getWrittenNodes().isEmpty();
    return eligible ? connection.replicaChoice() : -1;
  }

  /** Returns the subcommands of a multi-node command, or null if some slot has no owner now. */
  private @Nullable ScatterGather scatterToNodes(Command<?> command, SlotMap map) {
    List<Node> nodes;
    switch (command.name()) {
      // A WATCH that outlives a failed UNWATCH can cause a conflict, but no wrong result.
      case "UNWATCH" -> nodes = connection.watches().clear();
      case "WAIT", "WAITAOF" -> nodes = connection.dispatchers().getWrittenNodes();
      default -> {
        if (!map.isComplete()) {
          return null;
        }
        if (command.name().equals("SCAN")) {
          return ClusterScan.createPageRequest(command, map);
        }
        nodes = map.primaries();
      }
    }
    return ScatterGather.broadcast(
        nodes.isEmpty() ? List.of(Cluster.selectPrimary(map)) : nodes, command);
  }

  private void recordWatch(SubCommand subCommand, Node node) {
    if (subCommand.reply != null
        && !subCommand.reply.isError()
        && subCommand.command.name().equals("WATCH")) {
      connection.watches().add(subCommand, node);
    }
  }

  /** Processes the replies of a round whose requests have all ended. */
  void processReplies() {
    List<NodeBatch> batches = round;
    round = List.of();
    long allowed = remainingReplyBytes;
    for (NodeBatch batch : batches) {
      remainingReplyBytes -= allowed - batch.request().replyAllowance();
      stop(batch.request().failure());
      for (SubCommand subCommand : batch.subCommands) {
        Redirect redirect = subCommand.readOutcome(batch.request());
        if (redirect != null) {
          redirected = true;
          follow(redirect, subCommand, batch.node);
        } else {
          recordWatch(subCommand, batch.node);
        }
      }
    }
    if (redirected) {
      failReorderedSubCommands();
    }
    pending.removeIf(SubCommand::isComplete);
    if (remainingReplyBytes < 0) {
      stop(BatchRequest.REPLIES_TOO_LARGE);
    } else if (!isDone() && request.deadline().remainingNanos() <= 0) {
      timeOut();
    }
  }

  private void follow(Redirect redirect, SubCommand subCommand, Node from) {
    try {
      needsRefresh |= subCommand.redirectState.follow(redirect, from, cluster);
    } catch (RedisException e) {
      stop(Failure.of(e)); // Not thrown: the outcomes of the other subcommands must still be read.
    }
  }

  private void failReorderedSubCommands() {
    Set<ByteBuffer> touchedLater = new HashSet<>();
    for (int i = pending.size() - 1; i >= 0; i--) {
      SubCommand subCommand = pending.get(i);
      List<ByteBuffer> keys = subCommand.keys.stream().map(ByteBuffer::wrap).toList();
      if (subCommand.mayHaveRun()) {
        touchedLater.addAll(keys);
      } else if (!subCommand.isComplete() && keys.stream().anyMatch(touchedLater::contains)) {
        String message = " was redirected, and not sent again: a later command on its keys has run";
        subCommand.failure = new Failure(Reason.REDIRECTED, subCommand.command + message);
      }
    }
  }

  void timeOut() {
    SubCommand first = pending.isEmpty() ? null : pending.getFirst();
    stop(
        first == null
            ? new RedirectState().createTimeoutFailure(request, HashSlots.NONE, request.deadline())
            : first.redirectState.createTimeoutFailure(
                first.command, first.slot, request.deadline()));
  }

  /** Stops sending if {@code failure} is not null. The first failure is kept. */
  void stop(@Nullable Failure failure) {
    stopFailure = stopFailure == null ? failure : stopFailure;
  }

  /** Completes the caller's request with each command's reply or failure. */
  void completeRequest() {
    Failure unsent = stopFailure == null ? null : stopFailure.withMayHaveRun(false);
    pending.forEach(subCommand -> subCommand.failure = unsent);
    Failure first = stopFailure;
    for (int i = 0; i < request.size(); i++) {
      Failure failure = i < scatterGathers.size() ? scatterGathers.get(i).failure() : unsent;
      Reply reply = null;
      try {
        reply = failure == null ? scatterGathers.get(i).reply() : null;
      } catch (RuntimeException e) {
        failure = new Failure(Reason.UNEXPECTED_REPLY, "cannot merge the nodes' replies", e, true);
      }
      request.completeCommand(i, reply, failure);
      first = first == null ? failure : first;
    }
    request.complete(
        first == null
            ? null
            : first.withMayHaveRun(scatterGathers.stream().anyMatch(ScatterGather::mayHaveRun)),
        remainingReplyBytes);
  }
}
