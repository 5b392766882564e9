package io.keyway.redis.it.typed;

import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.it.transactions.Ledger;
import io.keyway.redis.messaging.MessageSender;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reports each attempt as an {@link Event}, in the delivery's transaction. Number 0 fails once. */
@Stateless
public class Registry {
  private static final Set<Attempt> FAILED = ConcurrentHashMap.newKeySet();

  @Inject Ledger ledger;

  @Inject
  @RedisStream("events")
  MessageSender<Event> events;

  @TransactionAttribute(TransactionAttributeType.MANDATORY)
  public void register(Attempt attempt) {
    try {
      boolean hasRow = ledger.ids(attempt.cargoId()).contains(Integer.toString(attempt.number()));
      events.send(new Event.Registered(attempt.cargoId(), attempt.number(), hasRow));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    if (attempt.number() == 0 && FAILED.add(attempt)) {
      throw new IllegalStateException("the first delivery fails");
    }
  }
}
