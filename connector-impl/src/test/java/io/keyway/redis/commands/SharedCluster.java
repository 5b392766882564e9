package io.keyway.redis.commands;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisCluster;
import java.time.Duration;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One cluster for all groups of commands. It starts on first use, and ends with the test run. */
final class SharedCluster implements BeforeAllCallback {
  record Running(RedisCluster cluster, RedisClient client) implements AutoCloseable {
    @Override
    public void close() {
      client.closeAndWait();
      cluster.close();
    }
  }

  private ExtensionContext.Store store;

  @Override
  public void beforeAll(ExtensionContext context) {
    store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
  }

  Running get() {
    return store.computeIfAbsent(Running.class, key -> start(), Running.class);
  }

  private static Running start() {
    RedisCluster cluster =
        RedisCluster.builder()
            .withoutReplicas()
            .nodeTimeout(Duration.ofMinutes(1))
            .arguments("--hz", "100")
            .start();
    return new Running(cluster, RedisClient.create(cluster.url() + "&commandTimeout=30s"));
  }
}
