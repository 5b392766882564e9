package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requirePositive;

/** The order and number of geo search results, as in {@code GeoOrder.NEAREST_FIRST.count(5)}. */
public final class GeoOrder {
  /** In no particular order. With {@link #count} the server takes the nearest. */
  public static final GeoOrder UNSORTED = new GeoOrder(Clauses.NONE);

  /** ASC. */
  public static final GeoOrder NEAREST_FIRST = new GeoOrder(Clauses.NONE.with("ASC"));

  /** DESC. */
  public static final GeoOrder FARTHEST_FIRST = new GeoOrder(Clauses.NONE.with("DESC"));

  final Clauses clauses;

  private GeoOrder(Clauses clauses) {
    this.clauses = clauses;
  }

  /** Limits the result to the given number of members, in this order: COUNT. */
  public GeoOrder count(long count) {
    return new GeoOrder(clauses.with("COUNT", requirePositive(count, "count")));
  }

  /** Stops searching at the given number of matches, and only then sorts them: COUNT with ANY. */
  public GeoOrder any(long count) {
    return new GeoOrder(clauses.with("COUNT", requirePositive(count, "count"), "ANY"));
  }
}
