package io.keyway.redis.benchmarks;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.benchmarks.clients.ListeningBeans;
import io.keyway.redis.benchmarks.clients.Setup;
import jakarta.ejb.EJB;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;

/** Runs a whole trial for one request, on threads inside the server, so HTTP is not measured. */
@WebServlet(TrialServlet.PATH)
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class TrialServlet extends HttpServlet {
  static final String PATH = "/trial";

  /** No row in WildFly uses TLS. */
  private static final Path NO_AUTHORITY = Path.of("");

  @EJB CallingBean bean;
  @Inject RedisConnectionFactory factory;
  @Inject Redis redis;

  @Override
  public void init() {
    ListeningBeans.pause();
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    try {
      Trial trial = MessageCodec.decode(request.getReader().readLine(), Trial.class);
      boolean xa = Rows.named(trial.row()).transactionLevel.equals("xa");
      Trial.Outcome outcome =
          Worker.run(
              trial,
              NO_AUTHORITY,
              new Setup.Injected(factory, redis),
              operation ->
                  xa
                      ? iteration -> bean.runBesideAnotherResource(operation, iteration)
                      : iteration -> bean.run(operation, iteration));
      ListeningBeans.pause();
      response.getWriter().print(MessageCodec.encode(outcome));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServletException(e);
    }
  }
}
