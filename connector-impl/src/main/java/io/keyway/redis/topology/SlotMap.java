package io.keyway.redis.topology;

import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.transport.Role;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which nodes serve each slot, as last reported by one node and corrected by redirects. */
public final class SlotMap {
  /** What a node announces for a peer whose name it does not know. */
  static final String UNKNOWN_HOST = "?";

  /** A primary and its replicas. */
  public record Shard(Node primary, List<Node> replicas) {}

  /** Finds or creates the node at an announced address. */
  interface NodeResolver {
    Node resolveNode(String host, int port, Role role);
  }

  private final AtomicReferenceArray<@Nullable Shard> shards =
      new AtomicReferenceArray<>(HashSlots.COUNT);

  /** Computed lazily, and reset by each change. Guarded by this. */
  private @Nullable List<Node> primaries;

  private volatile boolean corrected;

  /** Parses the reply to CLUSTER SLOTS: ranges, each with its primary and then its replicas. */
  static SlotMap parse(Reply reply, NodeResolver resolver, boolean withReplicas) {
    SlotMap map = new SlotMap();
    for (Reply entry : reply.asList()) {
      List<Reply> range = entry.asList();
      Node primary = parseNode(range.get(2), resolver, Role.CLUSTER_PRIMARY);
      List<Node> replicas = new ArrayList<>();
      for (int i = 3; withReplicas && i < range.size(); i++) {
        Node replica = parseNode(range.get(i), resolver, Role.CLUSTER_REPLICA);
        if (replica != null) {
          replicas.add(replica);
        }
      }
      Shard shard = primary == null ? null : new Shard(primary, List.copyOf(replicas));
      for (int slot = (int) range.getFirst().asLong(); slot <= range.get(1).asLong(); slot++) {
        map.shards.set(slot, shard);
      }
    }
    return map;
  }

  private static @Nullable Node parseNode(Reply description, NodeResolver resolver, Role role) {
    String host = description.asList().getFirst().asString();
    int port = (int) description.asList().get(1).asLong();
    return UNKNOWN_HOST.equals(host)
        ? null
        : resolver.resolveNode(host == null ? "" : host, port, role);
  }

  public @Nullable Shard shardOf(int slot) {
    return shards.get(slot);
  }

  synchronized void assign(int slot, Node primary) {
    Shard current = shards.get(slot);
    if (current == null || !current.primary().equals(primary)) {
      corrected = true;
      shards.set(slot, new Shard(primary, List.of()));
      primaries = null;
    }
  }

  /** Returns whether a redirect has changed this map, so that two lookups of a slot may differ. */
  public boolean isCorrected() {
    return corrected;
  }

  /** Returns the primaries in the order of their lowest slots. */
  public synchronized List<Node> primaries() {
    if (primaries == null) {
      primaries = listShardRuns().stream().map(Shard::primary).distinct().toList();
    }
    return primaries;
  }

  /** Returns whether every slot has an owner, so that the primaries together hold all keys. */
  public boolean isComplete() {
    return IntStream.range(0, HashSlots.COUNT).allMatch(slot -> shards.get(slot) != null);
  }

  Set<Node> nodes() {
    Set<Node> nodes = new HashSet<>();
    for (Shard shard : listShardRuns()) {
      nodes.add(shard.primary());
      nodes.addAll(shard.replicas());
    }
    return nodes;
  }

  /** Returns the shard of each run of slots, in order. */
  private List<Shard> listShardRuns() {
    List<Shard> runs = new ArrayList<>();
    Shard previous = null;
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      Shard shard = shards.get(slot);
      if (shard != null && !shard.equals(previous)) {
        runs.add(shard);
      }
      previous = shard;
    }
    return runs;
  }
}
