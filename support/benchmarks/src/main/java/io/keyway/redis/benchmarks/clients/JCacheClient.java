package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.jcache.RedisCachingProvider;
import java.net.URI;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;
import org.redisson.jcache.JCachingProvider;
import org.redisson.jcache.configuration.RedissonConfiguration;

/** A JCache provider's cache of strings, with JCache's default configuration. */
public final class JCacheClient implements Client {
  private static final String CACHE_NAME = "benchmark";

  private final Cache<String, String> cache;
  private final Runnable closeClient;

  private JCacheClient(Cache<String, String> cache, Runnable closeClient) {
    this.cache = cache;
    this.closeClient = closeClient;
  }

  static Client openKeyway(Setup setup) {
    CacheManager manager =
        new RedisCachingProvider().getCacheManager(URI.create(setup.url().toString()), null);
    return new JCacheClient(
        manager.createCache(CACHE_NAME, new MutableConfiguration<>()), () -> {});
  }

  static Client openRedisson(Setup setup) {
    var client = new RedissonClient(setup);
    var configuration =
        RedissonConfiguration.fromInstance(
            client.redisson, new MutableConfiguration<String, String>());
    CacheManager manager = new JCachingProvider().getCacheManager();
    return new JCacheClient(manager.createCache(CACHE_NAME, configuration), client::close);
  }

  /** Returns the cache. */
  public Cache<String, String> getCache() {
    return cache;
  }

  @Override
  public @Nullable String get(String key) {
    throw new Unsupported();
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    throw new Unsupported();
  }

  @Override
  public void close() {
    cache.getCacheManager().close();
    closeClient.run();
  }
}
