package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;

@CommandGroup
final class ScanCommands {
  private ScanCommands() {}

  /**
   * Iterates over all keys, fetching a page whenever it needs one. A key that exists throughout is
   * returned at least once, possibly more often; one that is added or deleted during the scan may
   * or may not be returned. Each iteration starts a new scan, as for all the scans here.
   */
  static <K, V> Iterable<K> scan(BlockingCommands<K, V> commands) {
    return scan(commands, ScanOptions.ALL);
  }

  /** As {@code scan()}, with a pattern or page size. */
  static <K, V> Iterable<K> scan(BlockingCommands<K, V> commands, ScanOptions options) {
    return ScanIterator.over(cursor -> commands.scanPage(cursor, options));
  }

  /** As {@code scan()}, for the keys of one type, such as {@code hash}. */
  static <K, V> Iterable<K> scan(
      BlockingCommands<K, V> commands, ScanOptions options, String type) {
    return ScanIterator.over(cursor -> commands.scanPage(cursor, options, type));
  }

  /** Returns one page of keys, from {@link ScanPage#START} or the cursor of the page before. */
  static <K, V> Command<ScanPage<K>> scanPage(
      Codecs<K, V> codecs, String cursor, ScanOptions options) {
    return options
        .addTo(codecs.command("SCAN").arg(cursor))
        .returning(ScanPage.reader(listOf(codecs::key)));
  }

  /** Returns one page of the keys of one type, such as {@code hash}. */
  static <K, V> Command<ScanPage<K>> scanPage(
      Codecs<K, V> codecs, String cursor, ScanOptions options, String type) {
    return options
        .addTo(codecs.command("SCAN").arg(cursor))
        .arg("TYPE")
        .arg(type)
        .returning(ScanPage.reader(listOf(codecs::key)));
  }

  /** Iterates lazily over a hash's fields and values. As with {@code scan()}, one may repeat. */
  static <K, V> Iterable<KeyValue<K, V>> hscan(BlockingCommands<K, V> commands, K key) {
    return hscan(commands, key, ScanOptions.ALL);
  }

  /** As {@code hscan(key)}, with a pattern or page size. */
  static <K, V> Iterable<KeyValue<K, V>> hscan(
      BlockingCommands<K, V> commands, K key, ScanOptions options) {
    return ScanIterator.over(cursor -> commands.hscanPage(key, cursor, options));
  }

  /** Returns one page of a hash's fields and values. */
  static <K, V> Command<ScanPage<KeyValue<K, V>>> hscanPage(
      Codecs<K, V> codecs, K key, String cursor, ScanOptions options) {
    return options
        .addTo(codecs.command("HSCAN").key(key).arg(cursor))
        .returning(ScanPage.reader(KeyValue.listReader(codecs::key, codecs::value)));
  }

  /** Iterates lazily over a hash's fields, which may repeat. Needs Redis 7.4 or Valkey 8.0. */
  static <K, V> Iterable<K> hscanNoValues(
      BlockingCommands<K, V> commands, K key, ScanOptions options) {
    return ScanIterator.over(cursor -> commands.hscanNoValuesPage(key, cursor, options));
  }

  /** Returns one page of a hash's fields. Needs Redis 7.4 or Valkey 8.0. */
  static <K, V> Command<ScanPage<K>> hscanNoValuesPage(
      Codecs<K, V> codecs, K key, String cursor, ScanOptions options) {
    return options
        .addTo(codecs.command("HSCAN").key(key).arg(cursor))
        .arg("NOVALUES")
        .returning(ScanPage.reader(listOf(codecs::key)));
  }

  /** Iterates lazily over a set's members. As with {@code scan()}, one may repeat. */
  static <K, V> Iterable<V> sscan(BlockingCommands<K, V> commands, K key) {
    return sscan(commands, key, ScanOptions.ALL);
  }

  /** As {@code sscan(key)}, with a pattern or page size. */
  static <K, V> Iterable<V> sscan(BlockingCommands<K, V> commands, K key, ScanOptions options) {
    return ScanIterator.over(cursor -> commands.sscanPage(key, cursor, options));
  }

  /** Returns one page of a set's members. */
  static <K, V> Command<ScanPage<V>> sscanPage(
      Codecs<K, V> codecs, K key, String cursor, ScanOptions options) {
    return options
        .addTo(codecs.command("SSCAN").key(key).arg(cursor))
        .returning(ScanPage.reader(listOf(codecs::value)));
  }

  /**
   * Iterates lazily over a sorted set's members and scores, in no order. As with {@code scan()},
   * one may repeat.
   */
  static <K, V> Iterable<Scored<V>> zscan(BlockingCommands<K, V> commands, K key) {
    return zscan(commands, key, ScanOptions.ALL);
  }

  /** As {@code zscan(key)}, with a pattern or page size. */
  static <K, V> Iterable<Scored<V>> zscan(
      BlockingCommands<K, V> commands, K key, ScanOptions options) {
    return ScanIterator.over(cursor -> commands.zscanPage(key, cursor, options));
  }

  /** Returns one page of a sorted set's members and scores. */
  static <K, V> Command<ScanPage<Scored<V>>> zscanPage(
      Codecs<K, V> codecs, K key, String cursor, ScanOptions options) {
    return options
        .addTo(codecs.command("ZSCAN").key(key).arg(cursor))
        .returning(ScanPage.reader(Scored.listReader(codecs)));
  }

  /**
   * Iterates lazily over a sorted set's members, of which one may be returned twice. Needs Valkey
   * 8.0; not in Redis.
   */
  static <K, V> Iterable<V> zscanNoScores(
      BlockingCommands<K, V> commands, K key, ScanOptions options) {
    return ScanIterator.over(cursor -> commands.zscanNoScoresPage(key, cursor, options));
  }

  /** Returns one page of a sorted set's members. Needs Valkey 8.0; not in Redis. */
  static <K, V> Command<ScanPage<V>> zscanNoScoresPage(
      Codecs<K, V> codecs, K key, String cursor, ScanOptions options) {
    return options
        .addTo(codecs.command("ZSCAN").key(key).arg(cursor))
        .arg("NOSCORES")
        .returning(ScanPage.reader(listOf(codecs::value)));
  }
}
