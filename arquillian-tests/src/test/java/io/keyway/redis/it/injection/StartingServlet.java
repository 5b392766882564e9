package io.keyway.redis.it.injection;

import io.keyway.redis.Redis;
import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;

/** A component that is not a bean, and writes as it starts. */
@WebServlet(urlPatterns = "/starting", loadOnStartup = 1)
public class StartingServlet extends HttpServlet {
  @Resource(lookup = "java:app/AppName")
  String application;

  @Inject Redis redis;

  @Override
  public void init() {
    redis.hincrby(application, "servlet", 1);
  }
}
