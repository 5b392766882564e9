package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toEpochMillis;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.Replies.ttlReader;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.time.Instant;

@CommandGroup
final class ExpiryCommands {
  private ExpiryCommands() {}

  /**
   * Makes the key expire after the given time, to the millisecond; zero deletes it. Returns false
   * if the key does not exist.
   */
  static <K, V> Command<Boolean> expire(Codecs<K, V> codecs, K key, Duration timeToLive) {
    return codecs.command("PEXPIRE").key(key).arg(toMillis(timeToLive)).returning(Reply::asBoolean);
  }

  /**
   * Makes the key expire after the given time if the condition holds. Returns true if it did. Needs
   * Redis 7.0 or Valkey.
   */
  static <K, V> Command<Boolean> expire(
      Codecs<K, V> codecs, K key, Duration timeToLive, When condition) {
    return codecs
        .command("PEXPIRE")
        .key(key)
        .arg(toMillis(timeToLive))
        .args(ArgumentFormat.formatCondition(condition))
        .returning(Reply::asBoolean);
  }

  /** The same as {@code expire}. */
  static <K, V> Command<Boolean> pexpire(Codecs<K, V> codecs, K key, Duration timeToLive) {
    return expire(codecs, key, timeToLive);
  }

  /** The same as {@code expire}. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Boolean> pexpire(
      Codecs<K, V> codecs, K key, Duration timeToLive, When condition) {
    return expire(codecs, key, timeToLive, condition);
  }

  /**
   * Makes the key expire at the given time, to the millisecond; a past time deletes it. Returns
   * false if the key does not exist.
   */
  static <K, V> Command<Boolean> expireat(Codecs<K, V> codecs, K key, Instant time) {
    return codecs
        .command("PEXPIREAT")
        .key(key)
        .arg(toEpochMillis(time))
        .returning(Reply::asBoolean);
  }

  /**
   * Makes the key expire at the given time if the condition holds. Returns true if it did. Needs
   * Redis 7.0 or Valkey.
   */
  static <K, V> Command<Boolean> expireat(
      Codecs<K, V> codecs, K key, Instant time, When condition) {
    return codecs
        .command("PEXPIREAT")
        .key(key)
        .arg(toEpochMillis(time))
        .args(ArgumentFormat.formatCondition(condition))
        .returning(Reply::asBoolean);
  }

  /** The same as {@code expireat}. */
  static <K, V> Command<Boolean> pexpireat(Codecs<K, V> codecs, K key, Instant time) {
    return expireat(codecs, key, time);
  }

  /** The same as {@code expireat}. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Boolean> pexpireat(
      Codecs<K, V> codecs, K key, Instant time, When condition) {
    return expireat(codecs, key, time, condition);
  }

  /** Removes the key's expiry. Returns false if it had none or does not exist. */
  static <K, V> Command<Boolean> persist(Codecs<K, V> codecs, K key) {
    return codecs.command("PERSIST").key(key).returning(Reply::asBoolean);
  }

  /** Returns the time that the key has left, to the millisecond. */
  static <K, V> Command<Ttl<Duration>> ttl(Codecs<K, V> codecs, K key) {
    return codecs.command("PTTL").key(key).returning(ttlReader(Replies::readDuration));
  }

  /** The same as {@code ttl}. */
  static <K, V> Command<Ttl<Duration>> pttl(Codecs<K, V> codecs, K key) {
    return ttl(codecs, key);
  }

  /** Returns when the key expires, to the millisecond. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Ttl<Instant>> expiretime(Codecs<K, V> codecs, K key) {
    return codecs.command("PEXPIRETIME").key(key).returning(ttlReader(Replies::readInstant));
  }

  /** The same as {@code expiretime}. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Ttl<Instant>> pexpiretime(Codecs<K, V> codecs, K key) {
    return expiretime(codecs, key);
  }
}
