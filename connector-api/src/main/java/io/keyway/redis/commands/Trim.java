package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import java.util.List;
import java.util.stream.Stream;

/** Which old entries of a stream to drop, as in {@code Trim.maxlen(1000).approximately()}. */
public final class Trim {
  private final String strategy;
  private final String threshold;
  private final String precision;
  private final Clauses clauses;

  private Trim(String strategy, String precision, String threshold, Clauses clauses) {
    this.strategy = strategy;
    this.precision = precision;
    this.threshold = threshold;
    this.clauses = clauses;
  }

  /** Keeps the given number of newest entries: MAXLEN. */
  public static Trim maxlen(long length) {
    return new Trim("MAXLEN", "=", Long.toString(length), Clauses.NONE);
  }

  /** Keeps the entries from this id on: MINID. */
  public static Trim minid(String id) {
    return new Trim("MINID", "=", id, Clauses.NONE);
  }

  /** Lets the server keep a few more, which is much cheaper: {@code ~}. */
  public Trim approximately() {
    return new Trim(strategy, "~", threshold, clauses);
  }

  /**
   * As {@link #approximately()}, evicting at most the given number of entries per call, or any
   * number for 0: LIMIT.
   */
  public Trim approximately(long limit) {
    return new Trim(strategy, "~", threshold, clauses.with("LIMIT", limit));
  }

  /** Sets the policy for entries that groups refer to. Needs Redis 8.2; not in Valkey. */
  public Trim references(ReferencePolicy references) {
    return new Trim(
        strategy, precision, threshold, clauses.withGroup("references", toStrings(references)));
  }

  List<String> toList() {
    return Stream.concat(Stream.of(strategy, precision, threshold), clauses.toList().stream())
        .toList();
  }
}
