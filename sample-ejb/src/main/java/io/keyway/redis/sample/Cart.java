package io.keyway.redis.sample;

import java.util.List;
import java.util.Map;

/** What a customer means to buy. */
public record Cart(List<Line> lines, long totalCents) {
  /** A quantity of one product. */
  public record Line(String product, String name, long quantity, long totalCents) {}

  /** Prices a cart's hash of quantities, in the catalogue's order. */
  static Cart of(Map<String, String> quantities) {
    List<Line> lines =
        Catalogue.OPENING_STOCK.stream()
            .filter(product -> quantities.containsKey(product.id()))
            .map(product -> createLine(product, Long.parseLong(quantities.get(product.id()))))
            .toList();
    return new Cart(lines, lines.stream().mapToLong(Line::totalCents).sum());
  }

  private static Line createLine(Product product, long quantity) {
    return new Line(product.id(), product.name(), quantity, quantity * product.priceCents());
  }
}
