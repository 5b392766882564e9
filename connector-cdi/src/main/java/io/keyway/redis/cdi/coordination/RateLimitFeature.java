package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.RateLimit;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;

/**
 * Adds a filter to each limited resource method. The REST runtime loads it as a service. Unlike an
 * interceptor, a filter runs before the body is read or a transaction begins, and an enterprise
 * bean's container cannot wrap its response in an exception.
 */
public final class RateLimitFeature implements DynamicFeature {
  /** For the REST runtime. */
  public RateLimitFeature() {}

  @Override
  public void configure(ResourceInfo resource, FeatureContext context) {
    LimitDefinition.find(BeanMethod.of(resource.getResourceClass(), resource.getResourceMethod()))
        .ifPresent(limit ->
            context.register(new RateLimitFilter(limit), choosePriority(limit.annotation())));
  }

  /**
   * A limit that needs no principal also counts the requests that an authentication filter rejects.
   */
  private static int choosePriority(RateLimit annotation) {
    boolean needsPrincipal =
        annotation.per() == RateLimit.Per.CALLER || annotation.key() != RateLimit.KeyResolver.class;
    return (needsPrincipal ? Priorities.AUTHORIZATION : Priorities.AUTHENTICATION) - 100;
  }
}
