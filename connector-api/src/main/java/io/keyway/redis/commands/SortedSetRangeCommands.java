package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.List;

@CommandGroup
@SuppressWarnings("InlineMeSuggester") // Applications call the generated methods, not these.
final class SortedSetRangeCommands {
  private SortedSetRangeCommands() {}

  /**
   * Returns the members from position start to stop, both included, lowest score first. Negative
   * positions count from the end.
   */
  static <K, V> Command<List<V>> zrange(Codecs<K, V> codecs, K key, long start, long stop) {
    return zrange(codecs, key, start, stop, SortOrder.ASC);
  }

  /** Returns the members from position start to stop, inclusive and counted in the given order. */
  static <K, V> Command<List<V>> zrange(
      Codecs<K, V> codecs, K key, long start, long stop, SortOrder order) {
    return codecs
        .command("ZRANGE")
        .key(key)
        .args(ranks(start, stop, order))
        .returning(listOf(codecs::value));
  }

  /** Returns the members whose scores are in the range, lowest first: BYSCORE. */
  static <K, V> Command<List<V>> zrange(Codecs<K, V> codecs, K key, ScoreRange range) {
    return zrange(codecs, key, range, SortOrder.ASC, 0, -1);
  }

  /**
   * Returns the members whose scores are in the range, skipping {@code offset} and returning at
   * most {@code count}, or all if that is negative.
   */
  static <K, V> Command<List<V>> zrange(
      Codecs<K, V> codecs, K key, ScoreRange range, SortOrder order, long offset, long count) {
    return range
        .bounds()
        .addTo(codecs.command("ZRANGE").key(key), order)
        .args(limit(offset, count))
        .returning(listOf(codecs::value));
  }

  /** Returns the members in the range, lowest first: BYLEX. */
  static <K, V> Command<List<V>> zrange(Codecs<K, V> codecs, K key, LexRange<V> range) {
    return zrange(codecs, key, range, SortOrder.ASC, 0, -1);
  }

  /**
   * Returns the members in the range, skipping {@code offset} and returning at most {@code count},
   * or all if that is negative.
   */
  static <K, V> Command<List<V>> zrange(
      Codecs<K, V> codecs, K key, LexRange<V> range, SortOrder order, long offset, long count) {
    return range
        .bounds(codecs)
        .addTo(codecs.command("ZRANGE").key(key), order)
        .args(limit(offset, count))
        .returning(listOf(codecs::value));
  }

  /** As ZRANGE by position, with scores. */
  static <K, V> Command<List<Scored<V>>> zrangeWithScores(
      Codecs<K, V> codecs, K key, long start, long stop) {
    return zrangeWithScores(codecs, key, start, stop, SortOrder.ASC);
  }

