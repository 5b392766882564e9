package io.keyway.redis.cdi;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/** The toolkit of one application's scope. It is as serializable as {@code factory}. */
record InjectedToolkit(InjectedFactory factory) implements Toolkit, Serializable {
  private Toolkit getDelegate() {
    return factory.extensionContext().factory().toolkit();
  }

  @Override
  public DistributedLock lock(String name, Duration leaseTime) {
    return getDelegate().lock(name, leaseTime);
  }

  @Override
  public DistributedLock redlock(
      String name, Duration leaseTime, List<? extends RedisConnectionFactory> factories) {
    return getDelegate().redlock(name, leaseTime, factories);
  }

  @Override
  public RateLimiter tokenBucket(String name, int capacity, Duration refillTime) {
    return getDelegate().tokenBucket(name, capacity, refillTime);
  }

  @Override
  public RateLimiter slidingWindow(String name, int limit, Duration window) {
    return getDelegate().slidingWindow(name, limit, window);
  }

  @Override
  public OnceGuard onceGuard(String name, Duration retention) {
    return getDelegate().onceGuard(name, retention);
  }

  @Override
  public Toolkit namespace(String namespace) {
    return getDelegate().namespace(namespace);
  }

  @Override
  public NearCache nearCache() {
    return getDelegate().nearCache();
  }

  @Override
  public <V> Cache<V> cache(String name, Codec<V> codec, CacheOptions options) {
    return getDelegate().cache(name, codec, options);
  }

  @Override
  public Scope openScope() {
    return getDelegate().openScope();
  }
}
