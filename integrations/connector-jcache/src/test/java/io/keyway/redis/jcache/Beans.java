package io.keyway.redis.jcache;

import io.keyway.redis.jcache.cdi.CacheInterceptor;
import io.keyway.redis.jcache.cdi.JCacheExtension;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;

/** Starts CDI containers for tests. */
final class Beans {
  private Beans() {}

  /** Returns a container with this module's beans and {@code beanClasses}. */
  static SeContainer startContainer(Class<?>... beanClasses) {
    return SeContainerInitializer.newInstance()
        .disableDiscovery()
        .addExtensions(new JCacheExtension())
        .addPackages(CacheInterceptor.class)
        .addBeanClasses(beanClasses)
        .initialize();
  }
}
