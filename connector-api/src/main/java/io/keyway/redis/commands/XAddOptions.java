package io.keyway.redis.commands;

import java.util.List;

/** How to add a stream entry, as in {@code XAddOptions.DEFAULT.trim(Trim.maxlen(1000))}. */
public final class XAddOptions {
  /** The server chooses the id, creates the stream if necessary, and trims nothing. */
  public static final XAddOptions DEFAULT = new XAddOptions(Clauses.NONE, List.of("*"));

  final Clauses clauses;
  final List<String> identity;

  private XAddOptions(Clauses clauses, List<String> identity) {
    this.clauses = clauses;
    this.identity = identity;
  }

  /** Adds nothing if the stream does not exist: NOMKSTREAM. */
  public XAddOptions noMkStream() {
    return new XAddOptions(clauses.with("NOMKSTREAM"), identity);
  }

  /** Trims the stream too. */
  public XAddOptions trim(Trim trim) {
    return new XAddOptions(clauses.withGroup("trim", trim.toList()), identity);
  }

  /** Gives the entry this id, replacing any {@code idempotent} option. */
  public XAddOptions id(String id) {
    return new XAddOptions(clauses, List.of(id));
  }

  /**
   * Adds nothing if the producer recently added the same fields, and returns that entry's id:
   * IDMPAUTO. It replaces any {@link #id}. Needs Redis 8.6; not in Valkey.
   */
  public XAddOptions idempotent(String producer) {
    return new XAddOptions(clauses, List.of("IDMPAUTO", producer, "*"));
  }

  /** As {@link #idempotent(String)}, detecting duplicates by the producer's message id: IDMP. */
  public XAddOptions idempotent(String producer, String messageId) {
    return new XAddOptions(clauses, List.of("IDMP", producer, messageId, "*"));
  }
}
