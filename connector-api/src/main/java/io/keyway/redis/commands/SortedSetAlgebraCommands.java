package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendCountedKeys;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Collection;
import java.util.List;
import java.util.Map;

@CommandGroup
final class SortedSetAlgebraCommands {
  private SortedSetAlgebraCommands() {}

  /** Returns the members of the first sorted set that no other has. */
  static <K, V> Command<List<V>> zdiff(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZDIFF"), keys).returning(listOf(codecs::value));
  }

  /** As {@code zdiff}, with scores. */
  static <K, V> Command<List<Scored<V>>> zdiffWithScores(
      Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZDIFF"), keys)
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** Stores the result of {@code zdiff} and returns its size. */
  static <K, V> Command<Long> zdiffstore(
      Codecs<K, V> codecs, K destination, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZDIFFSTORE").key(destination), keys)
        .returning(Reply::asLong);
  }

  /** Returns the members that all the sorted sets have, ordered by the sum of their scores. */
  static <K, V> Command<List<V>> zinter(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZINTER"), keys).returning(listOf(codecs::value));
  }

  /** As {@code zinter}, multiplying each key's scores by its weight and aggregating as given. */
  static <K, V> Command<List<V>> zinter(
      Codecs<K, V> codecs, Map<? extends K, Double> weights, Aggregate aggregate) {
    return appendWeights(codecs.command("ZINTER"), weights, aggregate)
        .returning(listOf(codecs::value));
  }

  /** As {@code zinter}, with scores. */
  static <K, V> Command<List<Scored<V>>> zinterWithScores(
      Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZINTER"), keys)
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** As {@code zinter} with weights, with scores. */
  static <K, V> Command<List<Scored<V>>> zinterWithScores(
      Codecs<K, V> codecs, Map<? extends K, Double> weights, Aggregate aggregate) {
    return appendWeights(codecs.command("ZINTER"), weights, aggregate)
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** Stores the result of {@code zinter} and returns its size. */
  static <K, V> Command<Long> zinterstore(
      Codecs<K, V> codecs, K destination, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZINTERSTORE").key(destination), keys)
        .returning(Reply::asLong);
  }

  /** Stores the result of {@code zinter} with weights and returns its size. */
  static <K, V> Command<Long> zinterstore(
      Codecs<K, V> codecs, K destination, Map<? extends K, Double> weights, Aggregate aggregate) {
    return appendWeights(codecs.command("ZINTERSTORE").key(destination), weights, aggregate)
        .returning(Reply::asLong);
  }

  /** Counts the members that all the sorted sets have. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Long> zintercard(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZINTERCARD"), keys).returning(Reply::asLong);
  }

  /**
   * Counts the members that all the sorted sets have, stopping at the limit unless that is 0. Needs
   * Redis 7.0 or Valkey.
   */
  static <K, V> Command<Long> zintercard(
      Codecs<K, V> codecs, Collection<? extends K> keys, long limit) {
    return appendCountedKeys(codecs.command("ZINTERCARD"), keys)
        .arg("LIMIT")
        .arg(limit)
        .returning(Reply::asLong);
  }

  /** Returns the members that any of the sorted sets has, ordered by the sum of their scores. */
  static <K, V> Command<List<V>> zunion(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZUNION"), keys).returning(listOf(codecs::value));
  }

  /** As {@code zunion}, multiplying each key's scores by its weight and aggregating as given. */
  static <K, V> Command<List<V>> zunion(
      Codecs<K, V> codecs, Map<? extends K, Double> weights, Aggregate aggregate) {
    return appendWeights(codecs.command("ZUNION"), weights, aggregate)
        .returning(listOf(codecs::value));
  }

  /** As {@code zunion}, with scores. */
  static <K, V> Command<List<Scored<V>>> zunionWithScores(
      Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZUNION"), keys)
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** As {@code zunion} with weights, with scores. */
  static <K, V> Command<List<Scored<V>>> zunionWithScores(
      Codecs<K, V> codecs, Map<? extends K, Double> weights, Aggregate aggregate) {
    return appendWeights(codecs.command("ZUNION"), weights, aggregate)
        .arg("WITHSCORES")
        .returning(Scored.listReader(codecs));
  }

  /** Stores the result of {@code zunion} and returns its size. */
  static <K, V> Command<Long> zunionstore(
      Codecs<K, V> codecs, K destination, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("ZUNIONSTORE").key(destination), keys)
        .returning(Reply::asLong);
  }

  /** Stores the result of {@code zunion} with weights and returns its size. */
  static <K, V> Command<Long> zunionstore(
      Codecs<K, V> codecs, K destination, Map<? extends K, Double> weights, Aggregate aggregate) {
    return appendWeights(codecs.command("ZUNIONSTORE").key(destination), weights, aggregate)
        .returning(Reply::asLong);
  }

  private static <K, V> Command.Builder<K, V> appendWeights(
      Command.Builder<K, V> command, Map<? extends K, Double> weights, Aggregate aggregate) {
    appendCountedKeys(command, weights.keySet()).arg("WEIGHTS");
    weights.values().forEach(command::arg);
    return command.args(toStrings("AGGREGATE", aggregate));
  }
}
