package io.keyway.redis.sample;

import io.keyway.redis.Redis;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;

/** The products and their stock. */
@Stateless
public class Catalogue {
  static final List<Product> OPENING_STOCK =
      List.of(
          new Product("padlock", "Brass padlock", 1450, 25),
          new Product("key-ring", "Leather key ring", 600, 40),
          new Product("key-cabinet", "Oak key cabinet", 4900, 8),
          new Product("skeleton-key", "Antique skeleton key", 12000, 3));

  @Inject Redis redis;

  /** Returns every product with what is left of it. */
  public List<Product> products() {
    Map<String, String> sold = redis.hgetall(Keys.SOLD);
    return OPENING_STOCK.stream().map(product -> remaining(product.id(), sold)).toList();
  }

  /** Resets every product to its opening stock. */
  public void restock() {
    redis.del(List.of(Keys.SOLD));
  }

  /** Returns the product with the stock that these sales leave. */
  static Product remaining(String id, Map<String, String> sold) {
    return product(id).withUnitsSold(Long.parseLong(sold.getOrDefault(id, "0")));
  }

  /** Returns the product with its opening stock, or refuses an unknown id. */
  static Product product(String id) {
    return OPENING_STOCK.stream()
        .filter(product -> product.id().equals(id))
        .findFirst()
        .orElseThrow(RequestRejectedException::unknownProduct);
  }
}
