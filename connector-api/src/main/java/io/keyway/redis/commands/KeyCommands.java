package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.formatFlag;
import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;
import static io.keyway.redis.commands.Replies.readText;
import static io.keyway.redis.commands.Replies.setOf;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class KeyCommands {
  private KeyCommands() {}

  /** Deletes the keys and returns how many of them existed. */
  static <K, V> Command<Long> del(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs.command("DEL").keys(requireNonEmpty(keys, "keys")).returning(Reply::asLong);
  }

  /** Deletes the keys, freeing their memory in the background, and returns how many existed. */
  static <K, V> Command<Long> unlink(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs.command("UNLINK").keys(requireNonEmpty(keys, "keys")).returning(Reply::asLong);
  }

  /** Returns whether the key exists. */
  static <K, V> Command<Boolean> exists(Codecs<K, V> codecs, K key) {
    return codecs.command("EXISTS").key(key).returning(Reply::asBoolean);
  }

  /** Returns how many of the keys exist. One that is given twice counts twice. */
  static <K, V> Command<Long> exists(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs.command("EXISTS").keys(requireNonEmpty(keys, "keys")).returning(Reply::asLong);
  }

  /** Marks the keys as just used, and returns how many of them exist. */
  static <K, V> Command<Long> touch(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs.command("TOUCH").keys(requireNonEmpty(keys, "keys")).returning(Reply::asLong);
  }

  /**
   * Returns the key's type, such as {@code string} or {@code zset}; {@code none} if it is missing.
   */
  static <K, V> Command<String> type(Codecs<K, V> codecs, K key) {
    return codecs.command("TYPE").key(key).returning(Replies::readText);
  }

  /** Returns the keys that match a glob pattern. It blocks the server, so prefer {@code scan}. */
  static <K, V> Command<Set<K>> keys(Codecs<K, V> codecs, String pattern) {
    return codecs.command("KEYS").arg(pattern).returning(setOf(codecs::key));
  }

  /** Returns a random key, or null if the database is empty. */
  static <K, V> Command<@Nullable K> randomkey(Codecs<K, V> codecs) {
    return codecs.command("RANDOMKEY").returning(codecs::keyOrNull);
  }

  /** Renames a key, which must exist, overwriting any key of the new name. */
  static <K, V> Command<Void> rename(Codecs<K, V> codecs, K key, K newKey) {
    return codecs.command("RENAME").key(key).key(newKey).returningNothing();
  }

  /** Renames a key, which must exist, unless the new name exists. Returns true if renamed. */
  static <K, V> Command<Boolean> renamenx(Codecs<K, V> codecs, K key, K newKey) {
    return codecs.command("RENAMENX").key(key).key(newKey).returning(Reply::asBoolean);
  }

  /** Copies a key unless the destination exists. Returns true if it was copied. */
  static <K, V> Command<Boolean> copy(Codecs<K, V> codecs, K source, K destination) {
    return copy(codecs, source, destination, false);
  }

  /** Copies a key, over an existing one if {@code replace} is true. Returns true if copied. */
  static <K, V> Command<Boolean> copy(
      Codecs<K, V> codecs, K source, K destination, boolean replace) {
    return codecs
        .command("COPY")
        .key(source)
        .key(destination)
        .args(formatFlag(replace, "REPLACE"))
        .returning(Reply::asBoolean);
  }

  /**
   * Copies a key to another database, over an existing one if {@code replace} is true. Returns true
   * if copied.
   */
  static <K, V> Command<Boolean> copy(
      Codecs<K, V> codecs, K source, K destination, int database, boolean replace) {
    return codecs
        .command("COPY")
        .key(source)
        .key(destination)
        .args(toStrings("DB", database))
        .args(formatFlag(replace, "REPLACE"))
        .returning(Reply::asBoolean);
  }

  /** Moves a key to another database unless it exists there. Returns true if it was moved. */
  static <K, V> Command<Boolean> move(Codecs<K, V> codecs, K key, int database) {
    return codecs.command("MOVE").key(key).arg(database).returning(Reply::asBoolean);
  }

  /**
   * Returns the key's value in the server's serialization format for {@code restore}, or null if it
   * does not exist.
   */
  static <K, V> Command<byte @Nullable []> dump(Codecs<K, V> codecs, K key) {
    return codecs.command("DUMP").key(key).returning(Reply::asBytes);
  }

  /** Creates a key, which must not exist, from what {@code dump} returned. */
  static <K, V> Command<Void> restore(Codecs<K, V> codecs, K key, byte[] dump) {
    return restore(codecs, key, dump, RestoreOptions.DEFAULT);
  }

  /** Creates a key from what {@code dump} returned. */
  static <K, V> Command<Void> restore(
      Codecs<K, V> codecs, K key, byte[] dump, RestoreOptions options) {
    return codecs
        .command("RESTORE")
        .key(key)
        .arg(options.ttl)
        .arg(dump)
        .args(options.clauses.toList())
        .returningNothing();
  }

  /**
   * Moves the keys to another server, within this call's own timeout. Returns false if none of them
   * exists. This takes a lease (an exclusive socket).
   */
  static <K, V> Command<Boolean> migrate(
      Codecs<K, V> codecs, MigrateOptions options, Collection<? extends K> keys) {
    return codecs
        .command("MIGRATE")
        .args(options.target)
        .args(options.clauses.toList())
        .arg("KEYS")
        .keys(requireNonEmpty(keys, "keys"))
        .returning(reply -> !readText(reply).equals("NOKEY"));
  }

  /**
   * Returns the key's internal encoding, such as {@code listpack}, or null if it does not exist.
   */
  static <K, V> Command<@Nullable String> objectEncoding(Codecs<K, V> codecs, K key) {
    return codecs.command("OBJECT").arg("ENCODING").key(key).returning(Reply::asString);
  }

  /**
   * Returns the key's logarithmic access counter, or null if it does not exist. The server must
   * have an LFU eviction policy.
   */
  static <K, V> Command<@Nullable Long> objectFreq(Codecs<K, V> codecs, K key) {
    return codecs.command("OBJECT").arg("FREQ").key(key).returning(orNull(Reply::asLong));
  }

  /**
   * Returns the time since the key was used, or null if it does not exist. The server must not have
   * an LFU eviction policy.
   */
  static <K, V> Command<@Nullable Duration> objectIdletime(Codecs<K, V> codecs, K key) {
    return codecs
        .command("OBJECT")
        .arg("IDLETIME")
        .key(key)
        .returning(orNull(reply -> Duration.ofSeconds(reply.asLong())));
  }

  /** Returns the reference count of the key's value, or null if it does not exist. */
  static <K, V> Command<@Nullable Long> objectRefcount(Codecs<K, V> codecs, K key) {
    return codecs.command("OBJECT").arg("REFCOUNT").key(key).returning(orNull(Reply::asLong));
  }

  /** Returns the elements of a list, set or sorted set, sorted as numbers. */
  static <K, V> Command<List<V>> sort(Codecs<K, V> codecs, K key) {
    return sort(codecs, key, SortOptions.DEFAULT);
  }

  /** Returns the elements of a list, set or sorted set, sorted. */
  static <K, V> Command<List<V>> sort(Codecs<K, V> codecs, K key, SortOptions options) {
    return buildSort(codecs.command("SORT").key(key), options, List.of())
        .returning(listOf(codecs::value));
  }

  /** Sorts, and returns for each element the value of each GET pattern, or null if missing. */
  static <K, V> Command<List<@Nullable V>> sortGet(
      Codecs<K, V> codecs, K key, SortOptions options, Collection<String> patterns) {
    return buildSort(codecs.command("SORT").key(key), options, patterns)
        .returning(listOf(codecs::valueOrNull));
  }

  /**
   * Sorts into a list at the destination, and returns its length. With GET patterns it stores what
   * they name in place of the elements.
   */
  static <K, V> Command<Long> sortStore(
      Codecs<K, V> codecs, K key, K destination, SortOptions options, Collection<String> patterns) {
    return buildSort(codecs.command("SORT").key(key), options, patterns)
        .arg("STORE")
        .key(destination)
        .returning(Reply::asLong);
  }

  /** As {@code sort}, but allowed on a replica. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<List<V>> sortRo(Codecs<K, V> codecs, K key, SortOptions options) {
    return buildSort(codecs.command("SORT_RO").key(key), options, List.of())
        .returning(listOf(codecs::value));
  }

  /** As {@code sortGet}, but allowed on a replica. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<List<@Nullable V>> sortRoGet(
      Codecs<K, V> codecs, K key, SortOptions options, Collection<String> patterns) {
    return buildSort(codecs.command("SORT_RO").key(key), options, patterns)
        .returning(listOf(codecs::valueOrNull));
  }

  private static <K, V> Command.Builder<K, V> buildSort(
      Command.Builder<K, V> command, SortOptions options, Collection<String> patterns) {
    command.args(options.clauses.toList());
    patterns.forEach(pattern -> command.arg("GET").arg(pattern));
    return command;
  }
}
