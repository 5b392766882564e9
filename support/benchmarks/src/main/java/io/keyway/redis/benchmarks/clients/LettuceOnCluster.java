package io.keyway.redis.benchmarks.clients;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lettuce with one cluster connection for all callers, or one for each that is flushed manually.
 */
final class LettuceOnCluster implements Client {
  private final RedisClusterClient lettuce;
  private final boolean manualFlush;
  private final Queue<StatefulConnection<?, ?>> opened = new ConcurrentLinkedQueue<>();
  private final Supplier<StatefulRedisClusterConnection<String, String>> connections;

  private LettuceOnCluster(Setup setup, boolean perThread) {
    lettuce = RedisClusterClient.create(setup.address());
    lettuce.setOptions(
        ClusterClientOptions.builder().timeoutOptions(LettuceClient.UNTIMED).build());
    manualFlush = perThread;
    if (perThread) {
      connections = ThreadLocal.withInitial(this::connect)::get;
    } else {
      var shared = connect();
      connections = () -> shared;
    }
  }

  static Client shared(Setup setup) {
    return new LettuceOnCluster(setup, false);
  }

  static Client perThread(Setup setup) {
    return new LettuceOnCluster(setup, true);
  }

  @Override
  public @Nullable String get(String key) {
    var connection = connections.get();
    RedisFuture<String> value = connection.async().get(key);
    flush(connection);
    return LettuceClient.join(value);
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    var connection = connections.get();
    return Batches.run(keys, connection.async()::get, () -> flush(connection), LettuceClient::join);
  }

  @Override
  public void close() {
    opened.forEach(StatefulConnection::close);
    lettuce.shutdown();
  }

  private void flush(StatefulRedisClusterConnection<String, String> connection) {
    if (manualFlush) {
      connection.flushCommands();
    }
  }

  /** Reaches every node first: a flush would miss the commands for one that is still connecting. */
  private StatefulRedisClusterConnection<String, String> connect() {
    StatefulRedisClusterConnection<String, String> connection = lettuce.connect();
    for (RedisClusterNode node : connection.getPartitions()) {
      connection.getConnection(node.getUri().getHost(), node.getUri().getPort());
    }
    connection.setAutoFlushCommands(!manualFlush);
    opened.add(connection);
    return connection;
  }
}
