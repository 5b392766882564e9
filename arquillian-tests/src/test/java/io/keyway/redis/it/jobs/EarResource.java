package io.keyway.redis.it.jobs;

import io.keyway.redis.cdi.RateLimit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Application;

/** The resource of the web module in {@link EarAnnotationsIT}. */
@Path("lock")
@ApplicationScoped
public class EarResource {
  /** Activates Jakarta REST. */
  @ApplicationPath("/")
  public static class RestApplication extends Application {}

  /** A bean of the web module, which the EAR's libraries cannot look up by type. */
  @ApplicationScoped
  public static class TenantKey implements RateLimit.KeyResolver {
    @Inject HttpServletRequest servletRequest;

    @Override
    public String resolveKey(ContainerRequestContext request) {
      return servletRequest.getHeader("Tenant");
    }
  }

  @Inject EarEjb ejb;

  @GET
  @RateLimit(limit = 1, period = "1h", key = TenantKey.class, timeout = "30s")
  public String readLock() {
    return ejb.readOwnLock(7);
  }
}
