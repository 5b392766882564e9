package io.keyway.redis.it.app;

import io.keyway.redis.Redis;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** A CDI bean that uses the commands with nothing to close. */
@ApplicationScoped
public class CounterBean {
  @Inject Redis redis;

  public long add(String key) {
    return redis.incr(key);
  }

  public String read(String key) {
    return redis.get(key);
  }
}