  /** As ZRANGE by position in an order, with scores. */
  static <K, V> Command<List<Scored<V>>> zrangeWithScores(
      Codecs<K, V> codecs, K key, long start, long stop, SortOrder order) {
    return codecs
        .command("ZRANGE")
        .key(key)
        .args(ranks(start, stop, order))
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** As ZRANGE by score, with scores. */
  static <K, V> Command<List<Scored<V>>> zrangeWithScores(
      Codecs<K, V> codecs, K key, ScoreRange range) {
    return zrangeWithScores(codecs, key, range, SortOrder.ASC, 0, -1);
  }

  /** As ZRANGE by score with a limit, with scores. */
  static <K, V> Command<List<Scored<V>>> zrangeWithScores(
      Codecs<K, V> codecs, K key, ScoreRange range, SortOrder order, long offset, long count) {
    return range
        .bounds()
        .addTo(codecs.command("ZRANGE").key(key), order)
        .args(limit(offset, count))
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** Stores the result of ZRANGE by position and returns its size. */
  static <K, V> Command<Long> zrangestore(
      Codecs<K, V> codecs, K destination, K source, long start, long stop) {
    return zrangestore(codecs, destination, source, start, stop, SortOrder.ASC);
  }

  /** Stores the result of ZRANGE by position in an order and returns its size. */
  static <K, V> Command<Long> zrangestore(
      Codecs<K, V> codecs, K destination, K source, long start, long stop, SortOrder order) {
    return codecs
        .command("ZRANGESTORE")
        .key(destination)
        .key(source)
        .args(ranks(start, stop, order))
        .returning(Reply::asLong);
  }

  /** Stores the result of ZRANGE by score and returns its size. */
  static <K, V> Command<Long> zrangestore(
      Codecs<K, V> codecs, K destination, K source, ScoreRange range) {
    return zrangestore(codecs, destination, source, range, SortOrder.ASC, 0, -1);
  }

  /** Stores the result of ZRANGE by score with a limit and returns its size. */
  static <K, V> Command<Long> zrangestore(
      Codecs<K, V> codecs,
      K destination,
      K source,
      ScoreRange range,
      SortOrder order,
      long offset,
      long count) {
    return range
        .bounds()
        .addTo(codecs.command("ZRANGESTORE").key(destination).key(source), order)
        .args(limit(offset, count))
        .returning(Reply::asLong);
  }

  /** Stores the result of ZRANGE by member and returns its size. */
  static <K, V> Command<Long> zrangestore(
      Codecs<K, V> codecs, K destination, K source, LexRange<V> range) {
    return zrangestore(codecs, destination, source, range, SortOrder.ASC, 0, -1);
  }

  /** Stores the result of ZRANGE by member with a limit and returns its size. */
  static <K, V> Command<Long> zrangestore(
      Codecs<K, V> codecs,
      K destination,
      K source,
      LexRange<V> range,
      SortOrder order,
      long offset,
      long count) {
    return range
        .bounds(codecs)
        .addTo(codecs.command("ZRANGESTORE").key(destination).key(source), order)
        .args(limit(offset, count))
        .returning(Reply::asLong);
  }

  /** Counts the members whose scores are in the range. */
  static <K, V> Command<Long> zcount(Codecs<K, V> codecs, K key, ScoreRange range) {
    return range.bounds().addTo(codecs.command("ZCOUNT").key(key)).returning(Reply::asLong);
  }

  /** Counts the members in the range. */
  static <K, V> Command<Long> zlexcount(Codecs<K, V> codecs, K key, LexRange<V> range) {
    return range
        .bounds(codecs)
        .addTo(codecs.command("ZLEXCOUNT").key(key))
        .returning(Reply::asLong);
  }

  /** Removes the members from position start to stop, both included, and returns how many. */
  static <K, V> Command<Long> zremrangebyrank(Codecs<K, V> codecs, K key, long start, long stop) {
    return codecs.command("ZREMRANGEBYRANK").key(key).arg(start).arg(stop).returning(Reply::asLong);
  }

  /** Removes the members whose scores are in the range, and returns how many. */
  static <K, V> Command<Long> zremrangebyscore(Codecs<K, V> codecs, K key, ScoreRange range) {
    return range
        .bounds()
        .addTo(codecs.command("ZREMRANGEBYSCORE").key(key))
        .returning(Reply::asLong);
  }

  /** Removes the members in the range, and returns how many. */
  static <K, V> Command<Long> zremrangebylex(Codecs<K, V> codecs, K key, LexRange<V> range) {
    return range
        .bounds(codecs)
        .addTo(codecs.command("ZREMRANGEBYLEX").key(key))
        .returning(Reply::asLong);
  }

  /**
   * Returns the members from position start to stop, highest score first.
   *
   * @deprecated Use {@code zrange(key, start, stop, SortOrder.DESC)}.
   */
  @Deprecated
  static <K, V> Command<List<V>> zrevrange(Codecs<K, V> codecs, K key, long start, long stop) {
    return zrange(codecs, key, start, stop, SortOrder.DESC);
  }

  /**
   * As {@code zrevrange}, with scores.
   *
   * @deprecated Use {@code zrangeWithScores(key, start, stop, SortOrder.DESC)}.
   */
  @Deprecated
  static <K, V> Command<List<Scored<V>>> zrevrangeWithScores(
      Codecs<K, V> codecs, K key, long start, long stop) {
    return zrangeWithScores(codecs, key, start, stop, SortOrder.DESC);
  }

  /**
   * Returns the members with scores from min to max, both included.
   *
   * @deprecated Use {@code zrange(key, ScoreRange.between(min, max))}.
   */
  @Deprecated
  static <K, V> Command<List<V>> zrangebyscore(Codecs<K, V> codecs, K key, double min, double max) {
    return zrange(codecs, key, ScoreRange.between(min, max));
  }

  /**
   * As {@code zrangebyscore}, skipping {@code offset} members and returning at most {@code count}.
   *
   * @deprecated Use ZRANGE with a {@link ScoreRange}.
   */
  @Deprecated
  static <K, V> Command<List<V>> zrangebyscore(
      Codecs<K, V> codecs, K key, double min, double max, long offset, long count) {
    return zrange(codecs, key, ScoreRange.between(min, max), SortOrder.ASC, offset, count);
  }

  /**
   * As {@code zrangebyscore}, with scores.
   *
   * @deprecated Use {@code zrangeWithScores(key, ScoreRange.between(min, max))}.
   */
  @Deprecated
  static <K, V> Command<List<Scored<V>>> zrangebyscoreWithScores(
      Codecs<K, V> codecs, K key, double min, double max) {
    return zrangeWithScores(codecs, key, ScoreRange.between(min, max));
  }

  private static List<String> ranks(long start, long stop, SortOrder order) {
    return switch (order) {
      case ASC -> toStrings(start, stop);
      case DESC -> toStrings(start, stop, "REV");
    };
  }

  private static List<String> limit(long offset, long count) {
    return toStrings("LIMIT", offset, count);
  }
}
