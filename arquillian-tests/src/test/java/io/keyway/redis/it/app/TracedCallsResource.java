package io.keyway.redis.it.app;

import io.keyway.redis.Codec;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.Transaction;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/** Makes each kind of call within one REST request, which the server gives a span. */
@Path("/")
@RequestScoped
public class TracedCallsResource {
  /** Part of every key and value. */
  public static final String PRIVATE = "for-no-collector";

  @ApplicationPath("/")
  public static class Rest extends Application {}

  @Inject Redis redis;
  @Inject RedisConnectionFactory factory;
  @Inject Toolkit toolkit;
  @Inject UserTransaction userTransaction;

  @GET
  @Path("calls")
  public String calls() throws Exception {
    redis.set(PRIVATE, PRIVATE);
    redis.async().get(PRIVATE).join();
    try (RedisConnection connection = factory.getConnection()) {
      batches(connection);
      failures(connection);
    }
    toolkit.tokenBucket(PRIVATE, 1, Duration.ofMinutes(1)).tryAcquire(PRIVATE);
    toolkit.nearCache().hlen(PRIVATE + "-hash");
    userTransaction.begin();
    redis.onCommit().incr(PRIVATE + "-counter");
    redis.onCommitOrNow().incr(PRIVATE + "-counter");
    userTransaction.commit();
    try (var passivation = new ObjectOutputStream(OutputStream.nullOutputStream())) {
      passivation.writeObject(List.of(redis, factory, toolkit));
    }
    return "done";
  }

  private void batches(RedisConnection connection) {
    try (Pipeline pipeline = connection.pipeline()) {
      pipeline.get(PRIVATE);
      pipeline.get(PRIVATE);
      pipeline.sync();
      pipeline.strlen(PRIVATE);
      pipeline.syncAsync().join();
      pipeline.get(PRIVATE);
      pipeline.strlen(PRIVATE);
      pipeline.get(PRIVATE);
    }
    Transaction transaction = connection.multi();
    transaction.set(PRIVATE, PRIVATE);
    transaction.set(PRIVATE, PRIVATE);
    transaction.exec();
    connection.watch(
        List.of(PRIVATE), 1, queued -> queued.set(PRIVATE, "" + connection.ttl(PRIVATE)));
  }

  private void failures(RedisConnection connection) {
    connection.execute("EVAL", "return redis.error_reply('SOLD out of ' .. ARGV[1])", "0", PRIVATE);
    connection.execute("GETEX " + PRIVATE);
    Transaction wrong = connection.multi();
    wrong.llen(PRIVATE);
    letFail(wrong::exec);
    var blocked = connection.executeAsync("BLPOP", PRIVATE + "-list", "0");
    letFail(() -> connection.withTimeout(Duration.ofMillis(20)).execute("DBSIZE"));
    blocked.cancel(false);
  }

  private static void letFail(Runnable call) {
    try {
      call.run();
    } catch (RedisException expected) {
      // The spans are what the test looks at.
    }
  }

  /** Returns the class of the application's connections: a view if they have a listener. */
  @GET
  @Path("implementation")
  public String implementation() {
    try (RedisConnection connection = factory.getConnection()) {
      return connection.getClass().getSimpleName();
    }
  }

  /** Misses once, for the cache's metrics to show. */
  @GET
  @Path("cache")
  public String missCache() {
    return "" + toolkit.cache("names", Codec.STRING, Duration.ofMinutes(1)).getIfPresent(PRIVATE);
  }

  /** Keeps a lease, for the pool's metrics to show. */
  @GET
  @Path("lease")
  public String lease() {
    return factory.lease().toString();
  }
}
