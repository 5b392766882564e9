package io.keyway.redis.it.jobs;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RunOnce;
import jakarta.ejb.Schedule;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** The job of docs/jobs.md. */
@Stateless
public class Invoices {
  @Inject Redis redis;

  // example
  @RunOnce("invoices")
  @Schedule(hour = "2", timezone = "UTC", persistent = false)
  public void startInvoicing() {
    redis.onCommit().rpush("batch:requests", "invoices");
  }
  // end
}
