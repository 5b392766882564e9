package io.keyway.redis.it.broadcast;

import io.keyway.redis.cdi.Broadcast;
import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;

/** Fires an event in a container-managed transaction. */
@Stateless
public class Prices {
  // example
  public record PriceChanged(String product, long cents) {}

  @Inject @Broadcast Event<PriceChanged> changes;

  public void setPrice(String product, long cents) {
    changes.fire(new PriceChanged(product, cents));
  }

  // end

  @Resource SessionContext context;

  public void setPriceAndRollBack(String product) {
    setPrice(product, 0);
    context.setRollbackOnly();
  }
}
