package io.keyway.redis.sample.rest;

import io.keyway.redis.sample.RequestRejectedException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.Response.Status;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;

/** Answers a refused request with a 4xx. */
@Provider
public class RequestRejectedMapper implements ExceptionMapper<RequestRejectedException> {
  @Override
  public Response toResponse(RequestRejectedException rejection) {
    Status status =
        switch (rejection.kind()) {
          case INVALID -> Status.BAD_REQUEST;
          case UNKNOWN_PRODUCT -> Status.NOT_FOUND;
          case CANNOT_SELL -> Status.CONFLICT;
        };
    return ErrorBody.response(status, String.valueOf(rejection.getMessage()));
  }
}
