package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.dispatch.DispatchContext;
import io.keyway.redis.dispatch.NodeDispatcher;
import io.keyway.redis.pool.Node;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.List;

/**
 * One connection's {@link NodeDispatcher} on each cluster node that it has used. A lease is per
 * node, and is taken when that node is first needed.
 */
final class NodeDispatchers {
  private static final class NodeEntry {
    final Node node;
    final NodeDispatcher dispatcher;
    boolean wrote;

    NodeEntry(Node node, NodeDispatcher dispatcher) {
      this.node = node;
      this.dispatcher = dispatcher;
    }
  }

  private final DispatchContext context;

  // Guarded by this.
  private final List<NodeEntry> entries = new ArrayList<>(3);
  private boolean sharing;
  private long acquireTimeoutNanos;
  private boolean leaseRequired;
  private boolean closed;

  NodeDispatchers(DispatchContext context, boolean sharing) {
    this.context = context;
    this.sharing = sharing;
    this.acquireTimeoutNanos = context.acquireTimeoutNanos;
  }

  /** Returns the dispatcher for {@code node}, and records {@code requirements}. */
  synchronized NodeDispatcher getDispatcher(Node node, CommandRequirements requirements) {
    if (closed) {
      throw Failure.CONNECTION_CLOSED.toException();
    }
    NodeEntry entry = getOrAddEntry(node);
    recordRequirements(requirements);
    entry.wrote |= requirements.has(Trait.WRITE);
    return entry.dispatcher;
  }

  private NodeEntry getOrAddEntry(Node node) {
    for (NodeEntry entry : entries) {
      if (entry.node.equals(node)) {
        return entry;
      }
    }
    NodeEntry created =
        new NodeEntry(node, new NodeDispatcher(context, sharing, false, acquireTimeoutNanos, node));
    entries.add(created);
    return created;
  }

  /** Records the requirements of commands whose node is not known yet. */
  synchronized void recordRequirements(CommandRequirements requirements) {
    leaseRequired |= requirements.has(Trait.LEASE);
  }

  synchronized List<Node> getWrittenNodes() {
    return entries.stream().filter(entry -> entry.wrote).map(entry -> entry.node).toList();
  }

  synchronized boolean needsLease() {
    return leaseRequired || !sharing;
  }

  synchronized boolean holdsOutdatedLease() {
    return entries.stream().anyMatch(entry -> entry.dispatcher.holdsOutdatedLease());
  }

  /** Disables sharing, and waits for a lease on each node used so far. */
  void awaitLeases(long timeoutNanos) {
    List<NodeEntry> snapshot;
    synchronized (this) {
      sharing = false;
      acquireTimeoutNanos = timeoutNanos;
      snapshot = List.copyOf(entries);
    }
    snapshot.forEach(entry -> entry.dispatcher.awaitLease(timeoutNanos));
  }

  void end(boolean discard) {

    synchronized (this) {
      closed = true; // From here on, entries does not change.
    }
    for (int i = 0; i < entries.size(); i++) { // No iterator: the heap may be full.
      NodeEntry entry = entries.get(i);
      if (discard) {
        entry.dispatcher.discardOnClose();
      }
      entry.dispatcher.close();
    }
  }
}
