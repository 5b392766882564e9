package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.pool.Node;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The WATCHes that one connection to a cluster has active. */
final class WatchedKeys {
  /** One key, on a node that owned its slot or, with {@code asking}, was importing it. */
  record Watch(ByteBuffer key, int slot, Node node, boolean asking) {}

  /** Replaced under the monitor, and never changed. */
  private volatile Set<Watch> watches = Set.of();

  Set<Watch> all() {
    return watches;
  }

  boolean hasWatchOn(Node node) {
    return !watches.isEmpty() && watches.stream().anyMatch(watch -> watch.node().equals(node));
  }

  /** Records a WATCH that the node has accepted. */
  synchronized void add(SubCommand watch, Node node) {
    Set<Watch> updated = new HashSet<>(watches);
    for (byte[] key : watch.keys) {
      updated.add(
          new Watch(ByteBuffer.wrap(key), watch.slot, node, watch.redirectState.needsAsking()));
    }
    watches = updated;
  }

  /** Removes all watches, and returns the nodes that they were on. */
  synchronized List<Node> clear() {
    List<Node> nodes = watches.stream().map(Watch::node).distinct().toList();
    watches = Set.of();
    return nodes;
  }
}
