package io.keyway.redis.it.injection;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.cdi.RedisFactory;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;

/** Supplies the default factory's commands in place of those of a factory that does not exist. */
@Alternative
@Priority(1)
@ApplicationScoped
public class AlternativeRedisProducer {
  @Produces
  @RedisFactory("java:/eis/absent")
  Redis replace(RedisConnectionFactory factory) {
    return factory.redis();
  }

  void write(@Observes Startup startup, @RedisFactory("java:/eis/absent") Redis redis) {
    redis.incr("replaced");
  }
}
