package io.keyway.redis.it.injection;

import io.keyway.redis.cdi.RedisCache;
import io.keyway.redis.toolkit.Cache;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** A bean that is never used, and injects a cache. */
@ApplicationScoped
public class CachingBean {
  @Inject
  @RedisCache("names")
  Cache<String> names;
}
