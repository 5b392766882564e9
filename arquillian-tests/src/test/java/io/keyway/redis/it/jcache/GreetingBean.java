package io.keyway.redis.it.jcache;

import jakarta.enterprise.context.SessionScoped;
import java.io.Serializable;
import java.util.UUID;
import javax.cache.annotation.CacheResult;

/** A CDI bean in a passivating scope, which requires serializable interceptors. */
@SessionScoped
public class GreetingBean implements Serializable {
  @CacheResult
  public String greet(String name) {
    return name + UUID.randomUUID();
  }
}
