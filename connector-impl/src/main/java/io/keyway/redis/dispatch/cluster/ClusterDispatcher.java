package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.dispatch.AsyncCall;
import io.keyway.redis.dispatch.Batch;
import io.keyway.redis.dispatch.DispatchContext;
import io.keyway.redis.dispatch.Dispatcher;
import io.keyway.redis.dispatch.MultiExecAttempt;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a cluster. It makes a {@link ClusterExecution} for each request, and holds the
 * state that spans requests: the node dispatchers, the watches, and the order of calls.
 */
public final class ClusterDispatcher extends Dispatcher {
  private static final Command<?> UNWATCH = Command.of("UNWATCH");

  private final ClusterConnectionState connection;

  /** Absent until the first asynchronous call. */
  private volatile @Nullable SlotSequencer sequencer;

  public ClusterDispatcher(
      DispatchContext context,
      Cluster cluster,
      ClusterKeys keys,
      boolean sharing,
      boolean mayUseReplica) {
    super(context);
    int replicaChoice =
        mayUseReplica && cluster.readsFromReplicas()
            ? ThreadLocalRandom.current().nextInt(1 << 16)
            : -1;
    this.connection =
        new ClusterConnectionState(
            context,
            cluster,
            keys,
            new NodeDispatchers(context, sharing),
            new WatchedKeys(),
            replicaChoice);
  }

  @Override
  public CommandRequirements resolveRequirements(Command<?> command) {
    CommandRequirements requirements = super.resolveRequirements(command);
    if (requirements.has(Trait.STATE) && !command.name().endsWith("WATCH")) {
      throw Failure.refused(
          command
              + " sets state on one socket, and a connection to a cluster has one per node. Use"
              + " multi() for a transaction, and getConnection(username, password) for a login.");
    }
    List<byte[]> keys =
        command.size() > 2 && !ScatterGather.isSplittable(command)
            ? connection.keys().of(command)
            : null;
    if (keys != null && keys.size() > 1) {
      ClusterKeys.requireSingleSlot(keys, HashSlots.NONE, command);
    }
    return requirements;
  }

  // Blocking

  @Override
  public void call(Request request, CommandRequirements requirements) {
    ClusterExecution execution = new ClusterExecution(connection, request, requirements);
    try {
      awaitEarlierCalls(request.commands(), request.deadline());
      while (!execution.isDone()) {
        CompletableFuture<?> prerequisite = execution.nextPrerequisite();
        if (prerequisite == null) {
          runRound(execution);
        } else if (!PrerequisiteWaiter.await(prerequisite, request.deadline())) {
          execution.timeOut();
        }
      }
    } catch (RedisException e) {
      execution.stop(Failure.of(e));
    }
    execution.completeRequest();
  }

  private void runRound(ClusterExecution execution) {
    List<ClusterExecution.NodeBatch> batches = execution.buildNextRound(null);
    batches.forEach(execution::send);
    batches.forEach(batch -> batch.request().await(context.io));
    execution.processReplies();
  }

  @Override
  public MultiExecAttempt runTransaction(Batch body, Deadline deadline) {
    awaitEarlierCalls(List.of(MultiExecAttempt.MULTI), deadline);
    return new ClusterTransaction(connection, deadline)
        .run(body, () -> call(Request.blocking(UNWATCH, deadline), resolveRequirements(UNWATCH)));
  }

  @Override
  public int resolveTransactionSlot(Command<?> command, long timeoutNanos) {
    return new ClusterTransaction(connection, Deadline.after(timeoutNanos)).addKeys(command);
  }

  private void awaitEarlierCalls(List<Command<?>> commands, Deadline deadline) {
    checkOpen();
    SlotSequencer current = sequencer;
    if (current == null) {
      return;
    }
    SlotSequencer.Ticket ticket = current.enqueue(findSlots(commands));
    try {
      if (!ticket.ready.isDone() && !PrerequisiteWaiter.await(ticket.ready, deadline)) {
        String message = "timed out after " + deadline + " behind this connection's earlier calls";
        throw new RedisException(Reason.TIMEOUT, false, commands.getFirst() + " " + message);
      }
    } finally {
      ticket.release();
    }
  }

  // Asynchronous

  @Override
  public boolean send(Request request, CommandRequirements requirements) {
    SlotSequencer current;
    try {
      current = admit(request, requirements);
    } catch (RedisException e) {
      request.fail(Failure.of(e));
      return false;
    }
    new ClusterCall(
            connection, request, requirements, current.enqueue(findSlots(request.commands())))
        .start();
    return true;
  }

  private synchronized SlotSequencer admit(Request request, CommandRequirements requirements) {
    checkOpen();
    connection.dispatchers().recordRequirements(requirements);

    if (request.listener() instanceof AsyncCall<?> call) {
      call.registerWith(getInFlightCounter(), false);
    }
    if (sequencer == null) {
      sequencer = new SlotSequencer();
    }
    return sequencer;
  }

  /** Returns null if a command has no keys, or keys that are not known yet. */
  private @Nullable Set<Integer> findSlots(List<Command<?>> commands) {
    Set<Integer> slots = new HashSet<>();
    for (Command<?> command : commands) {
      List<byte[]> keys = connection.keys().of(command);
      if (keys == null || keys.isEmpty()) {
        return null;
      }
      keys.forEach(key -> slots.add(HashSlots.of(key)));
    }
    return slots;
  }

  // Leases

  @Override
  public void awaitLease(long timeoutNanos) {
    checkOpen();
    connection.dispatchers().awaitLeases(timeoutNanos);
  }

  @Override
  public CompletableFuture<Void> acquireLease(long timeoutNanos) {
    awaitLease(timeoutNanos); // Called only on a new connection, so it does not block.
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public boolean needsLease() {
    return connection.dispatchers().needsLease();
  }

  @Override
  public boolean holdsOutdatedLease() {
    return connection.dispatchers().holdsOutdatedLease();
  }

  @Override
  public void onPush(Consumer<Reply> handler) {
    throw Failure.refused(
        "pushes come from one socket, and a connection to a cluster has one per node");
  }

  @Override
  protected void releaseLeases(boolean discard) {
    CompletableFuture<Void> finished = inFlight == null || discard ? null : inFlight.close();
    if (finished == null || finished.isDone()) {
      connection.dispatchers().end(discard);
      return;
    }
    try {
      endDispatchersAfter(finished);
    } catch (Error e) {
      connection.dispatchers().end(true);
      throw e;
    }
  }

  /** Asynchronous calls may still be redirected, and need the node dispatchers for that. */
  private void endDispatchersAfter(CompletableFuture<Void> finished) {
    var _ = finished.thenRun(() -> connection.dispatchers().end(false));
    if (needsLease()) {
      var timer =
          context.io.schedule(context.resetTimeoutNanos, () -> connection.dispatchers().end(true));
      var _ = finished.thenRun(timer::cancel);
    }
  }
}
