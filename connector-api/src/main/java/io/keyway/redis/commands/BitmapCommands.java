package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class BitmapCommands {
  private BitmapCommands() {}

  /** Returns the bit at the offset; false beyond the end. */
  static <K, V> Command<Boolean> getbit(Codecs<K, V> codecs, K key, long offset) {
    return codecs.command("GETBIT").key(key).arg(offset).returning(Reply::asBoolean);
  }

  /** Sets or clears the bit at the offset, and returns what it was. */
  static <K, V> Command<Boolean> setbit(Codecs<K, V> codecs, K key, long offset, boolean bit) {
    return codecs
        .command("SETBIT")
        .key(key)
        .arg(offset)
        .arg(bit ? 1 : 0)
        .returning(Reply::asBoolean);
  }

  /** Counts the bits that are set. */
  static <K, V> Command<Long> bitcount(Codecs<K, V> codecs, K key) {
    return codecs.command("BITCOUNT").key(key).returning(Reply::asLong);
  }

  /** Counts the set bits in bytes start to end, inclusive. Negative offsets count from the end. */
  static <K, V> Command<Long> bitcount(Codecs<K, V> codecs, K key, long start, long end) {
    return codecs.command("BITCOUNT").key(key).arg(start).arg(end).returning(Reply::asLong);
  }

  /** Counts the set bits from start to end, both included. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Long> bitcount(
      Codecs<K, V> codecs, K key, long start, long end, BitUnit unit) {
    return codecs
        .command("BITCOUNT")
        .key(key)
        .args(toStrings(start, end, unit))
        .returning(Reply::asLong);
  }

  /**
   * Returns the offset of the first such bit, or null if there is none. All bits beyond the end
   * count as clear.
   */
  static <K, V> Command<@Nullable Long> bitpos(Codecs<K, V> codecs, K key, boolean bit) {
    return buildBitpos(codecs, key, bit, List.of());
  }

  /** As {@code bitpos(key, bit)}, looking from a byte on; null if there is no such bit. */
  static <K, V> Command<@Nullable Long> bitpos(
      Codecs<K, V> codecs, K key, boolean bit, long start) {
    return buildBitpos(codecs, key, bit, toStrings(start));
  }

  /**
   * Returns the offset of the first such bit in the bytes from start to end, both included, or null
   * if there is none.
   */
  static <K, V> Command<@Nullable Long> bitpos(
      Codecs<K, V> codecs, K key, boolean bit, long start, long end) {
    return buildBitpos(codecs, key, bit, toStrings(start, end));
  }

  /**
   * Returns the offset of the first such bit from start to end, both included, or null if there is
   * none. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<@Nullable Long> bitpos(
      Codecs<K, V> codecs, K key, boolean bit, long start, long end, BitUnit unit) {
    return buildBitpos(codecs, key, bit, toStrings(start, end, unit));
  }

  /** Combines bitmaps into the destination and returns its length in bytes. */
  static <K, V> Command<Long> bitop(
      Codecs<K, V> codecs, BitOp operation, K destination, Collection<? extends K> keys) {
    return codecs
        .command("BITOP")
        .arg(operation.name())
        .key(destination)
        .keys(requireNonEmpty(keys, "keys"))
        .returning(Reply::asLong);
  }

  /** Stores the inverse of a bitmap and returns its length in bytes. */
  static <K, V> Command<Long> bitopNot(Codecs<K, V> codecs, K destination, K key) {
    return codecs.command("BITOP").arg("NOT").key(destination).key(key).returning(Reply::asLong);
  }

  /**
   * Reads and writes integers in a bitmap. Returns each operation's result, with null for one that
   * failed on overflow.
   */
  static <K, V> Command<List<@Nullable Long>> bitfield(
      Codecs<K, V> codecs, K key, Collection<BitField.Operation> operations) {
    var command = codecs.command("BITFIELD").key(key);
    operations.forEach(operation -> command.args(operation.words));
    return command.returning(listOf(orNull(Reply::asLong)));
  }

  /** Returns the values of integers in a bitmap. It is allowed on a replica. */
  static <K, V> Command<List<Long>> bitfieldRo(
      Codecs<K, V> codecs, K key, Collection<BitField> fields) {
    var command = codecs.command("BITFIELD_RO").key(key);
    fields.forEach(each -> command.args(each.get().words));
    return command.returning(listOf(Reply::asLong));
  }

  private static <K, V> Command<@Nullable Long> buildBitpos(
      Codecs<K, V> codecs, K key, boolean bit, List<String> range) {
    return codecs
        .command("BITPOS")
        .key(key)
        .arg(bit ? 1 : 0)
        .args(range)
        .returning(reply -> reply.asLong() < 0 ? null : reply.asLong());
  }
}
