package io.keyway.redis.toolkit.internal;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.RegionCache;
import io.keyway.redis.spi.ResourceScope;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.cache.CacheStore;
import io.keyway.redis.toolkit.internal.cache.region.LeasedRegionCache;
import io.keyway.redis.toolkit.internal.expiry.ExpirySweeper;
import io.keyway.redis.toolkit.internal.guard.ScriptedOnceGuard;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.lock.LockWaitQueue;
import io.keyway.redis.toolkit.internal.lock.Redlock;
import io.keyway.redis.toolkit.internal.lock.ScriptedLock;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A factory's toolkit, bound to one scope and one namespace. */
public sealed class ScopedToolkit implements Toolkit {
  private final ExtensionContext context;
  private final Namespace namespace;

  // Shared by all scopes and namespaces of the factory.
  private final CacheStore cacheStore;
  private final LockWaitQueue lockWaitQueue;
  private final ExpirySweeper sweeper;

  /** Creates the toolkit of a factory's root scope. Call it once per factory. */
  public ScopedToolkit(ExtensionContext rootContext) {
    this.context = rootContext;
    this.namespace = new Namespace(rootContext.namespace());
    this.cacheStore = new CacheStore(rootContext);
    this.lockWaitQueue = new LockWaitQueue(rootContext);
    this.sweeper = new ExpirySweeper(rootContext);
  }

  private ScopedToolkit(ScopedToolkit original, ExtensionContext context, Namespace namespace) {
    this.context = context;
    this.namespace = namespace;
    this.cacheStore = original.cacheStore;
    this.lockWaitQueue = original.lockWaitQueue;
    this.sweeper = original.sweeper;
  }

  /** Returns a view for another scope of the same factory. */
  public ScopedToolkit withContext(ExtensionContext context) {
    return new ScopedToolkit(this, context, namespace);
  }

  @Override
  public DistributedLock lock(String name, Duration leaseTime) {
    return new ScriptedLock(context, lockWaitQueue, sweeper, namespace, name, leaseTime);
  }

  @Override
  public DistributedLock redlock(
      String name, Duration leaseTime, List<? extends RedisConnectionFactory> factories) {
    List<Redlock.Server> servers =
        factories.stream()
            .map(factory -> (ScopedToolkit) ExtensionContext.of(factory).factory().toolkit())
            .map(toolkit -> new Redlock.Server(toolkit.context, toolkit.sweeper))
            .toList();
    return new Redlock(context, lockWaitQueue, namespace, name, leaseTime, servers);
  }

  @Override
  public RateLimiter tokenBucket(String name, int capacity, Duration refillTime) {
    return ScriptedLimiter.createTokenBucket(context, namespace, name, capacity, refillTime);
  }

  @Override
  public RateLimiter slidingWindow(String name, int limit, Duration window) {
    return ScriptedLimiter.createSlidingWindow(context, namespace, name, limit, window);
  }

  @Override
  public OnceGuard onceGuard(String name, Duration retention) {
    return new ScriptedOnceGuard(context, sweeper, namespace, name, retention);
  }

  @Override
  public Toolkit namespace(String namespace) {
    return new ScopedToolkit(this, context, new Namespace(namespace));
  }

  @Override
  public NearCache nearCache() {
    return context.nearCache();
  }

  @Override
  public <V> Cache<V> cache(String name, Codec<V> codec, CacheOptions options) {
    return openCache(name, options).asCache(codec);
  }

  /** Implements {@link ExtensionContext#openCache}. */
  public CacheEngine openCache(String name, CacheOptions options) {
    return cacheStore.openCache(context, namespace, name, options);
  }

  /** Implements {@link ExtensionContext#getCacheCounts}. */
  public Map<String, Cache.Counts> getCacheCounts() {
    return cacheStore.getCacheCounts();
  }

  /** Implements {@link ExtensionContext#openRegionCache}. */
  public RegionCache openRegionCache(String name, Duration leaseTime, Duration partitionTimeout) {
    return LeasedRegionCache.open(
        context, cacheStore, namespace, name, leaseTime, partitionTimeout);
  }

  @Override
  public Scope openScope() {
    return new CloseableToolkit(this, context.openScope());
  }

  private static final class CloseableToolkit extends ScopedToolkit implements Scope {
    private final ResourceScope scope;

    CloseableToolkit(ScopedToolkit parent, ResourceScope scope) {
      super(parent, scope, parent.namespace);
      this.scope = scope;
    }

    @Override
    public void close() {
      scope.close();
    }
  }
}
