package io.keyway.redis.topology;

import io.keyway.redis.Command;
import io.keyway.redis.pool.Node;
import java.util.List;

/** One server that holds every key. */
public record Standalone(Node node) implements Topology {
  @Override
  public Node selectNode(List<Command<?>> commands) {
    return node;
  }

  @Override
  public List<Node> nodes() {
    return List.of(node);
  }

  @Override
  public void close() {
    node.close();
  }
}
