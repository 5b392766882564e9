package io.keyway.redis.sample.rest;

import io.keyway.redis.sample.RequestRejectedException;
import jakarta.json.bind.JsonbException;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ProcessingException;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import java.io.IOException;

/** Refuses a body that JSON-B cannot read. Without this, the response differs between servers. */
@Provider
public class MalformedBodyInterceptor implements ReaderInterceptor {
  @Override
  public Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
    try {
      return context.proceed();
    } catch (ProcessingException | JsonbException | BadRequestException e) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.INVALID,
          "The body is not a JSON object, or a field has the wrong type.");
    }
  }
}
