package io.keyway.redis.topology;

import io.keyway.redis.Command;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.Role;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The servers of one deployment, and the rule for which of them a command goes to. */
public interface Topology {
  /** Returns the topology that the settings describe, without connecting. */
  static Topology of(Settings settings, IoThread io) {
    return switch (settings.get(Setting.TOPOLOGY)) {
      case STANDALONE ->
          new Standalone(new Node(new Endpoint(io, settings.address(), settings, Role.STANDALONE)));
      case SENTINEL -> new Sentinel(settings, io);
      case CLUSTER -> new Cluster(settings, io);
    };
  }

  /** Returns the node for commands that are sent together; any primary if there are none. */
  Node selectNode(List<Command<?>> commands);

  /** Returns a replica that has all keys and should take reads now, if there is one. */
  default @Nullable Node readReplica() {
    return null;
  }

  /** Sets the action that runs on the event loop after another server has become a primary. */
  default void setPrimaryChangeListener(Runnable action) {}

  /** Returns the nodes that are known now. */
  List<Node> nodes();

  /** Returns the primary that owns {@code key}, or null if the owner of its slot is unknown. */
  default @Nullable Node findPrimary(byte[] key) {
    return selectNode(List.of());
  }

  /** Closes every node. */
  void close();
}
