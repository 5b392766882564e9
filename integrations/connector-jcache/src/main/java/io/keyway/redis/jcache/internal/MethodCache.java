package io.keyway.redis.jcache.internal;

import java.util.function.Supplier;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** A cache as the annotations use it. Null is never stored. */
public interface MethodCache {
  /** Adapts a cache of any provider. Only Keyway's follow transactions and tolerate outages. */
  static MethodCache of(Cache<Object, Object> cache) {
    return cache instanceof RedisCache<Object, Object> redisCache
        ? redisCache.getMethodCache()
        : new ForeignCache(cache);
  }

  /** Returns the cached value, or else the result of {@code loader}, which it caches. */
  default @Nullable Object get(Object key, Supplier<@Nullable Object> loader) {
    Object value = getIfPresent(key);
    if (value == null) {
      value = loader.get();
      if (value != null) {
        put(key, value);
      }
    }
    return value;
  }

  @Nullable Object getIfPresent(Object key);

  void put(Object key, Object value);

  /** As {@link #put}, even if the transaction rolls back, as it does after most exceptions. */
  default void putException(Object key, Exception exception) {
    put(key, exception);
  }

  void remove(Object key);

  void removeAll();

  /** Another provider's cache, from a custom resolver. */
  record ForeignCache(Cache<Object, Object> cache) implements MethodCache {
    @Override
    public @Nullable Object getIfPresent(Object key) {
      return cache.get(key);
    }

    @Override
    public void put(Object key, Object value) {
      cache.put(key, value);
    }

    @Override
    public void remove(Object key) {
      cache.remove(key);
    }

    @Override
    public void removeAll() {
      cache.removeAll();
    }
  }
}
