package io.keyway.redis.sample.rest;

import io.keyway.redis.RedisException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.Response.Status;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.lang.System.Logger;

/** Answers an outage with a 503. The details name hosts, so they go to the log only. */
@Provider
public class RedisFailureMapper implements ExceptionMapper<RedisException> {
  private static final Logger LOG = System.getLogger(RedisFailureMapper.class.getName());

  @Override
  public Response toResponse(RedisException failure) {
    LOG.log(Logger.Level.WARNING, "{0}: {1}", failure.reason(), failure.getMessage());
    return switch (failure.reason()) {
      case CODEC, UNEXPECTED_REPLY, REFUSED ->
          ErrorBody.response(Status.INTERNAL_SERVER_ERROR, "The shop has a fault. See its log.");
      case CONFLICT, POOL_EXHAUSTED, QUEUE_FULL ->
          ErrorBody.response(Status.SERVICE_UNAVAILABLE, "The shop is busy. Please try again.");
      default ->
          ErrorBody.response(
              Status.SERVICE_UNAVAILABLE, "Redis is unavailable. " + getRetryAdvice(failure));
    };
  }

  private static String getRetryAdvice(RedisException failure) {
    return failure.mayHaveRun()
        ? "Your request may have gone through, so check before you repeat it."
        : "It is safe to try again.";
  }
}
