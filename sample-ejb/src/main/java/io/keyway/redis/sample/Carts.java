package io.keyway.redis.sample;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Customers' carts. A cart reserves nothing, and expires when it is left alone. */
@Stateless
public class Carts {
  private static final Duration LIFETIME = Duration.ofDays(1);
  private static final int MAX_QUANTITY = 99;

  @Inject RedisConnectionFactory redis;

  /** Returns the cart, which is empty if it was never used. */
  public Cart find(CartId id) {
    try (RedisConnection connection = redis.getConnection()) {
      return Cart.of(connection.hgetall(Keys.cart(id)));
    }
  }

  /** Sets how many of a product the cart holds, and returns the cart. Zero takes it out. */
  public Cart setQuantity(CartId id, String productId, int quantity) {
    Product product = Catalogue.product(productId);
    if (quantity < 0 || quantity > MAX_QUANTITY) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.INVALID,
          "The quantity must be from 0 to " + MAX_QUANTITY + ".");
    }
    String key = Keys.cart(id);
    try (RedisConnection connection = redis.getConnection()) {
      // One block: one round trip, and no cart can be left without its expiry.
      Transaction change = connection.multi();
      if (quantity == 0) {
        change.hdel(key, List.of(product.id()));
      } else {
        change.hset(key, product.id(), Integer.toString(quantity));
      }
      change.expire(key, LIFETIME);
      Pending<Map<String, String>> quantities = change.hgetall(key);
      change.exec();
      return Cart.of(quantities.get());
    }
  }
}
