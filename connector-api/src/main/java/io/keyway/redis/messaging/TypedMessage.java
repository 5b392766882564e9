package io.keyway.redis.messaging;

import org.jspecify.annotations.Nullable;

/**
 * A payload with its metadata, for a bean that implements {@code
 * TypedListener<TypedMessage<Attempt>>}.
 *
 * @param <T> the payload's type
 * @param payload the decoded payload
 * @param id the same at each delivery and after a replay, so it can be used to detect duplicates
 * @param deliveryCount how many times the group has delivered the message, starting at 1
 * @param orderingKey as it was sent, or null if it has none
 */
public record TypedMessage<T>(
    T payload, String id, long deliveryCount, @Nullable String orderingKey) {
  /** Omits the payload and the ordering key. */
  @Override
  public String toString() {
    return "TypedMessage[id=" + id + ", delivery " + deliveryCount + "]";
  }
}
