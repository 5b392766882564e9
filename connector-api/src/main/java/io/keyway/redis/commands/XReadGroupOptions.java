package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requirePositive;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;

import java.time.Duration;

/** How to read as a consumer, as in {@code XReadGroupOptions.DEFAULT.count(10).block(timeout)}. */
public final class XReadGroupOptions {
  /** No count limit and no blocking. */
  public static final XReadGroupOptions DEFAULT = new XReadGroupOptions(Clauses.NONE);

  final Clauses clauses;

  private XReadGroupOptions(Clauses clauses) {
    this.clauses = clauses;
  }

  /** Reads at most {@code count} entries from each stream: COUNT. */
  public XReadGroupOptions count(long count) {
    return new XReadGroupOptions(clauses.with("COUNT", requirePositive(count, "count")));
  }

  /**
   * Waits up to the timeout for an entry, or indefinitely if that is zero: BLOCK. This takes a
   * lease (an exclusive socket).
   */
  public XReadGroupOptions block(Duration timeout) {
    return new XReadGroupOptions(clauses.with("BLOCK", toMillis(timeout)));
  }

  /** Counts new entries as acknowledged once they are delivered: NOACK. */
  public XReadGroupOptions noAck() {
    return new XReadGroupOptions(clauses.with("NOACK"));
  }
}
