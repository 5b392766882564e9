package io.keyway.redis.benchmarks.clients;

import org.jspecify.annotations.Nullable;

/** The payload of typed deliveries, which each client decodes from JSON. */
public record Order(String id, int quantity, String note) {
  private static final String ID = "order-17";
  private static final int QUANTITY = 3;

  /** Returns the JSON of an order with this note, which must need no escaping. */
  public static String formatJson(String note) {
    return "{\"id\":\"%s\",\"note\":\"%s\",\"quantity\":%s}".formatted(ID, note, QUANTITY);
  }

  /** Returns the note, or null if another field is not as {@link #formatJson} wrote it. */
  @Nullable String getVerifiedNote() {
    return ID.equals(id) && quantity == QUANTITY ? note : null;
  }
}
