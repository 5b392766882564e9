package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendFieldValues;
import static io.keyway.redis.commands.ArgumentFormat.toEpochMillis;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.ttlReader;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class HashExpiryCommands {
  private HashExpiryCommands() {}

  /**
   * Changes the fields' expiry and returns their values in order, with null for each that does not
   * exist. Needs Redis 8.0 or Valkey 9.0.
   */
  static <K, V> Command<List<@Nullable V>> hgetex(
      Codecs<K, V> codecs, K key, Expiry expiry, Collection<? extends K> fields) {
    return HashCommands.appendFields(codecs.command("HGETEX").key(key).args(expiry.onTouch), fields)
        .returning(listOf(codecs::valueOrNull));
  }

  /** Sets the fields' values and expiry. Needs Redis 8.0 or Valkey 9.0. */
  static <K, V> Command<Void> hsetex(
      Codecs<K, V> codecs, K key, Map<? extends K, ? extends V> values, Expiry expiry) {
    return buildHsetex(codecs.command("HSETEX").key(key), values, expiry).returningNothing();
  }

  /**
   * Sets the fields' values and expiry if the condition holds indefinitelyy field: FNX or FXX.
   * Returns true if they were set. Needs Redis 8.0 or Valkey 9.0.
   */
  static <K, V> Command<Boolean> hsetex(
      Codecs<K, V> codecs,
      K key,
      Map<? extends K, ? extends V> values,
      When.Presence fieldCondition,
      Expiry expiry) {
    return buildHsetex(
            codecs.command("HSETEX").key(key).arg("F" + fieldCondition.name()), values, expiry)
        .returning(Reply::asBoolean);
  }

  /**
   * Sets the fields' values and expiry if a condition holds for the key, and another, unless null,
   * indefinitelyy field. Returns true if they were set. Needs Valkey 9.1; not in Redis.
   */
  static <K, V> Command<Boolean> hsetex(
      Codecs<K, V> codecs,
      K key,
      When.Presence keyCondition,
      Map<? extends K, ? extends V> values,
      When.@Nullable Presence fieldCondition,
      Expiry expiry) {
    var command = codecs.command("HSETEX").key(key).arg(keyCondition.name());
    if (fieldCondition != null) {
      command.arg("F" + fieldCondition.name());
    }
    return buildHsetex(command, values, expiry).returning(Reply::asBoolean);
  }

  /**
   * Makes the fields expire after the given time, to the millisecond; zero deletes them. Returns
   * the status of each. Needs Redis 7.4 or Valkey 9.0.
   */
  static <K, V> Command<List<EntryStatus>> hexpire(
      Codecs<K, V> codecs, K key, Duration timeToLive, Collection<? extends K> fields) {
    return buildExpiryChange(codecs.command("HPEXPIRE").key(key).arg(toMillis(timeToLive)), fields);
  }

  /**
   * As {@code hexpire}, for fields whose expiry meets the condition. Needs Redis 7.4 or Valkey 9.0.
   */
  static <K, V> Command<List<EntryStatus>> hexpire(
      Codecs<K, V> codecs,
      K key,
      Duration timeToLive,
      When.Single condition,
      Collection<? extends K> fields) {
    return buildExpiryChange(
        codecs
            .command("HPEXPIRE")
            .key(key)
            .arg(toMillis(timeToLive))
            .args(ArgumentFormat.formatCondition(condition)),
        fields);
  }

  /** The same as {@code hexpire}. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<EntryStatus>> hpexpire(
      Codecs<K, V> codecs, K key, Duration timeToLive, Collection<? extends K> fields) {
    return hexpire(codecs, key, timeToLive, fields);
  }

  /** The same as {@code hexpire}. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<EntryStatus>> hpexpire(
      Codecs<K, V> codecs,
      K key,
      Duration timeToLive,
      When.Single condition,
      Collection<? extends K> fields) {
    return hexpire(codecs, key, timeToLive, condition, fields);
  }

  /**
   * Makes the fields expire at the given time, to the millisecond; a past time deletes them.
   * Returns the status of each. Needs Redis 7.4 or Valkey 9.0.
   */
  static <K, V> Command<List<EntryStatus>> hexpireat(
      Codecs<K, V> codecs, K key, Instant time, Collection<? extends K> fields) {
    return buildExpiryChange(
        codecs.command("HPEXPIREAT").key(key).arg(toEpochMillis(time)), fields);
  }

  /**
   * As {@code hexpireat}, for fields whose expiry meets the condition. Needs Redis 7.4 or Valkey
   * 9.0.
   */
  static <K, V> Command<List<EntryStatus>> hexpireat(
      Codecs<K, V> codecs,
      K key,
      Instant time,
      When.Single condition,
      Collection<? extends K> fields) {
    return buildExpiryChange(
        codecs
            .command("HPEXPIREAT")
            .key(key)
            .arg(toEpochMillis(time))
            .args(ArgumentFormat.formatCondition(condition)),
        fields);
  }

  /** The same as {@code hexpireat}. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<EntryStatus>> hpexpireat(
      Codecs<K, V> codecs, K key, Instant time, Collection<? extends K> fields) {
    return hexpireat(codecs, key, time, fields);
  }

  /** The same as {@code hexpireat}. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<EntryStatus>> hpexpireat(
      Codecs<K, V> codecs,
      K key,
      Instant time,
      When.Single condition,
      Collection<? extends K> fields) {
    return hexpireat(codecs, key, time, condition, fields);
  }

  /** Removes the fields' expiry and returns the status of each. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<EntryStatus>> hpersist(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return buildExpiryChange(codecs.command("HPERSIST").key(key), fields);
  }

  /** Returns each field's remaining time, to the millisecond. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<Ttl<Duration>>> httl(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return HashCommands.appendFields(codecs.command("HPTTL").key(key), fields)
        .returning(listOf(ttlReader(Replies::readDuration)));
  }

  /** The same as {@code httl}. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<Ttl<Duration>>> hpttl(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return httl(codecs, key, fields);
  }

  /** Returns when each field expires, to the millisecond. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<Ttl<Instant>>> hexpiretime(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return HashCommands.appendFields(codecs.command("HPEXPIRETIME").key(key), fields)
        .returning(listOf(ttlReader(Replies::readInstant)));
  }

  /** The same as {@code hexpiretime}. Needs Redis 7.4 or Valkey 9.0. */
  static <K, V> Command<List<Ttl<Instant>>> hpexpiretime(
      Codecs<K, V> codecs, K key, Collection<? extends K> fields) {
    return hexpiretime(codecs, key, fields);
  }

  private static <K, V> Command.Builder<K, V> buildHsetex(
      Command.Builder<K, V> command, Map<? extends K, ? extends V> values, Expiry expiry) {
    return appendFieldValues(
        command.args(expiry.onReplace).arg("FIELDS").arg(values.size()), values);
  }

  private static <K, V> Command<List<EntryStatus>> buildExpiryChange(
      Command.Builder<K, V> command, Collection<? extends K> fields) {
    return HashCommands.appendFields(command, fields)
        .returning(listOf(HashExpiryCommands::readStatus));
  }

  private static EntryStatus readStatus(Reply reply) {
    return switch ((int) reply.asLong()) {
      case -2 -> EntryStatus.MISSING;
      case 1 -> EntryStatus.CHANGED;
      case 2 -> EntryStatus.DELETED;
      default -> EntryStatus.UNCHANGED;
    };
  }
}
