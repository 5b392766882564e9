package io.keyway.redis.jcache.internal;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.CacheOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** JCache's atomic operations on the engine's entries. A Redis failure is a CacheException. */
final class EntryStore {
  /** The result of {@link #readTtls} for an entry without a value, as for PTTL. */
  static final long MISSING_TTL = -2;

  /** The client subscribes to a channel with this prefix on every primary of a cluster. */
  private static final String PRESENCE_PREFIX = "__keyspace@0__:";

  private static final Codecs<String, byte[]> BINARY =
      new Codecs<>(Codec.STRING, Codec.of(bytes -> bytes, bytes -> bytes));
  private static final Script EVENTS = Script.fromResource(EntryStore.class, "jcache-events.lua");
  private static final Script WRITE = Script.fromResource(EntryStore.class, "jcache-write.lua");
  private static final Script OVERWRITE =
      Script.fromResource(EntryStore.class, "jcache-overwrite.lua");
  private static final Script ANNOUNCE_CLEAR =
      Script.fromResource(EntryStore.class, "jcache-announce-clear.lua");
  private static final Script TTL = Script.fromResource(EntryStore.class, "jcache-ttl.lua");
  private static final Script LOCK =
      Script.fromResource(EntryStore.class, "jcache-lock.lua").withPrelude(CacheEngine.PRELUDE);

  enum Operation {
    PUT,
    PUT_IF_ABSENT,
    REPLACE,
    REMOVE,
    /** Sets the update TTL of an existing value. */
    TOUCH;

    boolean isApplicable(boolean exists) {
      return this == PUT || this == REMOVE || exists != (this == PUT_IF_ABSENT);
    }
  }

  /** The TTLs are in the encoding of {@link Expiry}. */
  @SuppressWarnings("ArrayRecordComponent")
  record Write(
      String key, Operation operation, byte @Nullable [] value, long creationTtl, long updateTtl) {
    static Write touch(String key, long ttl) {
      return new Write(key, Operation.TOUCH, null, Expiry.UNCHANGED, ttl);
    }

    static Write remove(String key) {
      return new Write(key, Operation.REMOVE, null, Expiry.UNCHANGED, Expiry.UNCHANGED);
    }
  }

  /** An entry's state before a script ran. {@code value} is null unless it was requested. */
  @SuppressWarnings("ArrayRecordComponent")
  record Outcome(boolean hasLockConflict, boolean existed, byte @Nullable [] value) {
    static Outcome parse(Reply reply) {
      return reply.type() == Reply.Type.INTEGER
          ? new Outcome(reply.asLong() < 0, reply.asLong() > 0, null)
          : new Outcome(false, true, reply.asBytes());
    }
  }

  final ExtensionContext context;
  final String cacheName;

