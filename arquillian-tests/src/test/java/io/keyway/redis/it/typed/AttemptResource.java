package io.keyway.redis.it.typed;

import jakarta.inject.Inject;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;

/** Sends an attempt within a traced request. */
@Path("attempt")
public class AttemptResource {
  @ApplicationPath("/")
  public static class Rest extends Application {}

  @Inject Intake intake;

  @GET
  public String sendAttempt() {
    intake.receive(new Attempt("cargo", 1));
    return "sent";
  }
}
