package io.keyway.redis.it.jobs;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.Locked;
import io.keyway.redis.cdi.RunOnce;
import jakarta.ejb.Schedule;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** The bean of the EJB module in {@link EarAnnotationsIT}. */
@Stateless
public class EarEjb {
  @Inject Redis redis;

  @RunOnce("report")
  @Schedule(second = "*", minute = "*", hour = "*", persistent = false)
  public void runReport() {}

  @Locked("account")
  public String readOwnLock(@Locked.Key long accountId) {
    return redis.get("keyway:jobs-ear:lock:{account:" + accountId + "}");
  }
}