  /** Identifies this instance's writes in events. */
  final String origin = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());

  /** Has a subscriber on each primary while the cache has listeners, and carries no messages. */
  final String presenceChannel;

  private final byte[] presenceChannelBytes;
  private final String engineName;
  private final CacheEngine engine;
  private final Script prelude;
  private final Script writeScript;
  private final Script announceClearScript;

  EntryStore(ExtensionContext context, String cacheName, String engineName) {
    this.context = context;
    this.cacheName = cacheName;
    this.engineName = engineName;
    this.prelude =
        EVENTS
            .withPrelude(Script.of("local database = " + context.database()))
            .withPrelude(CacheEngine.PRELUDE);
    // Here the options' TTL only bounds the retries of a failed eviction.
    this.engine = call(() -> openEngine(CacheOptions.ttl(Duration.ofDays(1))));
    this.writeScript = WRITE.withPrelude(prelude).withPrelude(OVERWRITE);
    this.presenceChannel = PRESENCE_PREFIX + getEventChannel();
    this.presenceChannelBytes = Codec.STRING.encode(presenceChannel);
    this.announceClearScript = ANNOUNCE_CLEAR.withPrelude(prelude);
  }

  /** Returns the same entries with other options. Its writes publish events too. */
  CacheEngine openEngine(CacheOptions options) {
    return context.openCache(engineName, options).withPrelude(prelude);
  }

  <T extends @Nullable Object> T call(Supplier<T> operation) {
    try {
      return operation.get();
    } catch (RedisException e) {
      throw new CacheException("Cache " + cacheName + ": " + e.getMessage(), e);
    }
  }

  byte @Nullable [] read(String key) {
    return this.<byte @Nullable []>call(() -> engine.read(key));
  }

  List<byte @Nullable []> readAll(List<String> keys) {
    return call(() -> engine.readAll(keys));
  }

  List<Long> readTtls(List<String> keys) {
    return executeAll(keys, key -> key, key -> beginEval(TTL, key), Reply::asLong);
  }

  /** Applies each write atomically, after any exclusive lock of its entry has been released. */
  List<Outcome> writeAll(List<Write> writes, boolean returnsValue) {
    List<Outcome> outcomes = new ArrayList<>(executeWrites(writes, "", returnsValue));
    for (int i = 0; i < outcomes.size(); i++) {
      Write write = writes.get(i);
      for (int attempt = 1; outcomes.get(i).hasLockConflict(); attempt++) {
        EntryLocks.checkAttempt(attempt, cacheName);
        try (var locks = EntryLocks.acquire(this, List.of(write.key()), true)) {
          outcomes.set(i, locks.commit(List.of(write), returnsValue).getFirst());
        }
      }
    }
    return outcomes;
  }

  /** With a {@code lockToken}, a write applies only if that lock is held, and releases it. */
  List<Outcome> executeWrites(List<Write> writes, String lockToken, boolean returnsValue) {
    return executeAll(
        writes, Write::key, write -> beginWrite(write, lockToken, returnsValue), Outcome::parse);
  }

  private Command.Builder<String, byte[]> beginWrite(
      Write write, String lockToken, boolean returnsValue) {
    // One argument, since the server converts each to a Lua string even on the fast path.
    String header =
        write.operation().name()
            + ' '
            + lockToken
            + ' '
            + write.creationTtl()
            + ' '
            + write.updateTtl()
            + (returnsValue ? " 1 " : " 0 ")
            + origin;
    var command = beginEval(writeScript, write.key()).arg(header);
    byte[] value = write.value();
    if (value == null) {
      return command;
    }
    command.value(value);
    boolean mayUseFastPath =
        write.operation() == Operation.PUT
            && write.updateTtl() == Expiry.UNCHANGED
            && lockToken.isEmpty()
            && !returnsValue;
    return mayUseFastPath ? command.value(presenceChannelBytes) : command;
  }

  /** An outcome without a lock conflict has the entry's value. */
  List<Outcome> lockAll(List<String> keys, String token, Duration lease) {
    return executeAll(keys, key -> key, key -> beginLock(key, token, lease, false), Outcome::parse);
  }

  Command<Void> buildRenewal(String key, String token, Duration lease) {
    return beginLock(key, token, lease, true).returningNothing();
  }

  private Command.Builder<String, byte[]> beginLock(
      String key, String token, Duration lease, boolean isRenewal) {
    return beginEval(LOCK, key).arg(token).arg(lease.toMillis()).arg(isRenewal ? "1" : "0");
  }

  /** Runs one script for each element, in any order. */
  private <E, T> List<T> executeAll(
      List<E> elements,
      Function<E, String> toKey,
      Function<E, Command.Builder<String, byte[]>> toCommand,
      Function<Reply, T> parser) {
    return call(() -> {
      if (elements.size() == 1) {
        E element = elements.getFirst();
        return List.of(
            engine.execute(toKey.apply(element), toCommand.apply(element).returning(parser)));
      }
      return executeByHash(
              elements.stream().map(toKey).toList(),
              elements.stream().map(element -> toCommand.apply(element).raw()).toList())
          .stream()
          .map(reply -> parser.apply(reply.orThrow()))
          .toList();
    });
  }

  /** A pipeline would send the script's body with each command, and the server would hash it. */
  private List<Reply> executeByHash(List<String> keys, List<Command<Reply>> commands) {
    if (keys.isEmpty()) {
      return List.of();
    }
    List<Reply> replies =
        new ArrayList<>(
            engine.executeAll(
                keys,
                commands.stream().map(command -> requireNonNull(command.byScriptHash())).toList()));
    List<Integer> retryIndexes =
        IntStream.range(0, keys.size())
            .filter(index -> replies.get(index).isError("NOSCRIPT"))
            .boxed()
            .toList();
    if (!retryIndexes.isEmpty()) {
      List<Reply> retryReplies =
          engine.executeAll(
              retryIndexes.stream().map(keys::get).toList(),
              retryIndexes.stream().map(commands::get).toList());
      for (int i = 0; i < retryIndexes.size(); i++) {
        replies.set(retryIndexes.get(i), retryReplies.get(i));
      }
    }
    return replies;
  }

  private Command.Builder<String, byte[]> beginEval(Script script, String key) {
    return BINARY.command("EVAL").script(script).arg(1).key(engine.toRedisKey(key));
  }

  /** Returns the pages of {@link CacheEngine#scanKeys}, followed by empty lists. */
  Supplier<List<String>> scanKeys() {
    var pages = call(() -> engine.scanKeys().iterator());
    return () -> call(() -> pages.hasNext() ? pages.next() : List.<String>of());
  }

  /** Evicts as the toolkit's cache does: after the commit, and again later if Redis fails. */
  void evictWithRetry(List<String> keys) {
    try {
      if (!keys.isEmpty()) {
        engine.asCache(Codec.BYTES).evictAll(keys);
      }
    } catch (RedisException _) {
      // The engine has logged the failure.
    }
  }

  void clear() {
    call(() -> {
      engine.clear();
      return engine.execute("", beginEval(announceClearScript, "").raw());
    });
  }

  /** Channels are common to all databases, so the name has the database's number. */
  String getEventChannel() {
    return engine.toRedisKey("") + ":events:" + context.database();
  }

  /** Reverses {@link CacheEngine#toRedisKey}. */
  String parseKey(String redisKey) {
    String escaped = redisKey.substring(engine.toRedisKey("").length() - 1, redisKey.length() - 1);
    return escaped.replace("%7B", "{").replace("%7D", "}").replace("%25", "%");
  }
}
