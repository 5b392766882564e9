package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendCountedKeys;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.setOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class SetCommands {
  private SetCommands() {}

  /** Adds the members and returns how many of them are new. */
  static <K, V> Command<Long> sadd(Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs
        .command("SADD")
        .key(key)
        .values(requireNonEmpty(members, "members"))
        .returning(Reply::asLong);
  }

  /** Removes the members and returns how many of them existed. */
  static <K, V> Command<Long> srem(Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs
        .command("SREM")
        .key(key)
        .values(requireNonEmpty(members, "members"))
        .returning(Reply::asLong);
  }

  /** Returns the number of members. */
  static <K, V> Command<Long> scard(Codecs<K, V> codecs, K key) {
    return codecs.command("SCARD").key(key).returning(Reply::asLong);
  }

  /** Returns all members; none if the key does not exist. */
  static <K, V> Command<Set<V>> smembers(Codecs<K, V> codecs, K key) {
    return codecs.command("SMEMBERS").key(key).returning(setOf(codecs::value));
  }

  /** Returns whether the set has the member. */
  static <K, V> Command<Boolean> sismember(Codecs<K, V> codecs, K key, V member) {
    return codecs.command("SISMEMBER").key(key).value(member).returning(Reply::asBoolean);
  }

  /** Returns for each member whether the set has it. */
  static <K, V> Command<List<Boolean>> smismember(
      Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs
        .command("SMISMEMBER")
        .key(key)
        .values(requireNonEmpty(members, "members"))
        .returning(listOf(Reply::asBoolean));
  }

  /** Moves a member from one set to another. Returns false if the source does not have it. */
  static <K, V> Command<Boolean> smove(Codecs<K, V> codecs, K source, K destination, V member) {
    return codecs
        .command("SMOVE")
        .key(source)
        .key(destination)
        .value(member)
        .returning(Reply::asBoolean);
  }

  /** Removes and returns a random member, or null if the set does not exist. */
  static <K, V> Command<@Nullable V> spop(Codecs<K, V> codecs, K key) {
    return codecs.command("SPOP").key(key).returning(codecs::valueOrNull);
  }

  /** Removes and returns up to {@code count} random members. */
  static <K, V> Command<Set<V>> spop(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("SPOP").key(key).arg(count).returning(setOf(codecs::value));
  }

  /** Returns a random member, or null if the set does not exist. */
  static <K, V> Command<@Nullable V> srandmember(Codecs<K, V> codecs, K key) {
    return codecs.command("SRANDMEMBER").key(key).returning(codecs::valueOrNull);
  }

  /**
   * Returns up to {@code count} distinct random members. A negative count gives exactly that many,
   * possibly with duplicates.
   */
  static <K, V> Command<List<V>> srandmember(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("SRANDMEMBER").key(key).arg(count).returning(listOf(codecs::value));
  }

  /** Returns the members of the first set that no other has. */
  static <K, V> Command<Set<V>> sdiff(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs
        .command("SDIFF")
        .keys(requireNonEmpty(keys, "keys"))
        .returning(setOf(codecs::value));
  }

  /** Stores the result of {@code sdiff} and returns its size. */
  static <K, V> Command<Long> sdiffstore(
      Codecs<K, V> codecs, K destination, Collection<? extends K> keys) {
    return codecs
        .command("SDIFFSTORE")
        .key(destination)
        .keys(requireNonEmpty(keys, "keys"))
        .returning(Reply::asLong);
  }

  /** Returns the members that all the sets have. */
  static <K, V> Command<Set<V>> sinter(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs
        .command("SINTER")
        .keys(requireNonEmpty(keys, "keys"))
        .returning(setOf(codecs::value));
  }

  /** Stores the result of {@code sinter} and returns its size. */
  static <K, V> Command<Long> sinterstore(
      Codecs<K, V> codecs, K destination, Collection<? extends K> keys) {
    return codecs
        .command("SINTERSTORE")
        .key(destination)
        .keys(requireNonEmpty(keys, "keys"))
        .returning(Reply::asLong);
  }

  /** Counts the members that all the sets have. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Long> sintercard(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return appendCountedKeys(codecs.command("SINTERCARD"), keys).returning(Reply::asLong);
  }

  /**
   * Counts the members that all the sets have, stopping at the limit unless that is 0. Needs Redis
   * 7.0 or Valkey.
   */
  static <K, V> Command<Long> sintercard(
      Codecs<K, V> codecs, Collection<? extends K> keys, long limit) {
    return appendCountedKeys(codecs.command("SINTERCARD"), keys)
        .arg("LIMIT")
        .arg(limit)
        .returning(Reply::asLong);
  }

  /** Returns the members that any of the sets has. */
  static <K, V> Command<Set<V>> sunion(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs
        .command("SUNION")
        .keys(requireNonEmpty(keys, "keys"))
        .returning(setOf(codecs::value));
  }

  /** Stores the result of {@code sunion} and returns its size. */
  static <K, V> Command<Long> sunionstore(
      Codecs<K, V> codecs, K destination, Collection<? extends K> keys) {
    return codecs
        .command("SUNIONSTORE")
        .key(destination)
        .keys(requireNonEmpty(keys, "keys"))
        .returning(Reply::asLong);
  }
}
