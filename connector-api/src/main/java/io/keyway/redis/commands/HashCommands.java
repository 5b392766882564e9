package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendFieldValues;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.mapOf;
import static io.keyway.redis.commands.Replies.setOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

@CommandGroup
@SuppressWarnings("InlineMeSuggester") // Applications call the generated methods, not these.
final class HashCommands {
  private HashCommands() {}

  /** Returns the field's value, or null if the field does not exist. */
  static <K, V> Command<@Nullable V> hget(Codecs<K, V> codecs, K key, K field) {
    return codecs.command("HGET").key(key).key(field).returning(codecs::valueOrNull);
  }

  /** Returns the fields' values in order, with null for each field that does not exist. */
  static <K, V> Command<List<@Nullable V>> hmget(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return codecs
        .command("HMGET")
        .key(key)
        .keys(requireNonEmpty(fields, "fields"))
        .returning(listOf(codecs::valueOrNull));
  }

  /** Returns all fields and values; none if the key does not exist. */
  static <K, V> Command<Map<K, V>> hgetall(Codecs<K, V> codecs, K key) {
    return codecs.command("HGETALL").key(key).returning(mapOf(codecs::key, codecs::value));
  }

  /** Returns all fields. */
  static <K, V> Command<Set<K>> hkeys(Codecs<K, V> codecs, K key) {
    return codecs.command("HKEYS").key(key).returning(setOf(codecs::key));
  }

  /** Returns all values. */
  static <K, V> Command<List<V>> hvals(Codecs<K, V> codecs, K key) {
    return codecs.command("HVALS").key(key).returning(listOf(codecs::value));
  }

  /** Returns the number of fields. */
  static <K, V> Command<Long> hlen(Codecs<K, V> codecs, K key) {
    return codecs.command("HLEN").key(key).returning(Reply::asLong);
  }

  /** Returns whether the field exists. */
  static <K, V> Command<Boolean> hexists(Codecs<K, V> codecs, K key, K field) {
    return codecs.command("HEXISTS").key(key).key(field).returning(Reply::asBoolean);
  }

  /** Returns the length of the field's value in bytes; 0 if the field does not exist. */
  static <K, V> Command<Long> hstrlen(Codecs<K, V> codecs, K key, K field) {
    return codecs.command("HSTRLEN").key(key).key(field).returning(Reply::asLong);
  }

  /** Returns a random field, or null if the key does not exist. */
  static <K, V> Command<@Nullable K> hrandfield(Codecs<K, V> codecs, K key) {
    return codecs.command("HRANDFIELD").key(key).returning(codecs::keyOrNull);
  }

  /**
   * Returns up to {@code count} distinct random fields. A negative count gives exactly that many,
   * possibly with duplicates.
   */
  static <K, V> Command<List<K>> hrandfield(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("HRANDFIELD").key(key).arg(count).returning(listOf(codecs::key));
  }

  /** As {@code hrandfield} with a count, with each field's value. */
  static <K, V> Command<List<KeyValue<K, V>>> hrandfieldWithValues(
      Codecs<K, V> codecs, K key, long count) {
    return codecs
        .command("HRANDFIELD")
        .key(key)
        .arg(count)
        .arg("WITHVALUES")
        .returning(KeyValue.listReader(codecs::key, codecs::value));
  }

  /** Sets the field's value. Returns true if the field is new. */
  static <K, V> Command<Boolean> hset(Codecs<K, V> codecs, K key, K field, V value) {
    return codecs.command("HSET").key(key).key(field).value(value).returning(Reply::asBoolean);
  }

  /** Sets the fields' values and returns how many of the fields are new. */
  static <K, V> Command<Long> hset(
      Codecs<K, V> codecs, K key, Map<? extends K, ? extends V> values) {
    return appendFieldValues(codecs.command("HSET").key(key), values).returning(Reply::asLong);
  }

  /** Sets the field's value unless the field exists. Returns true if it was set. */
  static <K, V> Command<Boolean> hsetnx(Codecs<K, V> codecs, K key, K field, V value) {
    return codecs.command("HSETNX").key(key).key(field).value(value).returning(Reply::asBoolean);
  }

  /** Adds to the integer in the field, which starts at 0, and returns the result. */
  static <K, V> Command<Long> hincrby(Codecs<K, V> codecs, K key, K field, long increment) {
    return codecs.command("HINCRBY").key(key).key(field).arg(increment).returning(Reply::asLong);
  }

  /** Adds to the number in the field, which starts at 0, and returns the result. */
  static <K, V> Command<Double> hincrbyfloat(
      Codecs<K, V> codecs, K key, K field, double increment) {
    return codecs
        .command("HINCRBYFLOAT")
        .key(key)
        .key(field)
        .arg(increment)
        .returning(Reply::asDouble);
  }

  /** Deletes the fields and returns how many of them existed. */
  static <K, V> Command<Long> hdel(Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return codecs
        .command("HDEL")
        .key(key)
        .keys(requireNonEmpty(fields, "fields"))
        .returning(Reply::asLong);
  }

  /**
   * Deletes the fields and returns their values in order, with null for each that did not exist.
   * Needs Redis 8.0 or Valkey 9.1.
   */
  static <K, V> Command<List<@Nullable V>> hgetdel(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return appendFields(codecs.command("HGETDEL").key(key), fields)
        .returning(listOf(codecs::valueOrNull));
  }

  /**
   * Sets the fields' values.
   *
   * @deprecated Use {@code hset(key, values)}.
   */
  @Deprecated
  static <K, V> Command<Void> hmset(
      Codecs<K, V> codecs, K key, Map<? extends K, ? extends V> values) {
    return appendFieldValues(codecs.command("HMSET").key(key), values).returningNothing();
  }

  /** Adds the FIELDS clause of the newer hash commands. */
  static <K, V> Command.Builder<K, V> appendFields(
      Command.Builder<K, V> command, Collection<? extends K> fields) {
    return command.arg("FIELDS").arg(fields.size()).keys(requireNonEmpty(fields, "fields"));
  }
}
