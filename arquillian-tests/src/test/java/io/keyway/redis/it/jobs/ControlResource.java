package io.keyway.redis.it.jobs;

import io.keyway.redis.RedisException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.lang.management.ManagementFactory;
import java.util.Date;
import javax.management.JMException;
import javax.management.ObjectName;

/** Lets a test call the beans and read the MBeans. */
@Path("control")
@ApplicationScoped
public class ControlResource {
  @Inject Accounts accounts;
  @Inject Tellers tellers;

  @GET
  @Path("deposit")
  public String deposit(@QueryParam("nested") boolean nested) {
    if (nested) {
      tellers.deposit(7);
    } else {
      accounts.deposit(7, 1);
    }
    return "ok";
  }

  /** Returns what a second call sees while the depositing transaction is still open. */
  @GET
  @Path("inspect")
  @Transactional
  public String inspectDuringDeposit(@QueryParam("id") long accountId) {
    accounts.deposit(8, 1);
    try {
      return tellers.inspect(accountId);
    } catch (RedisException e) {
      return e.reason().name();
    }
  }

  @GET
  @Path("job")
  public String readJobAttribute(@QueryParam("attribute") String attribute) throws JMException {
    ObjectName name = new ObjectName("io.keyway.redis:type=Job,application=jobs,name=calendar");
    return String.valueOf(ManagementFactory.getPlatformMBeanServer().getAttribute(name, attribute));
  }

  @GET
  @Path("clock")
  @SuppressWarnings("JavaUtilDate") // The timer service uses Date.
  public String readClock() {
    return Long.toString(new Date().toInstant().toEpochMilli());
  }
}
