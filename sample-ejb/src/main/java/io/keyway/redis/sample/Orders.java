package io.keyway.redis.sample;

import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import io.keyway.redis.cdi.JsonCodec;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.sample.Order.Status;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Turns carts into orders, without ever selling more than there is, and updates their status. */
@Stateless
public class Orders {
  static final Codec<Order> ORDER = JsonCodec.of(Order.class);

  private static final DelayedMessages<Order> DEADLINES =
      DelayedMessages.to(Keys.ORDER_EVENTS, ORDER);
  private static final Duration PAYMENT_TIMEOUT = Duration.ofMinutes(1);
  private static final int MAX_RECENT_ORDERS = 10;
  private static final int MAX_ATTEMPTS = 50;
  private static final int MAX_NAME_LENGTH = 60;

  @Inject RedisConnectionFactory redis;

  /**
   * Buys the whole cart or nothing. If another checkout changes the stock or the cart between the
   * reads and the writes, nothing is written and {@code watch} starts again.
   */
  public Order checkOut(CartId id, String customer) {
    String name = validateName(customer);
    String cartKey = Keys.cart(id);
    try (RedisConnection connection = redis.getConnection()) {
      return connection.watch(
          List.of(cartKey, Keys.SOLD, Keys.ORDER_NUMBER),
          MAX_ATTEMPTS,
          transaction -> {
            Cart cart = Cart.of(connection.hgetall(cartKey));
            requireStock(cart, connection.hgetall(Keys.SOLD));
            long last = Long.parseLong(requireNonNullElse(connection.get(Keys.ORDER_NUMBER), "0"));
            Order order = new Order(last + 1, name, Instant.now(), cart, Status.UNPAID);

            for (Cart.Line line : cart.lines()) {
              transaction.hincrby(Keys.SOLD, line.product(), line.quantity());
            }
            transaction.del(List.of(cartKey));
            transaction.incr(Keys.ORDER_NUMBER);
            transaction.with(ORDER).lpush(Keys.RECENT_ORDERS, List.of(order));
            transaction.ltrim(Keys.RECENT_ORDERS, 0, MAX_RECENT_ORDERS - 1);
            transaction.set(Keys.orderStatus(order.number()), Status.UNPAID.name());
            transaction.execute(
                DEADLINES.schedule(
                    Long.toString(order.number()),
                    PAYMENT_TIMEOUT,
                    Map.of(OrderProcessor.OVERDUE, order)));
            return order;
          });
    }
  }

  /** Takes the payment, and leaves the rest to the {@link OrderProcessor}. */
  public void pay(long number) {
    String name = Long.toString(number);
    BiConsumer<RedisConnection, Transaction> publishPayment =
        (connection, transaction) -> {
          transaction.execute(DEADLINES.cancel(name));
          transaction.xadd(Keys.ORDER_EVENTS, Map.of(OrderProcessor.PAID, name));
        };
    if (!changeStatus(number, Status.UNPAID, Status.PAID, publishPayment)) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.CANNOT_SELL, "This order is not waiting for a payment.");
    }
  }

  /** Ships a paid order, once. */
  public void ship(long number) {
    changeStatus(number, Status.PAID, Status.SHIPPED, (connection, transaction) -> {});
  }

  /** Cancels the order and returns its items to the stock, unless it is already paid. */
  public void cancelIfUnpaid(Order order) {
    changeStatus(
        order.number(),
        Status.UNPAID,
        Status.CANCELLED,
        (connection, transaction) -> {
          Map<String, String> sold = connection.hgetall(Keys.SOLD);
          for (Cart.Line line : order.cart().lines()) {
            // A restock may have reset the sold count meanwhile.
            long soldCount = Long.parseLong(sold.getOrDefault(line.product(), "0"));
            transaction.hincrby(Keys.SOLD, line.product(), -Math.min(line.quantity(), soldCount));
          }
        });
  }

  /** Changes the status together with other writes. Returns false if it is not the expected one. */
  private boolean changeStatus(
      long number, Status from, Status to, BiConsumer<RedisConnection, Transaction> writes) {
    String key = Keys.orderStatus(number);
    try (RedisConnection connection = redis.getConnection()) {
      return connection.watch(
          List.of(key, Keys.SOLD),
          MAX_ATTEMPTS,
          transaction -> {
            boolean expected = from.name().equals(connection.get(key));
            if (expected) {
              transaction.set(key, to.name());
              writes.accept(connection, transaction);
            }
            return expected;
          });
    }
  }

  /** Returns the latest orders, newest first. */
  public List<Order> recent() {
    try (RedisConnection connection = redis.getConnection()) {
      List<Order> placed = connection.with(ORDER).lrange(Keys.RECENT_ORDERS, 0, -1);
      List<Order> recent = new ArrayList<>();
      for (Order order : placed) {
        String status = connection.get(Keys.orderStatus(order.number()));
        recent.add(status == null ? order : order.with(Status.valueOf(status)));
      }
      return recent;
    }
  }

  private static String validateName(String customer) {
    String name = customer.strip();
    if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.INVALID,
          "The customer's name must have 1 to " + MAX_NAME_LENGTH + " characters.");
    }
    return name;
  }

  private static void requireStock(Cart cart, Map<String, String> sold) {
    if (cart.lines().isEmpty()) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.CANNOT_SELL, "The cart is empty.");
    }
    for (Cart.Line line : cart.lines()) {
      long left = Catalogue.remaining(line.product(), sold).stock();
      if (line.quantity() > left) {
        throw new RequestRejectedException(
            RequestRejectedException.Kind.CANNOT_SELL,
            "%s: you asked for %s, and we have %s.".formatted(line.name(), line.quantity(), left));
      }
    }
  }
}
