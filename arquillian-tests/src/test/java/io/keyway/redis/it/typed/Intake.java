package io.keyway.redis.it.typed;

import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

// example
@Stateless
public class Intake {
  @Inject
  @RedisStream("attempts")
  MessageSender<Attempt> attempts;

  public void receive(Attempt attempt) {
    attempts.send(attempt, SendOptions.orderingKey(attempt.cargoId()));
  }
}
// end
