package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.formatFlag;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class ConsumerGroupCommands {
  private ConsumerGroupCommands() {}

  /**
   * Creates a consumer group of a stream that exists. It gets the entries after the id: {@code 0}
   * for all, {@code $} for new ones only.
   */
  static <K, V> Command<Void> xgroupCreate(Codecs<K, V> codecs, K key, String group, String id) {
    return xgroupCreate(codecs, key, group, id, false);
  }

  /** As {@code xgroupCreate}, also creating a missing stream if {@code mkStream} is true. */
  static <K, V> Command<Void> xgroupCreate(
      Codecs<K, V> codecs, K key, String group, String id, boolean mkStream) {
    return buildXgroup(codecs, "CREATE", key, group)
        .arg(id)
        .args(formatFlag(mkStream, "MKSTREAM"))
        .returningNothing();
  }

  /**
   * As {@code xgroupCreate}, also setting the number of entries read, from which the server
   * computes the lag. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<Void> xgroupCreate(
      Codecs<K, V> codecs, K key, String group, String id, boolean mkStream, long entriesRead) {
    return buildXgroup(codecs, "CREATE", key, group)
        .arg(id)
        .args(formatFlag(mkStream, "MKSTREAM"))
        .args(toStrings("ENTRIESREAD", entriesRead))
        .returningNothing();
  }

  /** Sets the group's last delivered id. */
  static <K, V> Command<Void> xgroupSetId(Codecs<K, V> codecs, K key, String group, String id) {
    return buildXgroup(codecs, "SETID", key, group).arg(id).returningNothing();
  }

  /** As {@code xgroupSetId}, also setting the number of entries read. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Void> xgroupSetId(
      Codecs<K, V> codecs, K key, String group, String id, long entriesRead) {
    return buildXgroup(codecs, "SETID", key, group)
        .args(toStrings(id, "ENTRIESREAD", entriesRead))
        .returningNothing();
  }

  /** Deletes the group with its pending entries. Returns true if it existed. */
  static <K, V> Command<Boolean> xgroupDestroy(Codecs<K, V> codecs, K key, String group) {
    return buildXgroup(codecs, "DESTROY", key, group).returning(Reply::asBoolean);
  }

  /** Adds a consumer to the group. Returns true if it is new. */
  static <K, V> Command<Boolean> xgroupCreateConsumer(
      Codecs<K, V> codecs, K key, String group, String consumer) {
    return buildXgroup(codecs, "CREATECONSUMER", key, group)
        .arg(consumer)
        .returning(Reply::asBoolean);
  }

  /** Deletes a consumer and returns how many pending entries were deleted with it. */
  static <K, V> Command<Long> xgroupDelConsumer(
      Codecs<K, V> codecs, K key, String group, String consumer) {
    return buildXgroup(codecs, "DELCONSUMER", key, group).arg(consumer).returning(Reply::asLong);
  }

  /**
   * Reads as a consumer. For the id {@code >} it gets entries that the group has not seen, and
   * streams with none are omitted. For any other it gets its own pending entries after that id.
   */
  static <K, V> Command<Map<K, List<StreamEntry<K, V>>>> xreadgroup(
      Codecs<K, V> codecs, String group, String consumer, Map<? extends K, String> streams) {
    return xreadgroup(codecs, group, consumer, streams, XReadGroupOptions.DEFAULT);
  }

  /** As {@code xreadgroup}, with options. The map is empty on timeout. */
  static <K, V> Command<Map<K, List<StreamEntry<K, V>>>> xreadgroup(
      Codecs<K, V> codecs,
      String group,
      String consumer,
      Map<? extends K, String> streams,
      XReadGroupOptions options) {
    return StreamCommands.buildRead(
        buildXreadgroup(codecs, group, consumer, options),
        codecs,
        streams,
        StreamEntry.listReader(codecs));
  }

  /**
   * Reads the streams as a consumer: first the group's pending entries idle for {@code minIdle},
   * which it claims, then new ones. Needs Redis 8.4; not in Valkey.
   */
  static <K, V> Command<Map<K, List<ClaimedEntry<K, V>>>> xreadgroupClaim(
      Codecs<K, V> codecs,
      String group,
      String consumer,
      Duration minIdle,
      XReadGroupOptions options,
      Collection<? extends K> keys) {
    Map<K, String> streams = new LinkedHashMap<>();
    keys.forEach(key -> streams.put(key, ">"));
    return StreamCommands.buildRead(
        buildXreadgroup(codecs, group, consumer, options).arg("CLAIM").arg(toMillis(minIdle)),
        codecs,
        streams,
        listOf(entry -> ClaimedEntry.read(codecs, entry)));
  }

  /** Acknowledges the entries and returns how many of them were pending. */
  static <K, V> Command<Long> xack(
      Codecs<K, V> codecs, K key, String group, Collection<String> ids) {
    return codecs
        .command("XACK")
        .key(key)
        .arg(group)
        .args(requireNonEmpty(ids, "ids"))
        .returning(Reply::asLong);
  }

  /**
   * Acknowledges and deletes the entries, and returns the status of each; {@code CHANGED} if
   * another group still needs it. Needs Redis 8.2; not in Valkey.
   */
  static <K, V> Command<List<EntryStatus>> xackdel(
      Codecs<K, V> codecs,
      K key,
      String group,
      ReferencePolicy references,
      Collection<String> ids) {
    return StreamCommands.buildDelete(
        codecs.command("XACKDEL").key(key).arg(group), references, ids, EntryStatus.CHANGED);
  }

  /**
   * Releases pending entries for any consumer to claim at once, and returns how many. Needs Redis
   * 8.8; not in Valkey.
   */
  static <K, V> Command<Long> xnack(
      Codecs<K, V> codecs, K key, String group, NackMode mode, Collection<String> ids) {
    return buildXnack(codecs, key, group, mode, ids).returning(Reply::asLong);
  }

  /**
   * As {@code xnack}, setting the delivery count unless that is null, and releasing entries that
   * are not pending too if {@code force} is true. Needs Redis 8.8; not in Valkey.
   */
  static <K, V> Command<Long> xnack(
      Codecs<K, V> codecs,
      K key,
      String group,
      NackMode mode,
      Collection<String> ids,
      @Nullable Long retryCount,
      boolean force) {
    return buildXnack(codecs, key, group, mode, ids)
        .args(retryCount == null ? List.of() : toStrings("RETRYCOUNT", retryCount))
        .args(formatFlag(force, "FORCE"))
        .returning(Reply::asLong);
  }

  /** Summarizes the group's pending entries. */
  static <K, V> Command<PendingSummary> xpending(Codecs<K, V> codecs, K key, String group) {
    return codecs.command("XPENDING").key(key).arg(group).returning(PendingSummary::read);
  }

  /** Returns up to {@code count} pending entries with ids start to end, as in {@code xrange}. */
  static <K, V> Command<List<PendingEntry>> xpending(
      Codecs<K, V> codecs, K key, String group, String start, String end, long count) {
    return buildXpending(codecs, key, group, toStrings(start, end, count));
  }

  /** Returns up to {@code count} pending entries idle for {@code minIdle}. */
  static <K, V> Command<List<PendingEntry>> xpending(
      Codecs<K, V> codecs,
      K key,
      String group,
      Duration minIdle,
      String start,
      String end,
      long count) {
    return buildXpending(
        codecs, key, group, toStrings("IDLE", toMillis(minIdle), start, end, count));
  }

  /** Returns up to {@code count} of one consumer's pending entries idle for {@code minIdle}. */
  static <K, V> Command<List<PendingEntry>> xpending(
      Codecs<K, V> codecs,
      K key,
      String group,
      Duration minIdle,
      String start,
      String end,
      long count,
      String consumer) {
    return buildXpending(
        codecs, key, group, toStrings("IDLE", toMillis(minIdle), start, end, count, consumer));
  }

  /**
   * Transfers to the consumer those pending entries idle for {@code minIdle}, and returns them,
   * omitting deleted ones.
   */
  static <K, V> Command<List<StreamEntry<K, V>>> xclaim(
      Codecs<K, V> codecs,
      K key,
      String group,
      String consumer,
      Duration minIdle,
      Collection<String> ids) {
    return xclaim(codecs, key, group, consumer, minIdle, XClaimOptions.DEFAULT, ids);
  }

  /** As {@code xclaim}, with options. */
  static <K, V> Command<List<StreamEntry<K, V>>> xclaim(
      Codecs<K, V> codecs,
      K key,
      String group,
      String consumer,
      Duration minIdle,
      XClaimOptions options,
      Collection<String> ids) {
    return buildClaim(codecs, key, toStrings(group, consumer, toMillis(minIdle)), options, ids)
        .returning(StreamEntry.listReader(codecs));
  }

  /** As {@code xclaim}, returning only the ids and not counting a delivery. */
  static <K, V> Command<List<String>> xclaimJustId(
      Codecs<K, V> codecs,
      K key,
      String group,
      String consumer,
      Duration minIdle,
      XClaimOptions options,
      Collection<String> ids) {
    return buildClaim(codecs, key, toStrings(group, consumer, toMillis(minIdle)), options, ids)
        .arg("JUSTID")
        .returning(listOf(Replies::readText));
  }

  /**
   * Transfers to the consumer up to {@code count} pending entries, from id start on, that have been
   * idle for {@code minIdle}.
   */
  static <K, V> Command<AutoClaim<StreamEntry<K, V>>> xautoclaim(
      Codecs<K, V> codecs,
      K key,
      String group,
      String consumer,
      Duration minIdle,
      String start,
      long count) {
    return codecs
        .command("XAUTOCLAIM")
        .key(key)
        .args(toStrings(group, consumer, toMillis(minIdle), start, "COUNT", count))
        .returning(AutoClaim.reader(StreamEntry.listReader(codecs)));
  }

  /** As {@code xautoclaim}, returning only the ids and not counting a delivery. */
  static <K, V> Command<AutoClaim<String>> xautoclaimJustId(
      Codecs<K, V> codecs,
      K key,
      String group,
      String consumer,
      Duration minIdle,
      String start,
      long count) {
    return codecs
        .command("XAUTOCLAIM")
        .key(key)
        .args(toStrings(group, consumer, toMillis(minIdle), start, "COUNT", count, "JUSTID"))
        .returning(AutoClaim.reader(listOf(Replies::readText)));
  }

  /** Describes the groups of a stream, which must exist. */
  static <K, V> Command<List<StreamInfo.Group>> xinfoGroups(Codecs<K, V> codecs, K key) {
    return codecs.command("XINFO").arg("GROUPS").key(key).returning(listOf(StreamInfo.Group::read));
  }

  /** Describes the consumers of a group, which must exist. */
  static <K, V> Command<List<StreamInfo.Consumer>> xinfoConsumers(
      Codecs<K, V> codecs, K key, String group) {
    return codecs
        .command("XINFO")
        .arg("CONSUMERS")
        .key(key)
        .arg(group)
        .returning(listOf(StreamInfo.Consumer::read));
  }

  private static <K, V> Command.Builder<K, V> buildXgroup(
      Codecs<K, V> codecs, String subcommand, K key, String group) {
    return codecs.command("XGROUP").arg(subcommand).key(key).arg(group);
  }

  private static <K, V> Command.Builder<K, V> buildXreadgroup(
      Codecs<K, V> codecs, String group, String consumer, XReadGroupOptions options) {
    return codecs
        .command("XREADGROUP")
        .args(toStrings("GROUP", group, consumer))
        .args(options.clauses.toList());
  }

  private static <K, V> Command.Builder<K, V> buildXnack(
      Codecs<K, V> codecs, K key, String group, NackMode mode, Collection<String> ids) {
    return codecs
        .command("XNACK")
        .key(key)
        .args(toStrings(group, mode, "IDS", ids.size()))
        .args(requireNonEmpty(ids, "ids"));
  }

  private static <K, V> Command<List<PendingEntry>> buildXpending(
      Codecs<K, V> codecs, K key, String group, List<String> filter) {
    return codecs
        .command("XPENDING")
        .key(key)
        .arg(group)
        .args(filter)
        .returning(listOf(PendingEntry::read));
  }

  private static <K, V> Command.Builder<K, V> buildClaim(
      Codecs<K, V> codecs,
      K key,
      List<String> claimant,
      XClaimOptions options,
      Collection<String> ids) {
    return codecs
        .command("XCLAIM")
        .key(key)
        .args(claimant)
        .args(requireNonEmpty(ids, "ids"))
        .args(options.clauses.toList());
  }
}
