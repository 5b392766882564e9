package io.keyway.redis.sample.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Map;

/** A shop bell behind a rate limiter: five rings at once, then one every two seconds. */
@Path("bell/{visitor}")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class BellResource {
  /** The body of a 429: an {@link ErrorBody}, with a finer time than Retry-After can hold. */
  public record RateLimitedBody(String message, long retryAfterMillis) {}

  @Inject Toolkit toolkit;

  @POST
  public Response ring(@PathParam("visitor") String visitor) {
    RateLimiter limiter = toolkit.tokenBucket("bell", 5, Duration.ofSeconds(10));
    RateLimiter.Decision decision =
        limiter.tryAcquire(InputValidator.requireId("visitor", visitor));
    if (decision.allowed()) {
      return Response.ok(Map.of("remaining", decision.remaining())).build();
    }
    long millis = decision.retryAfter().toMillis();
    return Response.status(Response.Status.TOO_MANY_REQUESTS)
        // Rounded up, or a client that obeys it would come too early.
        .header(HttpHeaders.RETRY_AFTER, (millis + 999) / 1000)
        .entity(new RateLimitedBody("Too fast.", millis))
        .build();
  }
}
