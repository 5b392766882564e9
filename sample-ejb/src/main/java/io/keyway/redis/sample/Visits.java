package io.keyway.redis.sample;

import io.keyway.redis.Redis;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Counts page views. For single commands, inject {@link Redis}: there is nothing to close. */
@ApplicationScoped
public class Visits {
  @Inject Redis redis;

  /** Counts one more visit and returns the total. */
  public long count() {
    return redis.incr(Keys.VISITS);
  }
}
