package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendFieldValues;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@CommandGroup
@SuppressWarnings("InlineMeSuggester") // Applications call the generated methods, not these.
final class StringCommands {
  private StringCommands() {}

  /** Returns the key's value, or null if the key does not exist. */
  static <K, V> Command<@Nullable V> get(Codecs<K, V> codecs, K key) {
    return codecs.command("GET").key(key).returning(codecs::valueOrNull);
  }

  /** Deletes the key and returns its value, or null if it did not exist. */
  static <K, V> Command<@Nullable V> getdel(Codecs<K, V> codecs, K key) {
    return codecs.command("GETDEL").key(key).returning(codecs::valueOrNull);
  }

  /** Changes the key's expiry and returns its value, or null if it does not exist. */
  static <K, V> Command<@Nullable V> getex(Codecs<K, V> codecs, K key, Expiry expiry) {
    return codecs.command("GETEX").key(key).args(expiry.onTouch).returning(codecs::valueOrNull);
  }

  /**
   * Returns the value's bytes from start to end, both included, through the value codec. Negative
   * offsets count from the end.
   */
  static <K, V> Command<V> getrange(Codecs<K, V> codecs, K key, long start, long end) {
    return codecs.command("GETRANGE").key(key).arg(start).arg(end).returning(codecs::value);
  }

  /** Returns the keys' values in order, with null for each key that does not hold a string. */
  static <K, V> Command<List<@Nullable V>> mget(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs
        .command("MGET")
        .keys(requireNonEmpty(keys, "keys"))
        .returning(listOf(codecs::valueOrNull));
  }

  /** Sets the key's value and removes any expiry. */
  static <K, V> Command<Void> set(Codecs<K, V> codecs, K key, V value) {
    return codecs.command("SET").key(key).value(value).returningNothing();
  }

  /** Sets the key's value, to expire after a positive time. */
  static <K, V> Command<Void> set(Codecs<K, V> codecs, K key, V value, Duration timeToLive) {
    return set(codecs, key, value, Expiry.in(timeToLive));
  }

  /** Sets the key's value and expiry. */
  static <K, V> Command<Void> set(Codecs<K, V> codecs, K key, V value, Expiry expiry) {
    return buildSet(codecs, key, value, expiry).returningNothing();
  }

  /** Sets the key's value, with no expiry, if the condition holds. Returns true if it was set. */
  static <K, V> Command<Boolean> set(Codecs<K, V> codecs, K key, V value, When.Presence condition) {
    return set(codecs, key, value, condition, Expiry.NONE);
  }

  /** Sets the key's value and expiry if the condition holds. Returns true if it was set. */
  static <K, V> Command<Boolean> set(
      Codecs<K, V> codecs, K key, V value, When.Presence condition, Expiry expiry) {
    return buildSet(codecs, key, value, expiry)
        .arg(condition.name())
        .returning(reply -> !reply.isNull());
  }

  /**
   * Sets the key's value and expiry if its old value meets the condition. Returns true if it was
   * set. Needs Redis 8.4 or Valkey 8.1.
   */
  static <K, V> Command<Boolean> set(
      Codecs<K, V> codecs, K key, V value, IfValue<V> condition, Expiry expiry) {
    return condition
        .addTo(buildSet(codecs, key, value, expiry))
        .returning(reply -> !reply.isNull());
  }

  /** Sets the key's value and removes any expiry. Returns the old value, or null if none. */
  static <K, V> Command<@Nullable V> setGet(Codecs<K, V> codecs, K key, V value) {
    return setGet(codecs, key, value, Expiry.NONE);
  }

  /** Sets the key's value and expiry. Returns the old value, or null if there was none. */
  static <K, V> Command<@Nullable V> setGet(Codecs<K, V> codecs, K key, V value, Expiry expiry) {
    return buildSet(codecs, key, value, expiry).arg("GET").returning(codecs::valueOrNull);
  }

