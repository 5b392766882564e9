package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisException;
import io.keyway.redis.toolkit.RateLimiter;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Applies one resource method's limit. It is public because a REST runtime requires that. */
public final class RateLimitFilter implements ContainerRequestFilter, ContainerResponseFilter {
  private static final System.Logger LOG = System.getLogger(RateLimitFilter.class.getName());
  private static final String DECISION_PROPERTY = RateLimitFilter.class.getName() + ".decision";
  private static final long WARNING_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

  private final LimitDefinition definition;
  private final AtomicLong nextWarningNanos = new AtomicLong(System.nanoTime());

  // Both are created at the first request, since CDI may start after the REST runtime.
  private volatile @Nullable ClientKeys clientKeys;
  private volatile @Nullable RateLimiter limiter;

  RateLimitFilter(LimitDefinition definition) {
    this.definition = definition;
  }

  @Override
  public void filter(ContainerRequestContext request) {
    String key = getClientKeys().resolveKey(request);
    RateLimiter.Decision decision;
    try {
      decision = getLimiter().tryAcquire(key);
    } catch (RedisException e) {
      logFailure(e);
      if (!definition.failOpen()) {
        abortRequest(request, Response.Status.SERVICE_UNAVAILABLE, Duration.ofSeconds(1));
      }
      return;
    }
    request.setProperty(DECISION_PROPERTY, decision);
    if (!decision.allowed()) {
      abortRequest(request, Response.Status.TOO_MANY_REQUESTS, decision.retryAfter());
    }
  }

  @Override
  public void filter(ContainerRequestContext request, ContainerResponseContext response) {
    if (request.getProperty(DECISION_PROPERTY) instanceof RateLimiter.Decision decision) {
      response.getHeaders().putSingle("X-RateLimit-Limit", definition.limit());
      response.getHeaders().putSingle("X-RateLimit-Remaining", decision.remaining());
    }
  }

  /** Without an entity, some servers send their own error page, and drop the headers. */
  private static void abortRequest(
      ContainerRequestContext request, Response.Status status, Duration retryAfter) {
    request.abortWith(
        Response.status(status)
            .header(HttpHeaders.RETRY_AFTER, retryAfter.plusNanos(999_999_999).toSeconds())
            .type(MediaType.TEXT_PLAIN_TYPE)
            .entity(status.getReasonPhrase())
            .build());
  }

  private ClientKeys getClientKeys() {
    ClientKeys current = clientKeys;
    if (current == null) {
      current = new ClientKeys(definition.annotation(), CDI.current());
      clientKeys = current;
    }
    return current;
  }

  private RateLimiter getLimiter() {
    RateLimiter current = limiter;
    if (current == null) {
      Coordinator coordinator = CDI.current().select(Coordinator.class).get();
      current =
          definition.createLimiter(coordinator.getKeyspace(definition.factoryName()).getToolkit());
      limiter = current;
    }
    return current;
  }

  private void logFailure(RedisException failure) {
    long nowNanos = System.nanoTime();
    long dueNanos = nextWarningNanos.get();
    if (nowNanos - dueNanos >= 0
        && nextWarningNanos.compareAndSet(dueNanos, nowNanos + WARNING_INTERVAL_NANOS)) {
      LOG.log(
          Level.WARNING,
          "the rate limit %s %s all requests while Redis fails: %s"
              .formatted(
                  definition.name(),
                  definition.failOpen() ? "admits" : "rejects",
                  failure.getMessage()));
    }
  }
}
