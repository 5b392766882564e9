package io.keyway.redis.it.broadcast;

import static java.lang.annotation.RetentionPolicy.RUNTIME;

import io.keyway.redis.it.broadcast.Prices.PriceChanged;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Qualifier;
import java.lang.annotation.Retention;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records the events that this deployment observes. */
@ApplicationScoped
public class Observers {
  /** A qualifier with a member. */
  @Qualifier
  @Retention(RUNTIME)
  public @interface Region {
    String value();
  }

  /** Needs the request context. */
  @RequestScoped
  public static class RequestObserver {
    void onRegions(@Observes @Region("eu") List<String> names, Observers observers) {
      observers.getLines().add("eu " + names);
    }
  }

  private final List<String> lines = new CopyOnWriteArrayList<>();

  public List<String> getLines() {
    return lines;
  }

  void onPrice(@Observes PriceChanged event) {
    if (event.product().equals("poison")) {
      throw new IllegalStateException("the observer failed");
    }
    lines.add(event.product());
  }

  void onPriceAsync(@ObservesAsync PriceChanged event) {
    lines.add("async " + event.product());
  }
}
