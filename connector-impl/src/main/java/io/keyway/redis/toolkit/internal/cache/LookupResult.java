package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Reply;
import java.util.List;

/** The state of a cache entry at one read. */
sealed interface LookupResult {
  /** The entry is cached. A null reply stands for a loader's null. */
  record Hit(Reply value) implements LookupResult {}

  /** A plain read found no fresh value. */
  record Miss() implements LookupResult {}

  /** The entry has no usable value, and the holder of {@code token} may fill it. */
  sealed interface Fillable extends LookupResult {
    String token();

    /** Returns the time since the entry's last recorded eviction, or -1 if it has none. */
    long evictionAgeMicros();
  }

  /**
   * The caller must load the entry.
   *
   * @param expiryMillis the claim's end by Redis's clock
   * @param isFirst false if an earlier load may still fill the entry
   */
  record Claimed(String token, long evictionAgeMicros, String expiryMillis, boolean isFirst)
      implements Fillable {}

  /** Another caller is loading the entry. */
  record Loading(String token, long evictionAgeMicros) implements Fillable {}

  /** The caller's transaction has loaded the entry, and it has not been evicted since. */
  record LoadedInTransaction() implements LookupResult {}

  /** The entry was evicted less than {@code holdOff} ago, and must not be filled. */
  record Tombstone() implements LookupResult {}

  /** The read failed or was not sent. */
  record Unavailable() implements LookupResult {}

  /** Parses the fields {@code value} and {@code absent}. */
  static LookupResult parseFields(Reply reply) {
    List<Reply> fields = reply.asList();
    Reply value = fields.getFirst();
    return value.isNull() && fields.get(1).isNull() ? new Miss() : new Hit(value);
  }

  /** Parses the reply of cache-find.lua. */
  static LookupResult parse(Reply reply) {
    List<Reply> elements = reply.asList();
    return switch (getText(elements, 0)) {
      case "CACHED" -> new Hit(elements.get(1));
      case "CLAIMED" ->
          new Claimed(
              getText(elements, 1),
              elements.get(2).asLong(),
              getText(elements, 3),
              elements.get(4).asLong() == 1);
      case "LOADING" -> new Loading(getText(elements, 1), elements.get(2).asLong());
      case "OWN" -> new LoadedInTransaction();
      case "TOMBSTONE" -> new Tombstone();
      case String state -> throw new IllegalStateException("unknown cache entry state " + state);
    };
  }

  private static String getText(List<Reply> elements, int index) {
    return requireNonNull(elements.get(index).asString());
  }
}
