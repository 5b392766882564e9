package io.keyway.redis.it.liberty;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RedisFactory;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.inject.Inject;

/** Writes through the manual's factories as it starts, in the container's transaction. */
@Singleton
@Startup
public class DocumentedFactoriesEjb {
  @Inject
  @RedisFactory("eis/sessions")
  Redis sessions;

  @Inject
  @RedisFactory("eis/orders")
  Redis orders;

  @PostConstruct
  void write() {
    sessions.incr("manual");
    orders.onCommit().incr("manual");
  }
}
