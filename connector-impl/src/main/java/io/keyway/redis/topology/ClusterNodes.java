package io.keyway.redis.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.AddressMap;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.Role;
import io.keyway.redis.util.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes of a cluster that are known: one per address and role, until it is stale. */
final class ClusterNodes {
  /** Far above any real cluster. It bounds what a faulty server can make the client retain. */
  private static final int MAX_NODES = 4096;

  /** A node that has only been the target of ASK redirects is in no slot map, but still in use. */
  private static final long RETENTION_NANOS = SECONDS.toNanos(10);

  private record Key(Address address, Role role) {}

  private record NodeEntry(Node node, long lastAnnouncedNanos) {}

  private final Endpoint template;
  private final AddressMap addressMap;
  private final List<Node> seeds;

  // Guarded by this.
  private final Map<Key, NodeEntry> entries = new HashMap<>();
  private final Map<Node, Long> replacedAtNanos = new HashMap<>();
  private Set<Node> listed = Set.of();
  private boolean closed;

  ClusterNodes(Settings settings, IoThread io) {
    this.template =
        new Endpoint(io, settings.addresses().getFirst(), settings, Role.CLUSTER_PRIMARY);
    this.addressMap = settings.get(Setting.ADDRESS_MAP);
    this.seeds =
        settings.addresses().stream()
            .map(seed -> getOrCreateNode(seed, Role.CLUSTER_PRIMARY))
            .toList();
  }

  List<Node> seeds() {
    return seeds;
  }

  synchronized List<Node> listAll() {
    return entries.values().stream().map(NodeEntry::node).toList();
  }

  /** Returns the node at an address that {@code source} announced. An empty host means its own. */
  Node resolveAnnounced(Node source, String host, int port, Role role) {
    Address announced =
        new Address(host.isEmpty() ? source.endpoint().address().host() : host, port);
    return getOrCreateNode(addressMap.apply(announced), role);
  }

  private synchronized Node getOrCreateNode(Address address, Role role) {
    if (closed) {
      throw Failure.CLIENT_CLOSED.toException();
    }
    Key key = new Key(address, role);
    NodeEntry existing = entries.get(key);
    if (existing == null && entries.size() >= MAX_NODES) {
      String message = "the cluster has announced more than " + MAX_NODES + " addresses";
      throw new Failure(Reason.LIMIT_EXCEEDED, message).toException();
    }
    Node node = existing != null ? existing.node() : new Node(template.sibling(address, role));
    entries.put(key, new NodeEntry(node, System.nanoTime()));
    return node;
  }

  /** Returns the nodes of the latest slot map. */
  synchronized Set<Node> listed() {
    return listed;
  }

  /** Returns the nodes that were removed from the slot map at least {@code nanos} ago. */
  synchronized List<Node> listReplaced(long nanos) {
    long nowNanos = System.nanoTime();
    return replacedAtNanos.entrySet().stream()
        .filter(each -> nowNanos - each.getValue() >= nanos)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Records a new map's nodes, and closes other nodes that are idle and not recently announced. */
  void updateListed(Set<Node> nodes) {
    List<NodeEntry> stale;
    synchronized (this) {
      listed.forEach(node -> replacedAtNanos.put(node, System.nanoTime()));
      replacedAtNanos.keySet().removeAll(nodes);
      listed = nodes;
      stale =
          entries.values().stream()
              .filter(each -> System.nanoTime() - each.lastAnnouncedNanos() > RETENTION_NANOS)
              .filter(each -> !listed.contains(each.node()) && !seeds.contains(each.node()))
              .filter(each -> each.node().isIdle())
              .toList();
      entries.values().removeAll(stale);
      stale.forEach(each -> replacedAtNanos.remove(each.node()));
    }
    stale.forEach(each -> each.node().close());
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    listAll().forEach(Node::close);
  }
}