  /**
   * Sets the key's value and expiry if the condition holds. Either way it returns the old value, or
   * null if there was none. NX needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<@Nullable V> setGet(
      Codecs<K, V> codecs, K key, V value, When.Presence condition, Expiry expiry) {
    return buildSet(codecs, key, value, expiry)
        .arg(condition.name())
        .arg("GET")
        .returning(codecs::valueOrNull);
  }

  /**
   * Sets the key's value and expiry if its old value meets the condition. Either way it returns the
   * old value, or null if there was none. Needs Redis 8.4 or Valkey 8.1.
   */
  static <K, V> Command<@Nullable V> setGet(
      Codecs<K, V> codecs, K key, V value, IfValue<V> condition, Expiry expiry) {
    return condition
        .addTo(buildSet(codecs, key, value, expiry))
        .arg("GET")
        .returning(codecs::valueOrNull);
  }

  /** Overwrites the value from a byte offset on, zero-padding it, and returns its new length. */
  static <K, V> Command<Long> setrange(Codecs<K, V> codecs, K key, long offset, V value) {
    return codecs.command("SETRANGE").key(key).arg(offset).value(value).returning(Reply::asLong);
  }

  /** Sets all the keys at once and removes their expiry. */
  static <K, V> Command<Void> mset(Codecs<K, V> codecs, Map<? extends K, ? extends V> values) {
    return appendFieldValues(codecs.command("MSET"), values).returningNothing();
  }

  /** Sets all the keys, or none if one of them exists. Returns true if they were set. */
  static <K, V> Command<Boolean> msetnx(Codecs<K, V> codecs, Map<? extends K, ? extends V> values) {
    return appendFieldValues(codecs.command("MSETNX"), values).returning(Reply::asBoolean);
  }

  /** Sets all the keys at once, with one expiry. Needs Redis 8.4 or Valkey 9.1. */
  static <K, V> Command<Void> msetex(
      Codecs<K, V> codecs, Map<? extends K, ? extends V> values, Expiry expiry) {
    return appendFieldValues(codecs.command("MSETEX").arg(values.size()), values)
        .args(expiry.onReplace)
        .returningNothing();
  }

  /**
   * Sets all the keys, with one expiry, if the condition holds for each. Returns true if they were
   * set. Needs Redis 8.4 or Valkey 9.1.
   */
  static <K, V> Command<Boolean> msetex(
      Codecs<K, V> codecs,
      Map<? extends K, ? extends V> values,
      When.Presence condition,
      Expiry expiry) {
    return appendFieldValues(codecs.command("MSETEX").arg(values.size()), values)
        .arg(condition.name())
        .args(expiry.onReplace)
        .returning(Reply::asBoolean);
  }

  /** Appends to the value, which starts empty, and returns its new length in bytes. */
  static <K, V> Command<Long> append(Codecs<K, V> codecs, K key, V value) {
    return codecs.command("APPEND").key(key).value(value).returning(Reply::asLong);
  }

  /** Returns the value's length in bytes; 0 if the key does not exist. */
  static <K, V> Command<Long> strlen(Codecs<K, V> codecs, K key) {
    return codecs.command("STRLEN").key(key).returning(Reply::asLong);
  }

  /** Increments the integer at the key, which starts at 0, and returns the result. */
  static <K, V> Command<Long> incr(Codecs<K, V> codecs, K key) {
    return codecs.command("INCR").key(key).returning(Reply::asLong);
  }

  /** Adds to the integer at the key, which starts at 0, and returns the result. */
  static <K, V> Command<Long> incrby(Codecs<K, V> codecs, K key, long increment) {
    return codecs.command("INCRBY").key(key).arg(increment).returning(Reply::asLong);
  }

  /** Adds to the number at the key, which starts at 0, and returns the result. */
  static <K, V> Command<Double> incrbyfloat(Codecs<K, V> codecs, K key, double increment) {
    return codecs.command("INCRBYFLOAT").key(key).arg(increment).returning(Reply::asDouble);
  }

  /**
   * Adds to the number at the key, within bounds, and can set its expiry. Needs Redis 8.8; not in
   * Valkey.
   */
  static <K, V, N extends Number> Command<Increment.Result<N>> increx(
      Codecs<K, V> codecs, K key, Increment<N> increment) {
    return codecs
        .command("INCREX")
        .key(key)
        .args(increment.clauses.toList())
        .returning(increment::read);
  }

