package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.Command;
import io.keyway.redis.dispatch.Batch;
import io.keyway.redis.dispatch.MultiExecAttempt;
import io.keyway.redis.dispatch.cluster.WatchedKeys.Watch;
import io.keyway.redis.pool.Node;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.topology.SlotMap;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends one MULTI..EXEC block to the node of its slot, or to the node of its WATCHes. */
final class ClusterTransaction {

  private static final String NAME = "the transaction";

  private final ClusterConnectionState connection;
  private final Cluster cluster;
  private final Deadline deadline;
  private final RedirectState redirectState = new RedirectState();
  private final Set<ByteBuffer> keys = new HashSet<>();
  private int slot = HashSlots.NONE;

  ClusterTransaction(ClusterConnectionState connection, Deadline deadline) {
    this.connection = connection;
    this.cluster = connection.cluster();
    this.deadline = deadline;
  }

  /** Returns the final attempt. {@code unwatchAll} sends UNWATCH to every node with a WATCH. */
  MultiExecAttempt run(Batch body, Runnable unwatchAll) {
    body.results().forEach(queued -> addKeys(queued.command));
    Set<Watch> watches = connection.watches().all();
    return watches.isEmpty() ? runUnwatched(body) : runWatched(body, watches, unwatchAll);
  }

  /** Adds a command's keys, or refuses it. Returns the slot of the commands so far. */
  int addKeys(Command<?> command) {
    if (ScatterGather.isMultiNode(command)) {
      throw Failure.refused(command + " concerns several nodes, so it cannot be in a transaction.");
    }
    List<byte[]> commandKeys = connection.keys().of(command);
    if (commandKeys == null) {
      var keyLookup =
          connection.keys().lookUpKeys(Cluster.selectPrimary(awaitMap()), command, deadline);
      if (!PrerequisiteWaiter.await(keyLookup, deadline)) {
        throw redirectState.createTimeoutFailure(NAME, slot, deadline).toException();
      }
      commandKeys = keyLookup.join();
    }
    slot = ClusterKeys.requireSingleSlot(commandKeys, slot, NAME);
    commandKeys.forEach(key -> keys.add(ByteBuffer.wrap(key)));
    return slot;
  }

  private MultiExecAttempt runUnwatched(Batch body) {
    while (true) {
      Node node = redirectState.selectNode(awaitMap(), slot, -1);
      if (node != null) {
        MultiExecAttempt block = runAttempt(body, node, redirectState.needsAsking(), null);
        Redirect redirect = block.findRedirect();
        if (redirect == null) {
          return block;
        }
        if (!redirectState.follow(redirect, node, cluster)) {
          continue;
        }
      }
      awaitRefresh();
    }
  }

  /** A WATCH does not move with its slot, so a block that would have to move is a conflict. */
  private MultiExecAttempt runWatched(Batch body, Set<Watch> watches, Runnable unwatchAll) {
    Watch first = watches.iterator().next();
    slot = slot == HashSlots.NONE ? first.slot() : slot;
    if (watches.stream().anyMatch(watch -> watch.slot() != slot)) {
      throw ClusterKeys.createCrossSlotException(NAME + ", with the keys that it watches,");
    }
    if (!watches.stream().allMatch(watch -> watch.node().equals(first.node()))) {
      unwatchAll.run();
      throw MultiExecAttempt.CONFLICT.toException();
    }
    MultiExecAttempt block =
        runAttempt(body, first.node(), first.asking(), buildWatchedKeysCheck(watches));
    if (block.reachedExec()) {
      connection.watches().clear();
    }
    Redirect redirect = block.findRedirect();
    if (redirect == null) {
      return block;
    }
    if (redirectState.follow(redirect, first.node(), cluster)) {
      awaitRefresh();
    }
    throw MultiExecAttempt.CONFLICT.toException();
  }

  /**
   * Returns a command that names the watched keys which the body does not. While a slot moves, a
   * node checks only that the keys of a block's commands are still local, not the watched keys.
   */
  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
  private @Nullable Command<?> buildWatchedKeysCheck(Set<Watch> watches) {
    List<ByteBuffer> missingKeys =
        watches.stream().map(Watch::key).filter(key -> !keys.contains(key)).toList();
    var exists = Command.named("EXISTS");
    missingKeys.forEach(key -> exists.arg(key.array()));
    return missingKeys.isEmpty() ? null : exists.raw();
  }

  private MultiExecAttempt runAttempt(
      Batch body, Node node, boolean asking, @Nullable Command<?> extra) {
    return new MultiExecAttempt(
            connection.dispatchers().getDispatcher(node, body.requirements()), body, asking, extra)
        .run(deadline);
  }

  private SlotMap awaitMap() {
    SlotMap map;
    while ((map = cluster.map()) == null) {
      awaitRefresh();
    }
    return map;
  }

  private void awaitRefresh() {
    if (!PrerequisiteWaiter.await(cluster.refresh(), deadline)) {
      throw redirectState.createTimeoutFailure(NAME, slot, deadline).toException();
    }
  }
}
