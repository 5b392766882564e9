package io.keyway.redis.jcache;

import io.keyway.redis.fixtures.RedisServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs one server per class as {@code redis.url}. After each test, closes and flushes all. */
final class RedisExtension implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  RedisServer server;

  private final List<CacheManager> managers = new ArrayList<>();

  /** Returns a manager with its own client, as another node has. */
  CacheManager openNode() {
    return openNode(null);
  }

  CacheManager openNode(String uri) {
    managers.add(
        new RedisCachingProvider().getCacheManager(uri == null ? null : URI.create(uri), null));
    return managers.getLast();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    server = RedisServer.start();
    System.setProperty("redis.url", server.url());
  }

  @Override
  public void afterEach(ExtensionContext context) {
    managers.forEach(CacheManager::close);
    managers.clear();
    Caching.getCachingProvider().close();
    server.call("FLUSHALL");
  }

  @Override
  public void afterAll(ExtensionContext context) {
    System.clearProperty("redis.url");
    server.close();
  }
}
