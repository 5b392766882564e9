package io.keyway.redis.it.injection;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.RedisFactory;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;

/**
 * Injects a factory that does not exist. It is never called, so only the startup check can detect
 * that.
 */
@WebServlet("/missing-factory")
public class MissingFactoryServlet extends HttpServlet {
  @Inject
  @RedisFactory("java:/eis/absent")
  Redis redis;
}
