package io.keyway.redis.it.broadcast;

import io.keyway.redis.cdi.Broadcast;
import io.keyway.redis.it.broadcast.Observers.Region;
import io.keyway.redis.it.broadcast.Prices.PriceChanged;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;

/** {@code /events/action?value=text} fires an event, and returns the events observed so far. */
@WebServlet("/events/*")
public class BroadcastServlet extends HttpServlet {
  @Inject Prices prices;
  @Inject Observers observers;
  @Inject @Broadcast Event<PriceChanged> changes;

  @Inject
  @Broadcast
  @Region("eu")
  Event<List<String>> europe;

  @Inject
  @Broadcast
  @Region("us")
  Event<List<String>> america;

  @Inject @Broadcast Event<Runnable> tasks;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String value = request.getParameter("value");
    try {
      switch (request.getPathInfo()) {
        case "/commit" -> prices.setPrice(value, 1);
        case "/roll-back" -> prices.setPriceAndRollBack(value);
        case "/fire" -> changes.fire(new PriceChanged(value, 1));
        case "/async" -> changes.fireAsync(new PriceChanged(value, 1));
        case "/eu" -> europe.fire(List.of(value));
        case "/us" -> america.fire(List.of(value));
        case "/unencodable" -> tasks.fire(() -> {});
        case "/set-name" -> setApplicationName(value);
        default -> {}
      }
      response.getWriter().print(observers.getLines());
    } catch (RuntimeException e) {
      response.getWriter().print("refused: " + e);
    }
  }

  /** Sets the name of the next deployment, since some servers have no MicroProfile Config. */
  private static void setApplicationName(String name) {
    if (name == null) {
      System.clearProperty("keyway.application.name");
    } else {
      System.setProperty("keyway.application.name", name);
    }
  }
}
