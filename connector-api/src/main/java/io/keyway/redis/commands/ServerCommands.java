package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class ServerCommands {
  private ServerCommands() {}

  /** Sends a message to a channel and returns how many subscribers of this server got it. */
  static <K, V> Command<Long> publish(Codecs<K, V> codecs, String channel, V message) {
    return codecs.command("PUBLISH").arg(channel).value(message).returning(Reply::asLong);
  }

  /**
   * Publishes to a shard channel and returns the number of receivers. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<Long> spublish(Codecs<K, V> codecs, String channel, V message) {
    return codecs.command("SPUBLISH").arg(channel).value(message).returning(Reply::asLong);
  }

  /**
   * WAIT: waits until the given number of replicas have this connection's writes, up to the
   * timeout, or indefinitely if that is zero. Returns how many have them, which may be fewer. Write
   * and wait on a connection from {@code lease()}.
   */
  static <K, V> Command<Long> waitForReplicas(Codecs<K, V> codecs, int replicas, Duration timeout) {
    return codecs.command("WAIT").arg(replicas).arg(toMillis(timeout)).returning(Reply::asLong);
  }

  /**
   * As {@code waitForReplicas}, until the writes are synced to the append-only files of the given
   * number of replicas, and of the server itself if {@code local} is true. Needs Redis 7.2 or
   * Valkey.
   */
  static <K, V> Command<WaitAofResult> waitaof(
      Codecs<K, V> codecs, boolean local, int replicas, Duration timeout) {
    return codecs
        .command("WAITAOF")
        .arg(local ? 1 : 0)
        .arg(replicas)
        .arg(toMillis(timeout))
        .returning(reply ->
            new WaitAofResult(getElement(reply, 0).asBoolean(), getElement(reply, 1).asLong()));
  }

  /** Returns {@code PONG}. */
  static <K, V> Command<String> ping(Codecs<K, V> codecs) {
    return codecs.command("PING").returning(Replies::readText);
  }

  /** Returns the message, as the server echoes it. */
  static <K, V> Command<String> ping(Codecs<K, V> codecs, String message) {
    return codecs.command("PING").arg(message).returning(Replies::readText);
  }

  /** Returns the time on the server's clock, to the microsecond. */
  static <K, V> Command<Instant> time(Codecs<K, V> codecs) {
    return codecs
        .command("TIME")
        .returning(reply ->
            Instant.ofEpochSecond(
                getElement(reply, 0).asLong(), getElement(reply, 1).asLong() * 1000));
  }

  /**
   * Returns the fields of the given sections of INFO, or of the default ones if none is given. More
   * than one needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<Map<String, String>> info(
      Codecs<K, V> codecs, Collection<String> sections) {
    return codecs.command("INFO").args(sections).returning(ServerCommands::parseInfoFields);
  }

  /** Returns the number of keys in the database. */
  static <K, V> Command<Long> dbsize(Codecs<K, V> codecs) {
    return codecs.command("DBSIZE").returning(Reply::asLong);
  }

  /** Returns the ten latest entries of the slow log, newest first. */
  static <K, V> Command<List<SlowlogEntry>> slowlogGet(Codecs<K, V> codecs) {
    return codecs.command("SLOWLOG").arg("GET").returning(listOf(SlowlogEntry::read));
  }

  /** Returns up to {@code count} entries of the slow log, newest first, or all for -1. */
  static <K, V> Command<List<SlowlogEntry>> slowlogGet(Codecs<K, V> codecs, long count) {
    return codecs.command("SLOWLOG").arg("GET").arg(count).returning(listOf(SlowlogEntry::read));
  }

  /** Returns the number of entries in the slow log. */
  static <K, V> Command<Long> slowlogLen(Codecs<K, V> codecs) {
    return codecs.command("SLOWLOG").arg("LEN").returning(Reply::asLong);
  }

  /** Empties the slow log. */
  static <K, V> Command<Void> slowlogReset(Codecs<K, V> codecs) {
    return codecs.command("SLOWLOG").arg("RESET").returningNothing();
  }

  /** Estimates how many bytes the key and its value take, or returns null if it does not exist. */
  static <K, V> Command<@Nullable Long> memoryUsage(Codecs<K, V> codecs, K key) {
    return codecs.command("MEMORY").arg("USAGE").key(key).returning(orNull(Reply::asLong));
  }

  /**
   * As {@code memoryUsage}, looking at the given number of the value's elements, or all for 0; null
   * if the key does not exist.
   */
  static <K, V> Command<@Nullable Long> memoryUsage(Codecs<K, V> codecs, K key, long samples) {
    return codecs
        .command("MEMORY")
        .arg("USAGE")
        .key(key)
        .arg("SAMPLES")
        .arg(samples)
        .returning(orNull(Reply::asLong));
  }

  /** The values of a repeated name, such as {@code module}, are joined with newlines. */
  private static Map<String, String> parseInfoFields(Reply reply) {
    Map<String, String> fields = new LinkedHashMap<>();
    readText(reply)
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(
            pair -> fields.merge(pair[0], pair[1], (earlier, later) -> earlier + '\n' + later));
    return fields;
  }
}
