package io.keyway.redis.toolkit.internal.cache.region;

import static io.keyway.redis.toolkit.internal.keys.RangeChecks.checkDuration;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.RegionCache;
import io.keyway.redis.toolkit.internal.cache.CacheStore;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One member of a region cache: its login, its lease and its regions. */
public final class LeasedRegionCache implements RegionCache, ExtensionContext.Resource {
  private static final Duration LOGIN_RETRY_DELAY = Duration.ofMillis(250);
  private static final long MIN_LEASE_MILLIS = 100;

  final ExtensionContext context;
  final Membership membership;
  final CacheStats stats;
  private final Namespace namespace;
  private final String name;
  private final Duration leaseTime;
  private final Map<String, GuardedRegion> regions = new ConcurrentHashMap<>();

  /** Null until the container's pool has provided a connection, which needs Redis. */
  private volatile @Nullable CallerContext caller;

  private LeasedRegionCache(
      ExtensionContext context,
      CacheStore store,
      Namespace namespace,
      String name,
      Duration leaseTime,
      Duration partitionTimeout) {
    this.context = context;
    this.namespace = namespace;
    this.name = name;
    this.leaseTime = checkDuration("leaseTime", leaseTime, MIN_LEASE_MILLIS);
    String key = namespace.buildKey("region-members", name);
    this.membership =
        new Membership(
            context, key, leaseTime, checkDuration("partitionTimeout", partitionTimeout, 1));
    this.stats = store.registerCache(context, key, name, this::invalidateAll);
  }

  /** Implements {@link ExtensionContext#openRegionCache}. */
  public static RegionCache open(
      ExtensionContext context,
      CacheStore store,
      Namespace namespace,
      String name,
      Duration leaseTime,
      Duration partitionTimeout) {
    var cache = new LeasedRegionCache(context, store, namespace, name, leaseTime, partitionTimeout);
    context.register(cache);
    cache.awaitQuietly(cache.join(context.callbackExecutor()));
    return cache;
  }

  private CompletableFuture<?> join(Executor executor) {
    if (!membership.isClosed()) {
      try {
        CallerContext resolved = context.resolveCaller();
        caller = resolved;
        return membership.start(resolved);
      } catch (RedisException e) {
        membership.recordFailure(e);
        scheduleJoin(executor);
      }
    }
    return CompletableFuture.completedFuture(null);
  }

  private void scheduleJoin(Executor executor) {
    context.schedule(
        LOGIN_RETRY_DELAY,
        () -> {
          try {
            executor.execute(() -> {
              var _ = join(executor);
            });
          } catch (RuntimeException _) { // The work manager is saturated.
            if (!membership.isClosed()) {
              scheduleJoin(executor);
            }
          }
        });
  }

  /** Does not use {@code completeOnTimeout}, whose timer thread can inherit a class loader. */
  private void awaitQuietly(CompletableFuture<?> future) {
    try {
      future.get(leaseTime.toNanos(), NANOSECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException _) {
      // The heartbeats continue, and the lease of a member that could not leave expires.
    }
  }

  @Nullable CallerContext findCaller() {
    return caller;
  }

  @Override
  public Region openRegion(String regionName, Duration ttl, boolean near) {
    checkDuration("ttl", ttl, 1);
    String keyPrefix = namespace.buildKey("region", name + '/' + regionName);
    GuardedRegion region =
        regions.computeIfAbsent(regionName, _ -> new GuardedRegion(this, keyPrefix, ttl, near));
    region.initialize();
    return region;
  }

  @Override
  public Transaction beginTransaction() {
    return new RegionTransaction(this);
  }

  @Override
  public Duration getTransactionAge() {
    CallerContext current = caller;
    return current == null ? Duration.ZERO : current.getTransactionAge();
  }

  private void invalidateAll() {
    Transaction transaction = beginTransaction();
    regions.values().forEach(transaction::addRegionWrite);
    transaction.complete(false);
  }

  @Override
  public void close() {
    context.unregister(this);
    awaitQuietly(membership.leave());
  }

  @Override
  public void onScopeClosed() {
    var _ = membership.leave();
  }
}
