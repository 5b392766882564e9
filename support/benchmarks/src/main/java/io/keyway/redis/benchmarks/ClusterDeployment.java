package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.Setup;
import io.keyway.redis.fixtures.RedisCluster;
import java.net.URI;
import java.time.Duration;

/** A cluster without replicas, which would only take the cores from the clients. */
record ClusterDeployment(RedisCluster cluster) implements Deployment {
  static Deployment start() {
    return new ClusterDeployment(
        RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofMinutes(1)).start());
  }

  /** One node, from which each client learns the others. */
  @Override
  public URI url() {
    return URI.create(cluster.nodes().get(0).url() + "?" + Setup.CLUSTER);
  }

  @Override
  public void store(String... command) {
    cluster.findSlotOwner(cluster.slotOf(command[1])).call(command);
  }

  @Override
  public long commandCalls(String name) {
    return cluster.nodes().stream().mapToLong(node -> node.countCommandCalls(name)).sum();
  }

  @Override
  public long acceptedSockets() {
    return cluster.nodes().stream().mapToLong(StandaloneDeployment::socketsAcceptedBy).sum();
  }

  @Override
  public void close() {
    cluster.close();
  }
}
