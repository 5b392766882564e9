package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import java.util.Collection;
import java.util.List;

@CommandGroup
final class ScriptCommands {
  private ScriptCommands() {}

  /** Runs the script with the given KEYS and ARGV, and returns its reply. */
  static <K, V> Command<Reply> eval(
      Codecs<K, V> codecs,
      Script script,
      List<? extends K> keys,
      Collection<? extends V> arguments) {
    return buildCall(codecs.command("EVAL").script(script), keys, arguments);
  }

  /** As {@code eval}, for a script that only reads. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Reply> evalRo(
      Codecs<K, V> codecs,
      Script script,
      List<? extends K> keys,
      Collection<? extends V> arguments) {
    return buildCall(codecs.command("EVAL_RO").script(script), keys, arguments);
  }

  /**
   * Runs a script that {@code scriptLoad} gave the server. It fails with NOSCRIPT once the script
   * is no longer cached; {@code eval} never does.
   */
  static <K, V> Command<Reply> evalsha(
      Codecs<K, V> codecs, String sha1, List<? extends K> keys, Collection<? extends V> arguments) {
    return buildCall(codecs.command("EVALSHA").arg(sha1), keys, arguments);
  }

  /** As {@code evalsha}, for a script that only reads. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Reply> evalshaRo(
      Codecs<K, V> codecs, String sha1, List<? extends K> keys, Collection<? extends V> arguments) {
    return buildCall(codecs.command("EVALSHA_RO").arg(sha1), keys, arguments);
  }

  /** Loads a script into the server's cache and returns its hash, for {@code evalsha}. */
  static <K, V> Command<String> scriptLoad(Codecs<K, V> codecs, String source) {
    return codecs.command("SCRIPT").arg("LOAD").arg(source).returning(Replies::readText);
  }

  /** Returns for each hash whether the server has that script. */
  static <K, V> Command<List<Boolean>> scriptExists(
      Codecs<K, V> codecs, Collection<String> hashes) {
    return codecs
        .command("SCRIPT")
        .arg("EXISTS")
        .args(requireNonEmpty(hashes, "hashes"))
        .returning(listOf(Reply::asBoolean));
  }

  /** Returns the source of a script that the server has. Needs Valkey 8.0; not in Redis. */
  static <K, V> Command<String> scriptShow(Codecs<K, V> codecs, String sha1) {
    return codecs.command("SCRIPT").arg("SHOW").arg(sha1).returning(Replies::readText);
  }

  /** Flushes the script cache. */
  static <K, V> Command<Void> scriptFlush(Codecs<K, V> codecs) {
    return codecs.command("SCRIPT").arg("FLUSH").returningNothing();
  }

  /** Flushes the script cache, freeing memory in the background or at once. */
  static <K, V> Command<Void> scriptFlush(Codecs<K, V> codecs, boolean async) {
    return codecs.command("SCRIPT").arg("FLUSH").arg(flushMode(async)).returningNothing();
  }

  /**
   * Stops the running script. It fails if there is none, or if that has written. This takes a lease
   * (an exclusive socket).
   */
  static <K, V> Command<Void> scriptKill(Codecs<K, V> codecs) {
    return codecs.command("SCRIPT").arg("KILL").returningNothing();
  }

  /** Calls a function with keys and arguments, and returns its reply. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Reply> fcall(
      Codecs<K, V> codecs,
      String function,
      List<? extends K> keys,
      Collection<? extends V> arguments) {
    return buildCall(codecs.command("FCALL").arg(function), keys, arguments);
  }

  /** As {@code fcall}, for a function flagged {@code no-writes}. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Reply> fcallRo(
      Codecs<K, V> codecs,
      String function,
      List<? extends K> keys,
      Collection<? extends V> arguments) {
    return buildCall(codecs.command("FCALL_RO").arg(function), keys, arguments);
  }

  /** Loads a new library of functions and returns its name. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<String> functionLoad(Codecs<K, V> codecs, String source) {
    return codecs.command("FUNCTION").arg("LOAD").arg(source).returning(Replies::readText);
  }

  /**
   * Loads a library replacing any of the same name, and returns that name. Needs Redis 7.0 or
   * Valkey.
   */
  static <K, V> Command<String> functionLoadReplace(Codecs<K, V> codecs, String source) {
    return codecs
        .command("FUNCTION")
        .args(toStrings("LOAD", "REPLACE", source))
        .returning(Replies::readText);
  }

  /** Deletes a library, which must exist. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Void> functionDelete(Codecs<K, V> codecs, String library) {
    return codecs.command("FUNCTION").arg("DELETE").arg(library).returningNothing();
  }

  /** Deletes all libraries. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Void> functionFlush(Codecs<K, V> codecs) {
    return codecs.command("FUNCTION").arg("FLUSH").returningNothing();
  }

  /**
   * Deletes all libraries, freeing memory in the background or at once. Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<Void> functionFlush(Codecs<K, V> codecs, boolean async) {
    return codecs.command("FUNCTION").arg("FLUSH").arg(flushMode(async)).returningNothing();
  }

  /** Describes all libraries. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<List<FunctionLibrary>> functionList(Codecs<K, V> codecs) {
    return functionList(codecs, "*");
  }

  /** Describes the libraries whose names match a glob pattern. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<List<FunctionLibrary>> functionList(Codecs<K, V> codecs, String pattern) {
    return codecs
        .command("FUNCTION")
        .args(toStrings("LIST", "LIBRARYNAME", pattern))
        .returning(listOf(FunctionLibrary::read));
  }

  /** As {@code functionList}, including the source. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<List<FunctionLibrary>> functionListWithCode(
      Codecs<K, V> codecs, String pattern) {
    return codecs
        .command("FUNCTION")
        .args(toStrings("LIST", "LIBRARYNAME", pattern, "WITHCODE"))
        .returning(listOf(FunctionLibrary::read));
  }

  /**
   * Returns all libraries in the server's serialization format for {@code functionRestore}. Needs
   * Redis 7.0 or Valkey.
   */
  static <K, V> Command<byte[]> functionDump(Codecs<K, V> codecs) {
    return codecs
        .command("FUNCTION")
        .arg("DUMP")
        .returning(new Codecs<>(Codec.BYTES, Codec.BYTES)::value);
  }

  /** Loads the libraries that {@code functionDump} returned. Needs Redis 7.0 or Valkey. */
  static <K, V> Command<Void> functionRestore(
      Codecs<K, V> codecs, byte[] dump, FunctionLibrary.RestorePolicy policy) {
    return codecs
        .command("FUNCTION")
        .arg("RESTORE")
        .arg(dump)
        .arg(policy.name())
        .returningNothing();
  }

  /**
   * Describes the engines and the running function. This takes a lease (an exclusive socket). Needs
   * Redis 7.0 or Valkey.
   */
  static <K, V> Command<FunctionStats> functionStats(Codecs<K, V> codecs) {
    return codecs.command("FUNCTION").arg("STATS").returning(FunctionStats::read);
  }

  /**
   * Stops the running function. It fails if there is none, or if that has written. This takes a
   * lease (an exclusive socket). Needs Redis 7.0 or Valkey.
   */
  static <K, V> Command<Void> functionKill(Codecs<K, V> codecs) {
    return codecs.command("FUNCTION").arg("KILL").returningNothing();
  }

  private static <K, V> Command<Reply> buildCall(
      Command.Builder<K, V> command, List<? extends K> keys, Collection<? extends V> arguments) {
    return command.arg(keys.size()).keys(keys).values(arguments).returning(reply -> reply);
  }

  private static String flushMode(boolean async) {
    return async ? "ASYNC" : "SYNC";
  }
}
