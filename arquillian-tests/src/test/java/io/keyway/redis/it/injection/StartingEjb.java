package io.keyway.redis.it.injection;

import static io.keyway.redis.it.app.Passivation.passivateAndActivate;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.cdi.JsonCodec;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.app.CounterBean;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;

/** As it starts, writes a field of the application's hash through each kind of injection. */
@Singleton
@Startup
public class StartingEjb {
  public record Tea(String name, int grams) {}

  @Resource(lookup = "java:app/AppName")
  String application;

  @Inject
  @RedisFactory("eis/redis")
  RedisConnectionFactory qualified;

  @Inject RedisConnectionFactory factory;
  @Inject Redis redis;
  @Inject @Any Instance<Redis> anyRedis;
  @Inject CounterBean counterBean;

  @PostConstruct
  void write() {
    try (RedisConnection connection =
        passivateAndActivate(factory, RedisConnectionFactory.class).getConnection()) {
      connection.hincrby(application, "factory", 1);
    }
    redis.hincrby(application, "redis", 1);
    qualified.redis().hincrby(application, "qualifier", 1);
    anyRedis.select(RedisFactory.Literal.of("eis/redis")).get().hincrby(application, "literal", 1);
    passivateAndActivate(redis, Redis.class).hincrby(application, "passivated", 1);
    counterBean.add(application + ":bean");

    var teas = redis.with(JsonCodec.of(Tea.class));
    teas.set(application + ":tea", new Tea("緑茶", 50));
    Tea stored = teas.get(application + ":tea");
    teas.set(application + ":tea", new Tea(stored.name(), 2 * stored.grams()));
  }
}
