package io.keyway.redis.benchmarks.clients;

import static io.keyway.redis.benchmarks.clients.LettuceClient.join;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.TransactionResult;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.support.ConnectionPoolSupport;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.jspecify.annotations.Nullable;

/** Lettuce with a connection for each caller, flushed manually so that a batch is one write. */
final class PooledLettuceClient implements Client {
  private final RedisClient lettuce;
  private final GenericObjectPool<StatefulRedisConnection<String, String>> pool;

  PooledLettuceClient(Setup setup) {
    lettuce = LettuceClient.create(setup);
    pool =
        ConnectionPoolSupport.createGenericObjectPool(
            this::connect, setup.pool(), /* wrapConnections= */ false);
  }

  @Override
  public @Nullable String get(String key) {
    return borrow(connection -> send(connection, connection.async().get(key)));
  }

  @Override
  public void set(String key, String value) {
    borrow(connection -> send(connection, connection.async().set(key, value)));
  }

  @Override
  public List<String> range(String key) {
    return borrow(connection -> send(connection, connection.async().lrange(key, 0, -1)));
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    return borrow(connection ->
        Batches.run(keys, connection.async()::get, connection::flushCommands, LettuceClient::join));
  }

  @Override
  public long incrementInBlock(String key, int times) {
    return borrow(connection -> increment(connection, key, times));
  }

  @Override
  public @Nullable String incrementWatched(String key) {
    return borrow(connection -> {
      RedisFuture<String> watching = connection.async().watch(key);
      String read = send(connection, connection.async().get(key));
      join(watching);
      increment(connection, key, 1);
      return read;
    });
  }

  @Override
  public void close() {
    pool.close();
    lettuce.shutdown();
  }

  private static long increment(
      StatefulRedisConnection<String, String> connection, String key, int times) {
    RedisAsyncCommands<String, String> commands = connection.async();
    RedisFuture<String> begun = commands.multi();
    RedisFuture<Long> last = Batches.repeat(times, () -> commands.incr(key));
    TransactionResult result = send(connection, commands.exec());
    if (result.wasDiscarded()) {
      throw new IllegalStateException("MULTI answered " + join(begun) + ", but nothing ran");
    }
    return join(last);
  }

  private static <T> T send(
      StatefulRedisConnection<String, String> connection, RedisFuture<T> last) {
    connection.flushCommands();
    return join(last);
  }

  private StatefulRedisConnection<String, String> connect() {
    StatefulRedisConnection<String, String> connection = lettuce.connect();
    connection.setAutoFlushCommands(false);
    return connection;
  }

  private <T> T borrow(Function<StatefulRedisConnection<String, String>, T> work) {
    StatefulRedisConnection<String, String> connection;
    try {
      connection = pool.borrowObject();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    try {
      return work.apply(connection);
    } finally {
      pool.returnObject(connection);
    }
  }
}
