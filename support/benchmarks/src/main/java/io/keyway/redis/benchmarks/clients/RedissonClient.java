package io.keyway.redis.benchmarks.clients;

import io.netty.channel.epoll.Epoll;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBatch;
import org.redisson.api.RFuture;
import org.redisson.api.RLock;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import org.redisson.config.TransportMode;

/** Redisson with plain strings and a connection for each caller. It has no WATCH. */
final class RedissonClient implements Client {
  final org.redisson.api.RedissonClient redisson;

  RedissonClient(Setup setup) {
    redisson = Redisson.create(buildConfig(setup));
  }

  static Config buildConfig(Setup setup) {
    Config config = new Config().setCodec(StringCodec.INSTANCE);
    config.setTransportMode(Epoll.isAvailable() ? TransportMode.EPOLL : TransportMode.NIO);
    if (setup.cluster()) {
      config
          .useClusterServers()
          .addNodeAddress(setup.address())
          .setReadMode(ReadMode.MASTER)
          .setMasterConnectionPoolSize(setup.callers())
          .setMasterConnectionMinimumIdleSize(setup.callers())
          .setTimeout(Setup.TIMEOUT_MILLIS);
    } else {
      config
          .useSingleServer()
          .setAddress(setup.address())
          .setConnectionPoolSize(setup.callers())
          .setConnectionMinimumIdleSize(setup.callers())
          .setTimeout(Setup.TIMEOUT_MILLIS);
    }
    return config;
  }

  @Override
  public @Nullable String get(String key) {
    return redisson.<String>getBucket(key).get();
  }

  @Override
  public void set(String key, String value) {
    redisson.getBucket(key).set(value);
  }

  @Override
  public List<String> range(String key) {
    return redisson.<String>getList(key).readAll();
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    RBatch batch = redisson.createBatch();
    return Batches.run(
        keys,
        key -> batch.getBucket(key).getAsync(),
        batch::execute,
        result -> result.toCompletableFuture().join());
  }

  @Override
  public long incrementInBlock(String key, int times) {
    RBatch block =
        redisson.createBatch(
            BatchOptions.defaults().executionMode(BatchOptions.ExecutionMode.IN_MEMORY_ATOMIC));
    RFuture<Long> last = Batches.repeat(times, block.getAtomicLong(key)::incrementAndGetAsync);
    block.execute();
    return last.toCompletableFuture().join();
  }

  /** Its plain lock, which has no fencing token and so is its cheapest. */
  @Override
  public BooleanSupplier lockAndRelease(String name) {
    RLock lock = redisson.getLock(name);
    return () -> {
      boolean taken = lock.tryLock();
      if (taken) {
        lock.unlock();
      }
      return taken;
    };
  }

  @Override
  public BooleanSupplier slidingWindow(String key, int limit, Duration window) {
    RRateLimiter limiter = redisson.getRateLimiter(key);
    limiter.trySetRate(RateType.OVERALL, limit, window);
    return limiter::tryAcquire;
  }

  @Override
  public void close() {
    redisson.shutdown();
  }
}
