package io.keyway.redis.it.jobs;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RunOnce;
import jakarta.ejb.Schedule;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** Its second run throws, so the container retries that timeout. */
@Stateless
@NextTimeoutInterceptor.Binding
public class FailingBean {
  @Inject Redis redis;

  @RunOnce("failing")
  @Schedule(second = "*", minute = "*", hour = "*", persistent = false)
  public void runFailingJob() {
    long runCount = redis.rpush("ticks:failing", NextTimeoutInterceptor.NEXT_MILLIS.get());
    if (runCount == 2) {
      throw new IllegalStateException("the second run fails");
    }
  }
}
