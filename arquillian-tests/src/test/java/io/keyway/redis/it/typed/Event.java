package io.keyway.redis.it.typed;

import java.io.Serializable;

/** A payload that JSON cannot restore, so it is sent with Java serialization. */
public sealed interface Event extends Serializable {
  /** Has whether the attempt's row was visible at its delivery. */
  record Registered(String cargoId, int number, boolean hasRow) implements Event {}
}
