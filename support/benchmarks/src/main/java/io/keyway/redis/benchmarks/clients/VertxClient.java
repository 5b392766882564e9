package io.keyway.redis.benchmarks.clients;

import static io.vertx.redis.client.Request.cmd;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Vert.x, on one connection for all callers or on its pool. WATCH always takes from the pool. */
final class VertxClient implements Client {
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setPreferNativeTransport(true));
  private final boolean cluster;
  private final Redis pool;
  private final @Nullable RedisConnection shared;

  private VertxClient(Setup setup, boolean share) {
    RedisOptions options =
        new RedisOptions()
            .setConnectionString(setup.address())
            .setType(setup.cluster() ? RedisClientType.CLUSTER : RedisClientType.STANDALONE)
            .setMaxPoolSize(setup.callers() + 1)
            .setMaxPoolWaiting(setup.callers() + 1);
    if (share) {
      // The default is too small for several long pipelines on one connection.
      options.setMaxWaitingHandlers(8192);
    }
    options.getNetClientOptions().setSsl(setup.tls()).setHostnameVerificationAlgorithm("HTTPS");
    cluster = setup.cluster();
    pool = Redis.createClient(vertx, options);
    shared = share ? join(pool.connect()) : null;
  }

  static Client shared(Setup setup) {
    return new VertxClient(setup, true);
  }

  static Client pooled(Setup setup) {
    return new VertxClient(setup, false);
  }

  @Override
  public @Nullable String get(String key) {
    return send(cmd(Command.GET).arg(key)).toString();
  }

  @Override
  public void set(String key, String value) {
    send(cmd(Command.SET).arg(key).arg(value));
  }

  @Override
  public List<String> range(String key) {
    Response list = send(cmd(Command.LRANGE).arg(key).arg(0).arg(-1));
    return texts(list, list.size());
  }

  @Override
  public List<String> getPipelined(List<String> keys) {
    List<Request> requests = keys.stream().map(key -> cmd(Command.GET).arg(key)).toList();
    return texts(cluster ? sendEach(requests) : batch(requests), keys.size());
  }

  @Override
  public long incrementInBlock(String key, int times) {
    return batch(block(key, times)).get(times + 1).get(times - 1).toLong();
  }

  @Override
  public String incrementWatched(String key) {
    List<Request> watchAndRead = List.of(cmd(Command.WATCH).arg(key), cmd(Command.GET).arg(key));
    return join(
        pool.connect()
            .compose(connection ->
                connection
                    .batch(watchAndRead)
                    .compose(read -> connection.batch(block(key, 1)).map(read.get(1).toString()))
                    .eventually(connection::close)));
  }

  @Override
  public void close() {
    join(vertx.close());
  }

  private Response send(Request request) {
    return join(shared == null ? pool.send(request) : shared.send(request));
  }

  private List<Response> batch(List<Request> requests) {
    return join(shared == null ? pool.batch(requests) : shared.batch(requests));
  }

  /** On a cluster a batch must stay in one slot, so these go singly, with no wait between. */
  private List<Response> sendEach(List<Request> requests) {
    RedisConnection connection = shared != null ? shared : join(pool.connect());
    try {
      return join(Future.all(requests.stream().map(connection::send).toList())).list();
    } finally {
      if (shared == null) {
        join(connection.close());
      }
    }
  }

  private static List<Request> block(String key, int times) {
    List<Request> block = new ArrayList<>(times + 2);
    block.add(cmd(Command.MULTI));
    for (int i = 0; i < times; i++) {
      block.add(cmd(Command.INCR).arg(key));
    }
    block.add(cmd(Command.EXEC));
    return block;
  }

  private static List<String> texts(Iterable<Response> responses, int size) {
    List<String> texts = new ArrayList<>(size);
    responses.forEach(response -> texts.add(response.toString()));
    return texts;
  }

  private static <T> T join(Future<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
