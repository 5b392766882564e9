package io.keyway.redis.sample;

/**
 * The keys of carts, stock and orders. A checkout changes a cart, the stock and the orders in one
 * transaction, so those share the hash tag <code>{shop}</code>, which keeps them in one slot of a
 * cluster.
 */
final class Keys {
  /** A counter. It is only ever used alone, so it has no tag and can be on any node. */
  static final String VISITS = "shop:visits";

  /** A hash from product id to units sold. An empty Redis is therefore a fully stocked shop. */
  static final String SOLD = "{shop}:sold";

  /** The number of the latest order. */
  static final String ORDER_NUMBER = "{shop}:order-number";

  /** A list of orders as JSON, newest first. */
  static final String RECENT_ORDERS = "{shop}:orders";

  /** A stream of payments and payment timeouts. */
  static final String ORDER_EVENTS = "{shop}:order-events";

  private Keys() {}

  /** The name of an order's present status. */
  static String orderStatus(long number) {
    return "{shop}:order-status:" + number;
  }

  /** A hash from product id to quantity. */
  static String cart(CartId id) {
    return "{shop}:cart:" + id.value();
  }
}
