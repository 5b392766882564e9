package io.keyway.redis.it.lifecycle;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Inject;
import java.io.Serializable;
import java.time.Duration;

/** Holds each injectable type in a session. */
@SessionScoped
public class SessionCounter implements Serializable {
  private static final long serialVersionUID = 1L;

  @Inject Redis redis;
  @Inject Toolkit toolkit;

  @Inject
  @RedisFactory("eis/redis")
  RedisConnectionFactory factory;

  private int requestCount;

  /** Uses each injected object, and returns the number of this session's requests. */
  public int countRequest() {
    redis.incr("session:calls");
    factory.redis().incr("session:calls");
    toolkit.lock("session").acquire(Duration.ofSeconds(30)).close();
    return ++requestCount;
  }
}
