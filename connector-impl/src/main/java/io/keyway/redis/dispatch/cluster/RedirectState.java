package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.topology.SlotMap;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The redirects that one command or MULTI block has received, and its next target node. */
final class RedirectState {
  /** This many consecutive redirects mean that the nodes' slot maps disagree. */
  private static final int MAX_REDIRECTS_WITHOUT_REFRESH = 4;

  private @Nullable Node nextNode;
  private boolean asking;
  private boolean onReplica;
  private int redirectCount;
  private Redirect.@Nullable Kind lastKind;

  boolean needsAsking() {
    return asking;
  }

  /**
   * Returns the node to try, or null if the slot has no owner.
   *
   * @param replicaChoice any number that stays the same for a connection, or -1 for the primary
   */
  @Nullable Node selectNode(SlotMap map, int slot, int replicaChoice) {
    onReplica = false;
    if (nextNode != null) {
      return nextNode;
    }
    if (slot == HashSlots.NONE) {
      return Cluster.selectPrimary(map);
    }
    SlotMap.Shard shard = map.shardOf(slot);
    if (shard == null) {
      return null;
    }
    List<Node> replicas = replicaChoice < 0 || redirectCount > 0 ? List.of() : shard.replicas();
    for (int i = 0; i < replicas.size(); i++) {
      Node replica = replicas.get((replicaChoice + i) % replicas.size());
      if (Cluster.isHealthy(replica)) {
        onReplica = true;
        return replica;
      }
    }
    return shard.primary();
  }

  @Nullable Redirect parseRedirect(Reply response) {
    return onReplica && (response.isError("LOADING") || response.isError("MASTERDOWN"))
        ? Redirect.LATER
        : Redirect.of(response);
  }

  /** Sets the next target node. Returns whether to wait for a refresh of the slot map first. */
  boolean follow(Redirect redirect, Node from, Cluster cluster) {
    lastKind = redirect.kind();
    boolean refresh =
        ++redirectCount % MAX_REDIRECTS_WITHOUT_REFRESH == 0 || lastKind == Redirect.Kind.LATER;
    nextNode = refresh ? null : cluster.followRedirect(redirect, from);
    asking = !refresh && lastKind == Redirect.Kind.ASK;
    return refresh && !onReplica;
  }

  /** Returns the failure for a deadline that expired between attempts. */
  Failure createTimeoutFailure(Object operation, int slot, Deadline deadline) {
    String reason =
        lastKind == null
            ? "no node is known to serve it"
            : lastKind == Redirect.Kind.LATER
                ? "the cluster answered TRYAGAIN or CLUSTERDOWN"
                : "the cluster kept redirecting it";

    return new Failure(
        Reason.TIMEOUT,
        "%s timed out after %s %s: %s (slot %s, %s attempts)"
            .formatted(operation, deadline, Failure.NOT_RUN, reason, slot, redirectCount));
  }
}
