package io.keyway.redis.it.injection;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RedisFactory;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** A bean that is never used, and injects a factory that does not exist. */
@ApplicationScoped
public class MissingFactoryBean {
  @Inject
  @RedisFactory("java:/eis/absent")
  Redis redis;
}
