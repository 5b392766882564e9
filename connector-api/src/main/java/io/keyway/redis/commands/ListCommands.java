package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.appendCountedKeys;
import static io.keyway.redis.commands.ArgumentFormat.formatTimeoutSeconds;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.keyValueReader;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class ListCommands {
  private ListCommands() {}

  /** Adds the elements at the head of the list, one by one, and returns its new length. */
  static <K, V> Command<Long> lpush(Codecs<K, V> codecs, K key, Collection<? extends V> elements) {
    return codecs
        .command("LPUSH")
        .key(key)
        .values(requireNonEmpty(elements, "elements"))
        .returning(Reply::asLong);
  }

  /** Adds the elements at the tail of the list and returns its new length. */
  static <K, V> Command<Long> rpush(Codecs<K, V> codecs, K key, Collection<? extends V> elements) {
    return codecs
        .command("RPUSH")
        .key(key)
        .values(requireNonEmpty(elements, "elements"))
        .returning(Reply::asLong);
  }

  /** As {@code lpush}, but does nothing and returns 0 if the list does not exist. */
  static <K, V> Command<Long> lpushx(Codecs<K, V> codecs, K key, Collection<? extends V> elements) {
    return codecs
        .command("LPUSHX")
        .key(key)
        .values(requireNonEmpty(elements, "elements"))
        .returning(Reply::asLong);
  }

  /** As {@code rpush}, but does nothing and returns 0 if the list does not exist. */
  static <K, V> Command<Long> rpushx(Codecs<K, V> codecs, K key, Collection<? extends V> elements) {
    return codecs
        .command("RPUSHX")
        .key(key)
        .values(requireNonEmpty(elements, "elements"))
        .returning(Reply::asLong);
  }

  /** Removes and returns the first element, or null if the list does not exist. */
  static <K, V> Command<@Nullable V> lpop(Codecs<K, V> codecs, K key) {
    return codecs.command("LPOP").key(key).returning(codecs::valueOrNull);
  }

  /**
   * Removes and returns up to {@code count} elements from the head; none if the list is missing.
   */
  static <K, V> Command<List<V>> lpop(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("LPOP").key(key).arg(count).returning(listOf(codecs::value));
  }

  /** Removes and returns the last element, or null if the list does not exist. */
  static <K, V> Command<@Nullable V> rpop(Codecs<K, V> codecs, K key) {
    return codecs.command("RPOP").key(key).returning(codecs::valueOrNull);
  }

  /**
   * Removes and returns up to {@code count} elements from the tail; none if the list is missing.
   */
  static <K, V> Command<List<V>> rpop(Codecs<K, V> codecs, K key, long count) {
    return codecs.command("RPOP").key(key).arg(count).returning(listOf(codecs::value));
  }

  /**
   * Pops the head of the first list that has one, waiting up to the timeout, or indefinitely if
   * that is zero. Returns null on timeout. This takes a lease (an exclusive socket).
   */
  static <K, V> Command<@Nullable KeyValue<K, V>> blpop(
      Codecs<K, V> codecs, Duration timeout, Collection<? extends K> keys) {
    return codecs
        .command("BLPOP")
        .keys(requireNonEmpty(keys, "keys"))
        .arg(formatTimeoutSeconds(timeout))
        .returning(keyValueReader(codecs, codecs::value));
  }

  /** As {@code blpop}, from the tail. Returns null on timeout. */
  static <K, V> Command<@Nullable KeyValue<K, V>> brpop(
      Codecs<K, V> codecs, Duration timeout, Collection<? extends K> keys) {
    return codecs
        .command("BRPOP")
        .keys(requireNonEmpty(keys, "keys"))
        .arg(formatTimeoutSeconds(timeout))
        .returning(keyValueReader(codecs, codecs::value));
  }

  /**
   * Pops up to {@code count} elements from the first list that has any, or returns null if none
   * has. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<@Nullable KeyValue<K, List<V>>> lmpop(
      Codecs<K, V> codecs, ListEnd side, long count, Collection<? extends K> keys) {
    return buildMultiPop(codecs, appendCountedKeys(codecs.command("LMPOP"), keys), side, count);
  }

  /**
   * As {@code lmpop}, waiting up to the timeout, or indefinitely if that is zero. Returns null on
   * timeout. This takes a lease (an exclusive socket). Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<@Nullable KeyValue<K, List<V>>> blmpop(
      Codecs<K, V> codecs,
      Duration timeout,
      ListEnd side,
      long count,
      Collection<? extends K> keys) {
    return buildMultiPop(
        codecs,
        appendCountedKeys(codecs.command("BLMPOP").arg(formatTimeoutSeconds(timeout)), keys),
        side,
        count);
  }

  /** Moves an element between lists and returns it, or null if the source does not exist. */
  static <K, V> Command<@Nullable V> lmove(
      Codecs<K, V> codecs, K source, K destination, ListEnd from, ListEnd to) {
    return codecs
        .command("LMOVE")
        .key(source)
        .key(destination)
        .args(toStrings(from, to))
        .returning(codecs::valueOrNull);
  }

  /**
   * As {@code lmove}, waiting up to the timeout, or indefinitely if that is zero. Returns null on
   * timeout. This takes a lease (an exclusive socket).
   */
  static <K, V> Command<@Nullable V> blmove(
      Codecs<K, V> codecs, K source, K destination, ListEnd from, ListEnd to, Duration timeout) {
    return codecs
        .command("BLMOVE")
        .key(source)
        .key(destination)
        .args(toStrings(from, to, formatTimeoutSeconds(timeout)))
        .returning(codecs::valueOrNull);
  }

  /** Returns the number of elements. */
  static <K, V> Command<Long> llen(Codecs<K, V> codecs, K key) {
    return codecs.command("LLEN").key(key).returning(Reply::asLong);
  }

  /** Returns the element at the index, or null if missing. Negative indexes count from the end. */
  static <K, V> Command<@Nullable V> lindex(Codecs<K, V> codecs, K key, long index) {
    return codecs.command("LINDEX").key(key).arg(index).returning(codecs::valueOrNull);
  }

  /** Returns the elements from start to stop, inclusive. Negative indexes count from the end. */
  static <K, V> Command<List<V>> lrange(Codecs<K, V> codecs, K key, long start, long stop) {
    return codecs.command("LRANGE").key(key).arg(start).arg(stop).returning(listOf(codecs::value));
  }

  /** Returns the index of the first such element, or null if there is none. */
  static <K, V> Command<@Nullable Long> lpos(Codecs<K, V> codecs, K key, V element) {
    return codecs.command("LPOS").key(key).value(element).returning(orNull(Reply::asLong));
  }

  /**
   * Returns the index of the {@code rank}-th such element, or null if there is none. A negative
   * rank searches from the tail. It looks at {@code maxLength} elements, or all for 0.
   */
  static <K, V> Command<@Nullable Long> lpos(
      Codecs<K, V> codecs, K key, V element, long rank, long maxLength) {
    return codecs
        .command("LPOS")
        .key(key)
        .value(element)
        .args(toStrings("RANK", rank, "MAXLEN", maxLength))
        .returning(orNull(Reply::asLong));
  }

  /** Returns the indexes of up to {@code count} such elements, or of all for 0. */
  static <K, V> Command<List<Long>> lposCount(Codecs<K, V> codecs, K key, V element, long count) {
    return lposCount(codecs, key, element, count, 1, 0);
  }

  /**
   * Returns the indexes of up to {@code count} such elements, or of all for 0, with rank and length
   * as in {@code lpos}.
   */
  static <K, V> Command<List<Long>> lposCount(
      Codecs<K, V> codecs, K key, V element, long count, long rank, long maxLength) {
    return codecs
        .command("LPOS")
        .key(key)
        .value(element)
        .args(toStrings("COUNT", count, "RANK", rank, "MAXLEN", maxLength))
        .returning(listOf(Reply::asLong));
  }

  /**
   * Inserts before the first element that equals the pivot. Returns the new length, or null if
   * there is no such element.
   */
  static <K, V> Command<@Nullable Long> linsertBefore(
      Codecs<K, V> codecs, K key, V pivot, V element) {
    return buildInsert(codecs, key, "BEFORE", pivot, element);
  }

  /**
   * Inserts after the first element that equals the pivot. Returns the new length, or null if there
   * is no such element.
   */
  static <K, V> Command<@Nullable Long> linsertAfter(
      Codecs<K, V> codecs, K key, V pivot, V element) {
    return buildInsert(codecs, key, "AFTER", pivot, element);
  }

  /** Replaces the element at the index, which must exist. */
  static <K, V> Command<Void> lset(Codecs<K, V> codecs, K key, long index, V element) {
    return codecs.command("LSET").key(key).arg(index).value(element).returningNothing();
  }

  /**
   * Removes {@code count} such elements from the head, from the tail if it is negative, or all for
   * 0. Returns how many it removed.
   */
  static <K, V> Command<Long> lrem(Codecs<K, V> codecs, K key, long count, V element) {
    return codecs.command("LREM").key(key).arg(count).value(element).returning(Reply::asLong);
  }

  /** Keeps only the elements from start to stop, both included. */
  static <K, V> Command<Void> ltrim(Codecs<K, V> codecs, K key, long start, long stop) {
    return codecs.command("LTRIM").key(key).arg(start).arg(stop).returningNothing();
  }

  private static <K, V> Command<@Nullable KeyValue<K, List<V>>> buildMultiPop(
      Codecs<K, V> codecs, Command.Builder<K, V> command, ListEnd side, long count) {
    return command
        .args(toStrings(side, "COUNT", count))
        .returning(keyValueReader(codecs, listOf(codecs::value)));
  }

  private static <K, V> Command<@Nullable Long> buildInsert(
      Codecs<K, V> codecs, K key, String where, V pivot, V element) {
    // The server answers 0 if there is no list and -1 if there is no pivot.
    return codecs
        .command("LINSERT")
        .key(key)
        .arg(where)
        .value(pivot)
        .value(element)
        .returning(reply -> reply.asLong() > 0 ? reply.asLong() : null);
  }
}
