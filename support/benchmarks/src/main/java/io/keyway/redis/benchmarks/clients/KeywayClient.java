package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.Codec;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.RateLimiter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keyway on default settings. Each variant overrides what its interface does differently. */
class KeywayClient implements Client {
  final RedisConnectionFactory factory;
  final Redis redis;

  private KeywayClient(Setup setup) {
    Setup.Injected injected = setup.injected();
    factory = injected == null ? RedisClient.create(setup.url().toString()) : injected.factory();
    redis = injected == null ? factory.redis() : injected.redis();
  }

  static Client typed(Setup setup) {
    return new KeywayClient(setup);
  }

  static Client leased(Setup setup) {
    return new KeywayClient(setup) {
      @Override
      RedisConnection connect() {
        return factory.lease();
      }
    };
  }

  static Client withoutOnCommit(Setup setup) {
    return new KeywayClient(setup) {
      @Override
      public LongSupplier incrementOnCommit(String key, int times) {
        long last = incrementInBlock(key, times);
        return () -> last;
      }
    };
  }

  static Client withoutConnection(Setup setup) {
    return new KeywayClient(setup) {
      @Override
      public @Nullable String get(String key) {
        return redis.get(key);
      }
    };
  }

  static Client raw(Setup setup) {
    return new KeywayClient(setup) {
      @Override
      public @Nullable String get(String key) {
        try (RedisConnection connection = connect()) {
          return connection.execute("GET", key).asString();
        }
      }
    };
  }

  static Client asynchronous(Setup setup) {
    return new KeywayClient(setup) {
      @Override
      public @Nullable String get(String key) {
        try (RedisConnection connection = connect()) {
          return connection.async().get(key).join();
        }
      }

      @Override
      public List<? extends @Nullable Object> getPipelined(List<String> keys) {
        try (RedisConnection connection = connect()) {
          return Batches.run(keys, connection.async()::get, () -> {}, CompletableFuture::join);
        }
      }
    };
  }

  RedisConnection connect() {
    return factory.getConnection();
  }

  @Override
  public @Nullable String get(String key) {
    try (RedisConnection connection = connect()) {
      return connection.get(key);
    }
  }

  @Override
  public void set(String key, String value) {
    try (RedisConnection connection = connect()) {
      connection.set(key, value);
    }
  }

  @Override
  public List<String> range(String key) {
    try (RedisConnection connection = connect()) {
      return connection.lrange(key, 0, -1);
    }
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    try (RedisConnection connection = connect();
        Pipeline pipeline = connection.pipeline()) {
      return Batches.run(keys, pipeline::get, pipeline::sync, Pending::get);
    }
  }

  @Override
  public long incrementInBlock(String key, int times) {
    try (RedisConnection connection = connect()) {
      Transaction block = connection.multi();
      Pending<Long> last = Batches.repeat(times, () -> block.incr(key));
      block.exec();
      return last.get();
    }
  }

  @Override
  public LongSupplier incrementOnCommit(String key, int times) {
    try (RedisConnection connection = connect()) {
      var writes = connection.onCommit();
      Pending<Long> last = Batches.repeat(times, () -> writes.incr(key));
      return last::get;
    }
  }

  @Override
  public @Nullable String incrementWatched(String key) {
    try (RedisConnection connection = connect()) {
      return connection.watch(
          List.of(key),
          1,
          block -> {
            String read = connection.get(key);
            block.incr(key);
            return read;
          });
    }
  }

  @Override
  public Function<String, @Nullable String> trackedGet() {
    return factory.toolkit().nearCache()::get;
  }

  @Override
  public Function<String, @Nullable String> fillCache(List<String> keys, List<String> values) {
    Cache<String> cache = factory.toolkit().cache("values", Codec.STRING, Duration.ofHours(1));
    for (int i = 0; i < keys.size(); i++) {
      cache.put(keys.get(i), values.get(i));
    }
    return key -> cache.get(key, _ -> null);
  }

  @Override
  public BooleanSupplier lockAndRelease(String name) {
    DistributedLock lock = factory.toolkit().lock(name);
    return () -> lock.tryAcquire().map(HeldLock::release).orElse(false);
  }

  @Override
  public BooleanSupplier slidingWindow(String key, int limit, Duration window) {
    RateLimiter limiter = factory.toolkit().slidingWindow("calls", limit, window);
    return () -> limiter.tryAcquire(key).allowed();
  }

  @Override
  public BooleanSupplier tokenBucket(String key, int capacity, Duration refillTime) {
    RateLimiter limiter = factory.toolkit().tokenBucket("calls", capacity, refillTime);
    return () -> limiter.tryAcquire(key).allowed();
  }

  @Override
  public ConsumedStream listen(int listeners, Consumer<@Nullable String> listener) {
    return ListeningBeans.listen(
        redis, "Listeners" + listeners, "keyway-inbox-" + listeners, listener);
  }

  @Override
  public ConsumedStream listenTyped(int listeners, Consumer<@Nullable String> listener) {
    String stream = StreamKeys.ofTyped("keyway", "orders-" + listeners).stream();
    return ListeningBeans.listen(redis, "TypedListeners" + listeners, stream, listener);
  }

  @Override
  public void close() {
    if (factory instanceof RedisClient standalone) {
      standalone.closeAndWait();
    }
  }
}