  /** Decrements the integer at the key, which starts at 0, and returns the result. */
  static <K, V> Command<Long> decr(Codecs<K, V> codecs, K key) {
    return codecs.command("DECR").key(key).returning(Reply::asLong);
  }

  /** Subtracts from the integer at the key, which starts at 0, and returns the result. */
  static <K, V> Command<Long> decrby(Codecs<K, V> codecs, K key, long decrement) {
    return codecs.command("DECRBY").key(key).arg(decrement).returning(Reply::asLong);
  }

  /** Deletes a key of any type. Returns true if it existed. Needs Redis 8.4; not in Valkey. */
  static <K, V> Command<Boolean> delex(Codecs<K, V> codecs, K key) {
    return codecs.command("DELEX").key(key).returning(Reply::asBoolean);
  }

  /**
   * Deletes the key if its value meets the condition. Returns true if it was deleted. Needs Redis
   * 8.4; Valkey has {@code delifeq}.
   */
  static <K, V> Command<Boolean> delex(Codecs<K, V> codecs, K key, IfValue<V> condition) {
    return condition.addTo(codecs.command("DELEX").key(key)).returning(Reply::asBoolean);
  }

  /**
   * Deletes the key if it has this value. Returns true if it was deleted. Needs Valkey 9.0; Redis
   * has {@code delex}.
   */
  static <K, V> Command<Boolean> delifeq(Codecs<K, V> codecs, K key, V value) {
    return codecs.command("DELIFEQ").key(key).value(value).returning(Reply::asBoolean);
  }

  /**
   * Returns a hash of the value for {@link IfValue}, or null if the key does not exist. Needs Redis
   * 8.4; not in Valkey.
   */
  static <K, V> Command<@Nullable String> digest(Codecs<K, V> codecs, K key) {
    return codecs.command("DIGEST").key(key).returning(Reply::asString);
  }

  /** Returns the longest common subsequence of two values' bytes. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<V> lcs(Codecs<K, V> codecs, K first, K second) {
    return codecs.command("LCS").key(first).key(second).returning(codecs::value);
  }

  /** Returns the length of the longest common subsequence. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Long> lcsLen(Codecs<K, V> codecs, K first, K second) {
    return codecs.command("LCS").key(first).key(second).arg("LEN").returning(Reply::asLong);
  }

  /**
   * Returns the positions of the longest common subsequence, omitting runs shorter than {@code
   * minMatchLength}. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<LcsMatches> lcsIdx(
      Codecs<K, V> codecs, K first, K second, long minMatchLength) {
    return codecs
        .command("LCS")
        .key(first)
        .key(second)
        .args(toStrings("IDX", "MINMATCHLEN", minMatchLength, "WITHMATCHLEN"))
        .returning(LcsMatches::read);
  }

  /**
   * Sets the key's value, to expire after a positive time.
   *
   * @deprecated Use {@code set(key, value, timeToLive)}.
   */
  @Deprecated
  static <K, V> Command<Void> setex(Codecs<K, V> codecs, K key, Duration timeToLive, V value) {
    return set(codecs, key, value, timeToLive);
  }

  /**
   * Sets the key's value unless the key exists. Returns true if it was set.
   *
   * @deprecated Use {@code set(key, value, When.NX)}.
   */
  @Deprecated
  static <K, V> Command<Boolean> setnx(Codecs<K, V> codecs, K key, V value) {
    return codecs.command("SETNX").key(key).value(value).returning(Reply::asBoolean);
  }

  /**
   * Sets the key's value and returns the old one, or null if there was none.
   *
   * @deprecated Use {@code setGet}.
   */
  @Deprecated
  static <K, V> Command<@Nullable V> getset(Codecs<K, V> codecs, K key, V value) {
    return codecs.command("GETSET").key(key).value(value).returning(codecs::valueOrNull);
  }

  private static <K, V> Command.Builder<K, V> buildSet(
      Codecs<K, V> codecs, K key, V value, Expiry expiry) {
    return codecs.command("SET").key(key).value(value).args(expiry.onReplace);
  }
}
