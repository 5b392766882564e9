package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendFieldValues;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.requirePositive;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.ArgumentFormat.toSecondsRoundedUp;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.mapOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class StreamCommands {
  private StreamCommands() {}

  /** Appends an entry and returns the id that the server gave it. */
  static <K, V> Command<String> xadd(
      Codecs<K, V> codecs, K key, Map<? extends K, ? extends V> values) {
    return appendFieldValues(codecs.command("XADD").key(key).arg("*"), values)
        .returning(Replies::readText);
  }

  /**
   * Appends an entry and returns its id, or null if the stream is missing and may not be created.
   */
  static <K, V> Command<@Nullable String> xadd(
      Codecs<K, V> codecs, K key, Map<? extends K, ? extends V> values, XAddOptions options) {
    return appendFieldValues(
            codecs.command("XADD").key(key).args(options.clauses.toList()).args(options.identity),
            values)
        .returning(Reply::asString);
  }

  /** Returns the number of entries. */
  static <K, V> Command<Long> xlen(Codecs<K, V> codecs, K key) {
    return codecs.command("XLEN").key(key).returning(Reply::asLong);
  }

  /**
   * Returns the entries from id start to end, both included. {@code -} and {@code +} are the ends
   * of the stream, and {@code (} before an id excludes it.
   */
  static <K, V> Command<List<StreamEntry<K, V>>> xrange(
      Codecs<K, V> codecs, K key, String start, String end) {
    return codecs
        .command("XRANGE")
        .key(key)
        .arg(start)
        .arg(end)
        .returning(StreamEntry.listReader(codecs));
  }

  /** As {@code xrange}, returning at most {@code count} entries. */
  static <K, V> Command<List<StreamEntry<K, V>>> xrange(
      Codecs<K, V> codecs, K key, String start, String end, long count) {
    return codecs
        .command("XRANGE")
        .key(key)
        .args(toStrings(start, end, "COUNT", count))
        .returning(StreamEntry.listReader(codecs));
  }

  /** As {@code xrange}, newest first and with the higher id given first. */
  static <K, V> Command<List<StreamEntry<K, V>>> xrevrange(
      Codecs<K, V> codecs, K key, String end, String start) {
    return codecs
        .command("XREVRANGE")
        .key(key)
        .arg(end)
        .arg(start)
        .returning(StreamEntry.listReader(codecs));
  }

  /** As {@code xrevrange}, returning at most {@code count} entries. */
  static <K, V> Command<List<StreamEntry<K, V>>> xrevrange(
      Codecs<K, V> codecs, K key, String end, String start, long count) {
    return codecs
        .command("XREVRANGE")
        .key(key)
        .args(toStrings(end, start, "COUNT", count))
        .returning(StreamEntry.listReader(codecs));
  }

  /** Returns each stream's entries after the id given for it. Streams with none are omitted. */
  static <K, V> Command<Map<K, List<StreamEntry<K, V>>>> xread(
      Codecs<K, V> codecs, Map<? extends K, String> streams) {
    return buildRead(codecs.command("XREAD"), codecs, streams, StreamEntry.listReader(codecs));
  }

  /** As {@code xread}, returning at most {@code count} entries of each stream. */
  static <K, V> Command<Map<K, List<StreamEntry<K, V>>>> xread(
      Codecs<K, V> codecs, Map<? extends K, String> streams, long count) {
    return buildRead(
        codecs.command("XREAD").args(toStrings("COUNT", requirePositive(count, "count"))),
        codecs,
        streams,
        StreamEntry.listReader(codecs));
  }

  /**
   * As {@code xread} with a count, waiting for an entry up to the timeout, or indefinitely if that
   * is zero. The id {@code $} asks for new entries only. The map is empty on timeout. This takes a
   * lease (an exclusive socket).
   */
  static <K, V> Command<Map<K, List<StreamEntry<K, V>>>> xread(
      Codecs<K, V> codecs, Map<? extends K, String> streams, long count, Duration timeout) {
    return buildRead(
        codecs
            .command("XREAD")
            .args(toStrings("COUNT", requirePositive(count, "count"), "BLOCK", toMillis(timeout))),
        codecs,
        streams,
        StreamEntry.listReader(codecs));
  }

  /** Deletes the entries and returns how many of them existed. */
  static <K, V> Command<Long> xdel(Codecs<K, V> codecs, K key, Collection<String> ids) {
    return codecs
        .command("XDEL")
        .key(key)
        .args(requireNonEmpty(ids, "ids"))
        .returning(Reply::asLong);
  }

  /**
   * Deletes the entries and returns the status of each; {@code UNCHANGED} if a group still needs
   * it. Needs Redis 8.2; not in Valkey.
   */
  static <K, V> Command<List<EntryStatus>> xdelex(
      Codecs<K, V> codecs, K key, ReferencePolicy references, Collection<String> ids) {
    return buildDelete(codecs.command("XDELEX").key(key), references, ids, EntryStatus.UNCHANGED);
  }

  /** Drops old entries and returns how many. */
  static <K, V> Command<Long> xtrim(Codecs<K, V> codecs, K key, Trim trim) {
    return codecs.command("XTRIM").key(key).args(trim.toList()).returning(Reply::asLong);
  }

  /** Sets the stream's last generated id. */
  static <K, V> Command<Void> xsetid(Codecs<K, V> codecs, K key, String lastId) {
    return codecs.command("XSETID").key(key).arg(lastId).returningNothing();
  }

  /**
   * As {@code xsetid}, also setting how many entries were ever added and the highest deleted id.
   * Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<Void> xsetid(
      Codecs<K, V> codecs, K key, String lastId, long entriesAdded, String maxDeletedId) {
    return codecs
        .command("XSETID")
        .key(key)
        .args(toStrings(lastId, "ENTRIESADDED", entriesAdded, "MAXDELETEDID", maxDeletedId))
        .returningNothing();
  }

  /**
   * Sets how long the stream retains idempotency ids, rounded up to seconds. Needs Redis 8.6; not
   * in Valkey.
   */
  static <K, V> Command<Void> xcfgsetIdmpDuration(Codecs<K, V> codecs, K key, Duration duration) {
    return codecs
        .command("XCFGSET")
        .key(key)
        .arg("IDMP-DURATION")
        .arg(toSecondsRoundedUp(duration))
        .returningNothing();
  }

  /**
   * Sets how many idempotency ids the stream keeps per producer. Needs Redis 8.6; not in Valkey.
   */
  static <K, V> Command<Void> xcfgsetIdmpMaxSize(Codecs<K, V> codecs, K key, long size) {
    return codecs.command("XCFGSET").key(key).arg("IDMP-MAXSIZE").arg(size).returningNothing();
  }

  /** Describes a stream, which must exist. */
  static <K, V> Command<StreamInfo<K, V>> xinfoStream(Codecs<K, V> codecs, K key) {
    return codecs
        .command("XINFO")
        .arg("STREAM")
        .key(key)
        .returning(reply -> StreamInfo.read(codecs, reply));
  }

  /**
   * Describes a stream, which must exist, with up to {@code count} of its entries and of each
   * pending list, or all for 0.
   */
  static <K, V> Command<StreamDetails<K, V>> xinfoStreamFull(
      Codecs<K, V> codecs, K key, long count) {
    return codecs
        .command("XINFO")
        .arg("STREAM")
        .key(key)
        .args(toStrings("FULL", "COUNT", count))
        .returning(reply -> StreamDetails.read(codecs, reply));
  }

  /** Appends the STREAMS clause and builds XREAD or XREADGROUP. */
  static <K, V, T> Command<Map<K, List<T>>> buildRead(
      Command.Builder<K, V> command,
      Codecs<K, V> codecs,
      Map<? extends K, String> streams,
      Function<Reply, List<T>> entries) {
    return command
        .arg("STREAMS")
        .keys(requireNonEmpty(streams.keySet(), "streams"))
        .args(streams.values())
        .returning(mapOf(codecs::key, entries));
  }

  /** Builds XDELEX or XACKDEL, which differ in the status of an entry that they keep. */
  static Command<List<EntryStatus>> buildDelete(
      Command.Builder<?, ?> command,
      ReferencePolicy references,
      Collection<String> ids,
      EntryStatus kept) {
    return command
        .args(toStrings(references, "IDS", ids.size()))
        .args(requireNonEmpty(ids, "ids"))
        .returning(
            listOf(reply ->
                switch ((int) reply.asLong()) {
                  case -1 -> EntryStatus.MISSING;
                  case 1 -> EntryStatus.DELETED;
                  default -> kept;
                }));
  }
}
