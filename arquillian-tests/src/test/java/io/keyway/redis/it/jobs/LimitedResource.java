package io.keyway.redis.it.jobs;

import io.keyway.redis.cdi.RateLimit;
import jakarta.ejb.Stateless;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;

/** An enterprise bean, whose container would wrap an interceptor's exception. */
@Stateless
@Path("limited")
@RateLimit(
    name = "class",
    limit = 2,
    period = "1h",
    per = RateLimit.Per.APPLICATION,
    algorithm = RateLimit.Algorithm.TOKEN_BUCKET,
    timeout = "5s")
public class LimitedResource {
  /** The test's tenants are named in a header. */
  public static class TenantKey implements RateLimit.KeyResolver {
    @Override
    public String resolveKey(ContainerRequestContext request) {
      return request.getHeaderString("Tenant");
    }
  }

  @GET
  @Path("inherited")
  public String getWithClassLimit() {
    return "ok";
  }

  @GET
  @Path("caller")
  @RateLimit(name = "caller", limit = 2, period = "1h", timeout = "5s")
  public String getPerCaller() {
    return "ok";
  }

  @GET
  @Path("address")
  @RateLimit(
      name = "address",
      limit = 2,
      period = "1h",
      per = RateLimit.Per.ADDRESS,
      timeout = "5s")
  public String getPerAddress() {
    return "ok";
  }

  @GET
  @Path("tenant")
  @RateLimit(limit = 2, period = "1h", key = TenantKey.class, timeout = "5s")
  public String getPerTenant() {
    return "ok";
  }

  // example
  @GET
  @Path("search")
  @RateLimit(name = "search", limit = 100, period = "1m")
  public String search(@QueryParam("q") String query) {
    return findProducts(query);
  }

  // end

  @GET
  @Path("closed")
  @RateLimit(limit = 100, period = "1h", failOpen = false)
  public String getOnlyWithRedis() {
    return "ok";
  }

  private static String findProducts(String query) {
    return "no " + query;
  }
}
