package io.keyway.redis.toolkit.internal.stats;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.util.MBeanRegistration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One cache's MBean, which is registered while an open scope uses the cache. */
public final class CacheMonitor implements CacheMBean {
  public final CacheStats stats;

  /** Modified only under this monitor. */
  private final Map<ExtensionContext, Runnable> clearByScope = new ConcurrentHashMap<>();

  private @Nullable MBeanRegistration registration;

  public CacheMonitor(CacheStats stats) {
    this.stats = stats;
  }

  public boolean isInUse() {
    return !clearByScope.isEmpty();
  }

  public void addScope(ExtensionContext scope, Runnable clear) {
    if (clearByScope.containsKey(scope) || !tryPutScope(scope, clear)) {
      return;
    }
    try {
      scope.register(() -> removeScope(scope));
    } catch (RedisException _) {
      // The scope is closed and has been removed. Its caches work without an MBean.
    }
  }

  private synchronized boolean tryPutScope(ExtensionContext scope, Runnable clear) {
    if (registration == null) {
      registration = MBeanRegistration.register("Cache", stats.name, this, CacheMBean.class);
    }
    return clearByScope.putIfAbsent(scope, clear) == null;
  }

  private synchronized void removeScope(ExtensionContext scope) {
    clearByScope.remove(scope);
    if (clearByScope.isEmpty() && registration != null) {
      registration.close();
      registration = null;
    }
  }

  @Override
  public String getKeyPrefix() {
    return stats.keyPrefix;
  }

  @Override
  public long getHits() {
    return stats.getCounts().hits();
  }

  @Override
  public long getMisses() {
    return stats.getCounts().misses();
  }

  @Override
  public long getLoads() {
    return stats.getCounts().loads();
  }

  @Override
  public long getFailures() {
    return stats.getCounts().failures();
  }

  @Override
  public long getFailedEvictions() {
    return stats.getCounts().failedEvictions();
  }

  @Override
  public void clear() {
    try {
      clearByScope.values().stream().findFirst().ifPresent(Runnable::run);
    } catch (RedisException e) {
      // A remote JMX client cannot load RedisException.
      throw new IllegalStateException(e.reason() + ": " + e.getMessage());
    }
  }
}
