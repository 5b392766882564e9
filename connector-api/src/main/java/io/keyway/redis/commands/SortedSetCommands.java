package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendCountedKeys;
import static io.keyway.redis.commands.ArgumentFormat.formatTimeoutSeconds;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.keyValueReader;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class SortedSetCommands {
  private SortedSetCommands() {}

  /** Adds the member or changes its score. Returns true if it is new. */
  static <K, V> Command<Boolean> zadd(Codecs<K, V> codecs, K key, double score, V member) {
    return codecs.command("ZADD").key(key).arg(score).value(member).returning(Reply::asBoolean);
  }

  /** Adds the member or changes its score if the condition holds. Returns true if it is new. */
  static <K, V> Command<Boolean> zadd(
      Codecs<K, V> codecs, K key, When condition, double score, V member) {
    return codecs
        .command("ZADD")
        .key(key)
        .args(ArgumentFormat.formatCondition(condition))
        .arg(score)
        .value(member)
        .returning(Reply::asBoolean);
  }

  /** Adds the members or changes their scores, and returns how many are new. */
  static <K, V> Command<Long> zadd(Codecs<K, V> codecs, K key, Map<? extends V, Double> scores) {
    return buildZadd(codecs.command("ZADD").key(key), scores);
  }

  /** Adds or changes those members for which the condition holds, and returns how many are new. */
  static <K, V> Command<Long> zadd(
      Codecs<K, V> codecs, K key, When condition, Map<? extends V, Double> scores) {
    return buildZadd(
        codecs.command("ZADD").key(key).args(ArgumentFormat.formatCondition(condition)), scores);
  }

  /** As {@code zadd}, but returns how many members were added or changed. */
  static <K, V> Command<Long> zaddCh(Codecs<K, V> codecs, K key, Map<? extends V, Double> scores) {
    return buildZadd(codecs.command("ZADD").key(key).arg("CH"), scores);
  }

  /** As {@code zadd} with a condition, but returns how many members were added or changed. */
  static <K, V> Command<Long> zaddCh(
      Codecs<K, V> codecs, K key, When condition, Map<? extends V, Double> scores) {
    return buildZadd(
        codecs.command("ZADD").key(key).args(ArgumentFormat.formatCondition(condition)).arg("CH"),
        scores);
  }

  /** Adds to the member's score if the condition holds. Returns the new score, or else null. */
  static <K, V> Command<@Nullable Double> zaddIncr(
      Codecs<K, V> codecs, K key, When condition, double increment, V member) {
    return codecs
        .command("ZADD")
        .key(key)
        .args(ArgumentFormat.formatCondition(condition))
        .arg("INCR")
        .arg(increment)
        .value(member)
        .returning(orNull(Reply::asDouble));
  }

  /** Adds to the member's score, which starts at 0, and returns the result. */
  static <K, V> Command<Double> zincrby(Codecs<K, V> codecs, K key, double increment, V member) {
    return codecs
        .command("ZINCRBY")
        .key(key)
        .arg(increment)
        .value(member)
        .returning(Reply::asDouble);
  }

  /** Removes the members and returns how many of them existed. */
  static <K, V> Command<Long> zrem(Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs
        .command("ZREM")
        .key(key)
        .values(requireNonEmpty(members, "members"))
        .returning(Reply::asLong);
  }

  /** Returns the number of members. */
  static <K, V> Command<Long> zcard(Codecs<K, V> codecs, K key) {
    return codecs.command("ZCARD").key(key).returning(Reply::asLong);
  }

  /** Returns the member's score, or null if it does not exist. */
  static <K, V> Command<@Nullable Double> zscore(Codecs<K, V> codecs, K key, V member) {
    return codecs.command("ZSCORE").key(key).value(member).returning(orNull(Reply::asDouble));
  }

  /** Returns the members' scores in order, with null for each that does not exist. */
  static <K, V> Command<List<@Nullable Double>> zmscore(
      Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs
        .command("ZMSCORE")
        .key(key)
        .values(requireNonEmpty(members, "members"))
        .returning(listOf(orNull(Reply::asDouble)));
  }

  /** Returns the member's position, from 0 for the lowest score, or null if it does not exist. */
  static <K, V> Command<@Nullable Long> zrank(Codecs<K, V> codecs, K key, V member) {
    return codecs.command("ZRANK").key(key).value(member).returning(orNull(Reply::asLong));
  }

  /** As {@code zrank}, with the score; null for a missing member. Needs Redis 7.2 or Valkey. */
  static <K, V> Command<@Nullable Ranked> zrankWithScore(Codecs<K, V> codecs, K key, V member) {
    return codecs
        .command("ZRANK")
        .key(key)
        .value(member)
        .arg("WITHSCORE")
        .returning(orNull(Ranked::read));
  }

  /** Returns the member's position, from 0 for the highest score, or null if it does not exist. */
  static <K, V> Command<@Nullable Long> zrevrank(Codecs<K, V> codecs, K key, V member) {
    return codecs.command("ZREVRANK").key(key).value(member).returning(orNull(Reply::asLong));
  }

  /** As {@code zrevrank}, with the score; null for a missing member. Needs Redis 7.2 or Valkey. */
  static <K, V> Command<@Nullable Ranked> zrevrankWithScore(Codecs<K, V> codecs, K key, V member) {
    return codecs
        .command("ZREVRANK")
        .key(key)
        .value(member)
        .arg("WITHSCORE")
        .returning(orNull(Ranked::read));
  }

  /** Returns a random member, or null if the key does not exist. */
  static <K, V> Command<@Nullable V> zrandmember(Codecs<K, V> codecs, K key) {
    return codecs.command("ZRANDMEMBER").key(key).returning(codecs::valueOrNull);
  }

  /**
   * Returns up to {@code count} distinct random members. A negative count gives exactly that many,
   * possibly with duplicates.
   */
  static <K, V> Command<List<V>> zrandmember(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("ZRANDMEMBER").key(key).arg(count).returning(listOf(codecs::value));
  }

  /** As {@code zrandmember} with a count, with scores. */
  static <K, V> Command<List<Scored<V>>> zrandmemberWithScores(
      Codecs<K, V> codecs, K key, long count) {
    return codecs
        .command("ZRANDMEMBER")
        .key(key)
        .arg(count)
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** Removes and returns the member with the lowest score, or null if the key does not exist. */
  static <K, V> Command<@Nullable Scored<V>> zpopmin(Codecs<K, V> codecs, K key) {
    return buildSinglePop(codecs, codecs.command("ZPOPMIN").key(key));
  }

  /** Removes and returns up to {@code count} members, lowest score first. */
  static <K, V> Command<List<Scored<V>>> zpopmin(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("ZPOPMIN").key(key).arg(count).returning(Scored.listReader(codecs));
  }

  /** Removes and returns the member with the highest score, or null if the key does not exist. */
  static <K, V> Command<@Nullable Scored<V>> zpopmax(Codecs<K, V> codecs, K key) {
    return buildSinglePop(codecs, codecs.command("ZPOPMAX").key(key));
  }

  /** Removes and returns up to {@code count} members, highest score first. */
  static <K, V> Command<List<Scored<V>>> zpopmax(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("ZPOPMAX").key(key).arg(count).returning(Scored.listReader(codecs));
  }

  /**
   * Pops the lowest member of the first sorted set that has one, waiting up to the timeout, or
   * indefinitely if that is zero. Returns null on timeout. This takes a lease (an exclusive
   * socket).
   */
  static <K, V> Command<@Nullable KeyValue<K, Scored<V>>> bzpopmin(
      Codecs<K, V> codecs, Duration timeout, Collection<? extends K> keys) {
    return buildBlockingPop(codecs, "BZPOPMIN", timeout, keys);
  }

  /** As {@code bzpopmin}, for the highest member. Returns null on timeout. */
  static <K, V> Command<@Nullable KeyValue<K, Scored<V>>> bzpopmax(
      Codecs<K, V> codecs, Duration timeout, Collection<? extends K> keys) {
    return buildBlockingPop(codecs, "BZPOPMAX", timeout, keys);
  }

  /**
   * Pops up to {@code count} of the lowest members from the first sorted set that has any, or
   * returns null if none has. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<@Nullable KeyValue<K, List<Scored<V>>>> zmpopMin(
      Codecs<K, V> codecs, long count, Collection<? extends K> keys) {
    return buildMultiPop(
        codecs, appendCountedKeys(codecs.command("ZMPOP"), keys).arg("MIN"), count);
  }

  /** As {@code zmpopMin}, for the highest members; null if none. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<@Nullable KeyValue<K, List<Scored<V>>>> zmpopMax(
      Codecs<K, V> codecs, long count, Collection<? extends K> keys) {
    return buildMultiPop(
        codecs, appendCountedKeys(codecs.command("ZMPOP"), keys).arg("MAX"), count);
  }

  /**
   * As {@code zmpopMin}, waiting up to the timeout, or indefinitely if that is zero. Returns null
   * on timeout. This takes a lease (an exclusive socket). Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<@Nullable KeyValue<K, List<Scored<V>>>> bzmpopMin(
      Codecs<K, V> codecs, Duration timeout, long count, Collection<? extends K> keys) {
    return buildMultiPop(
        codecs,
        appendCountedKeys(codecs.command("BZMPOP").arg(formatTimeoutSeconds(timeout)), keys)
            .arg("MIN"),
        count);
  }

  /** As {@code bzmpopMin}, for the highest members; null on timeout. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<@Nullable KeyValue<K, List<Scored<V>>>> bzmpopMax(
      Codecs<K, V> codecs, Duration timeout, long count, Collection<? extends K> keys) {
    return buildMultiPop(
        codecs,
        appendCountedKeys(codecs.command("BZMPOP").arg(formatTimeoutSeconds(timeout)), keys)
            .arg("MAX"),
        count);
  }

  private static <K, V> Command<Long> buildZadd(
      Command.Builder<K, V> command, Map<? extends V, Double> scores) {
    requireNonEmpty(scores.entrySet(), "scores")
        .forEach(each -> command.arg(each.getValue()).value(each.getKey()));
    return command.returning(Reply::asLong);
  }

  private static <K, V> Command<@Nullable Scored<V>> buildSinglePop(
      Codecs<K, V> codecs, Command.Builder<K, V> command) {
    return command.returning(
        Scored.listReader(codecs).andThen(popped -> popped.isEmpty() ? null : popped.get(0)));
  }

  private static <K, V> Command<@Nullable KeyValue<K, Scored<V>>> buildBlockingPop(
      Codecs<K, V> codecs, String name, Duration timeout, Collection<? extends K> keys) {
    return codecs
        .command(name)
        .keys(requireNonEmpty(keys, "keys"))
        .arg(formatTimeoutSeconds(timeout))
        .returning(
            orNull(reply ->
                new KeyValue<>(
                    codecs.key(getElement(reply, 0)),
                    new Scored<>(
                        codecs.value(getElement(reply, 1)), getElement(reply, 2).asDouble()))));
  }

  private static <K, V> Command<@Nullable KeyValue<K, List<Scored<V>>>> buildMultiPop(
      Codecs<K, V> codecs, Command.Builder<K, V> command, long count) {
    return command
        .arg("COUNT")
        .arg(count)
        .returning(keyValueReader(codecs, Scored.listReader(codecs)));
  }
}
