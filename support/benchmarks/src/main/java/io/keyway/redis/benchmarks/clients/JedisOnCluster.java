package io.keyway.redis.benchmarks.clients;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClusterPipeline;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.Response;

/** Jedis with a pool on each node as large as the number of callers. */
final class JedisOnCluster implements Client {
  private final RedisClusterClient jedis;

  /** Without it, each pipeline starts threads of its own to read the nodes' replies. */
  private final ExecutorService readers = Executors.newCachedThreadPool();

  JedisOnCluster(Setup setup) {
    jedis =
        RedisClusterClient.builder()
            .nodes(Set.of(new HostAndPort(setup.url().getHost(), setup.url().getPort())))
            .clientConfig(
                DefaultJedisClientConfig.builder().timeoutMillis(Setup.TIMEOUT_MILLIS).build())
            .poolConfig(setup.pool())
            .build();
  }

  @Override
  public @Nullable String get(String key) {
    return jedis.get(key);
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    try (ClusterPipeline pipeline = jedis.pipelined(readers)) {
      return Batches.run(keys, pipeline::get, pipeline::sync, Response::get);
    }
  }

  @Override
  public void close() {
    jedis.close();
    readers.shutdown();
  }
}
