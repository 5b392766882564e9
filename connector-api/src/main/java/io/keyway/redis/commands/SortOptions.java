package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toStrings;

/** How to sort, as in {@code SortOptions.DEFAULT.alpha().limit(0, 10)}. */
public final class SortOptions {
  /** All elements, as numbers, lowest first. */
  public static final SortOptions DEFAULT = new SortOptions(Clauses.NONE);

  final Clauses clauses;

  private SortOptions(Clauses clauses) {
    this.clauses = clauses;
  }

  /** Sorts by the keys that the pattern names, with each element in place of {@code *}: BY. */
  public SortOptions by(String pattern) {
    return new SortOptions(clauses.with("BY", pattern));
  }

  /** Skips {@code offset} elements and returns at most {@code count}: LIMIT. */
  public SortOptions limit(long offset, long count) {
    return new SortOptions(clauses.with("LIMIT", offset, count));
  }

  /** Sorts in this order. */
  public SortOptions order(SortOrder order) {
    return new SortOptions(clauses.withGroup("order", toStrings(order)));
  }

  /** Compares as text instead of as numbers: ALPHA. */
  public SortOptions alpha() {
    return new SortOptions(clauses.with("ALPHA"));
  }
}
