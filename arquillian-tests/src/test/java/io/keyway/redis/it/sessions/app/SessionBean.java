package io.keyway.redis.it.sessions.app;

import io.keyway.redis.Redis;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.io.Serializable;

/** Has an interceptor and a reference to Redis, which are serialized with it. */
@SessionScoped
public class SessionBean implements Serializable {
  private static final long serialVersionUID = 1L;

  @Inject private Redis redis;
  private int count;

  @Transactional
  public int incrementCount() {
    return ++count;
  }

  @PreDestroy
  void recordDestruction() {
    redis.rpush(Events.KEY, "preDestroy " + count);
  }
}
