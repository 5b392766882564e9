package io.keyway.redis.it.broadcast;

import io.keyway.redis.cdi.Broadcast;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.app.Passivation;
import io.keyway.redis.it.broadcast.Prices.PriceChanged;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Serializable;

/** {@code /passivated?value=text} fires a deserialized event through the {@link SecondFactory}. */
@WebServlet("/passivated")
public class PassivatingServlet extends HttpServlet {
  /** The container refuses to deploy it unless its field is passivation capable. */
  @SessionScoped
  public static class SessionPublisher implements Serializable {
    private static final long serialVersionUID = 1L;

    @Inject
    @Broadcast
    @RedisFactory(SecondFactory.NAME)
    Event<PriceChanged> changes;

    @SuppressWarnings("unchecked") // The copy has the type of the field.
    public void passivateAndFire(String product) {
      var copy = (Event<PriceChanged>) Passivation.passivateAndActivate(changes, Object.class);
      copy.fire(new PriceChanged(product, 1));
    }
  }

  @Inject SessionPublisher publisher;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    publisher.passivateAndFire(request.getParameter("value"));
    response.getWriter().print("fired");
  }
}
