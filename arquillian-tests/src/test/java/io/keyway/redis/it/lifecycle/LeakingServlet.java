package io.keyway.redis.it.lifecycle;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Opens a subscription, a lock and a lease through JNDI, and closes none of them. */
@WebServlet("/leak")
public class LeakingServlet extends HttpServlet {
  private boolean opened;
  private RedisConnection leaked;

  @Override
  @SuppressWarnings("BanJNDI") // The JNDI name is a constant.
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String name = request.getParameter("name");
    try {
      RedisConnectionFactory factory = InitialContext.doLookup("eis/redis");
      if (!opened) {
        opened = true;
        factory.subscribe(name, message -> log(message.value()));
        factory
            .toolkit()
            .lock(name, Duration.ofSeconds(3))
            .acquire(Duration.ofSeconds(30))
            .onLost(() -> log("lost"));
        leaked = Boolean.parseBoolean(request.getParameter("lease")) ? factory.lease() : null;
      }
      if (leaked != null) {
        leaked.incr(name + ":calls");
      }
      response.getWriter().print(factory.diagnostics().leased());
    } catch (NamingException e) {
      throw new ServletException(e);
    }
  }
}
