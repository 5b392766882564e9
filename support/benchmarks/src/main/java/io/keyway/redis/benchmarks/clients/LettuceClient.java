package io.keyway.redis.benchmarks.clients;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lettuce with one connection for all callers, which rules out MULTI and manual flushing. */
final class LettuceClient implements Client {
  /** Blocking calls time out by themselves, so a timer for each command would only cost time. */
  static final TimeoutOptions UNTIMED = TimeoutOptions.builder().timeoutCommands(false).build();

  private final RedisClient lettuce;
  private final StatefulRedisConnection<String, String> connection;

  LettuceClient(Setup setup) {
    lettuce = create(setup);
    connection = lettuce.connect();
  }

  static RedisClient create(Setup setup) {
    RedisClient client = RedisClient.create(setup.url().toString());
    client.setOptions(ClientOptions.builder().timeoutOptions(UNTIMED).build());
    return client;
  }

  static <T> T join(RedisFuture<T> future) {
    return future.toCompletableFuture().join();
  }

  @Override
  public @Nullable String get(String key) {
    return connection.sync().get(key);
  }

  @Override
  public void set(String key, String value) {
    connection.sync().set(key, value);
  }

  @Override
  public List<String> range(String key) {
    return connection.sync().lrange(key, 0, -1);
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    return Batches.run(keys, connection.async()::get, () -> {}, LettuceClient::join);
  }

  @Override
  public void close() {
    lettuce.shutdown();
  }
}
