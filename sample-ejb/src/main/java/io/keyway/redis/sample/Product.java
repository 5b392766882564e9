package io.keyway.redis.sample;

/** Something for sale, and how many are left. */
public record Product(String id, String name, long priceCents, long stock) {
  Product withUnitsSold(long units) {
    return new Product(id, name, priceCents, stock - units);
  }
}
