package io.keyway.redis.sessions.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The key layout and the scripts. Each method is one round trip. It is thread-safe. */
final class SessionRepository {
  /** A session shares a cluster slot with the expiry index of its shard. */
  private static final int SHARD_COUNT = 16;

  private static final int MAX_DUE_KEYS_PER_SHARD = 100;

  private static final int HASH_LENGTH = 32;
  private static final int HEADER_LENGTH = 5;
  private static final Script LOAD = loadScript("load.lua");
  private static final Script SAVE = loadScript("save.lua");
  private static final Script TOUCH = loadScript("touch.lua");
  private static final Script REMOVE = loadScript("remove.lua");
  private static final Script EXPIRE = loadScript("expire.lua");
  private static final Script DUE = Script.fromResource(SessionRepository.class, "due.lua");

  /** The versions that a node has cached, so that Redis need not send those values. */
  record KnownVersions(String session, String attributes) {
    static final KnownVersions NONE = new KnownVersions("", "");
  }

  /** An attribute in Redis. Its bytes are empty if its version is known, or is {@code ""}. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Entry(String name, String version, byte[] bytes) {
    static Entry ofRemoved(String name) {
      return new Entry(name, "", new byte[0]);
    }

    boolean isRemoved() {
      return version.isEmpty();
    }
  }

  /** What a save can change, and the time of creation, which tells apart sessions of one key. */
  record Content(String version, String id, long created, int timeout, List<Entry> entries) {}

  /** A session in Redis. Its content is null if its version is known. */
  record Snapshot(long accessed, @Nullable Content content) {}

  /** What to save. {@code newId} and {@code timeout} are null if they have not changed. */
  record Update(
      boolean isNew,
      String id,
      long created,
      @Nullable String newId,
      @Nullable Integer timeout,
      String version,
      List<Entry> entries) {}

  /** The result of a save. {@code previousVersion} is empty for a new session. */
  record Saved(String previousVersion, long created) {}

  private final ExtensionContext context;
  private final String prefix;
  private final int maxBytes;

  /** Resolved on first use, so that the application starts while Redis is unreachable. */
  private volatile @Nullable CallerContext caller;

  SessionRepository(ExtensionContext context, SessionSettings settings) {
    this.context = context;
    String name = URLEncoder.encode(settings.name(), UTF_8).replace("%2F", "/");
    this.prefix = context.namespace() + ":sessions:" + name + ":";
    this.maxBytes = settings.maxBytes();
  }

  private static Script loadScript(String name) {
    return Script.fromResource(SessionRepository.class, "common.lua", name);
  }

  String getKey(String id) {
    String hash = SessionIds.hashPrefix(id);
    return prefix + "{" + hash.charAt(0) + "}:" + hash;
  }

  /** Returns null unless the session is live and has {@code id}, if that is given. */
  @Nullable Snapshot load(String key, @Nullable String id, boolean touch, KnownVersions known) {
    var command =
        startCommand(LOAD, key)
            .arg(id == null ? "" : SessionIds.hashText(id))
            .arg(touch ? 1 : 0)
            .arg(known.session())
            .arg(known.attributes());
    return parseSnapshot(execute("load", key, command));
  }

  /** Returns null if the session has ended, or if a change of id comes from a replaced id. */
  @Nullable Saved save(String key, Update update) {
    String newId = update.newId();
    var command =
        startCommand(SAVE, key)
            .arg(update.isNew() ? 1 : 0)
            .arg(update.created())
            .arg(newId == null ? "" : SessionIds.hashText(update.id()))
            .arg(newId == null ? "" : newId)
            .arg(newId == null ? "" : SessionIds.hashText(newId))
            .arg(Objects.toString(update.timeout(), ""))
            .arg(update.version())
            .arg(maxBytes);
    for (Entry entry : update.entries()) {
      command.arg(entry.name()).arg(entry.version()).arg(entry.bytes());
    }
    Reply reply = execute("save", key, command);
    return reply.isNull()
        ? null
        : new Saved(getText(reply.asList().get(0)), reply.asList().get(1).asLong());
  }

  boolean exists(String key) {
    return execute("find", key, Command.named("EXISTS").key(key)).asLong() == 1;
  }

  void touch(String key) {
    var _ = execute("touch", key, startCommand(TOUCH, key));
  }

  void expireNow(String key) {
    var _ = execute("discard", key, startCommand(EXPIRE, key));
  }

  /**
   * Deletes a session, and returns it to only one of several callers.
   *
   * @param created the session's time of creation, or null to delete it only if it has expired
   */
  @Nullable Snapshot remove(String key, @Nullable Long created, KnownVersions known) {
    var command =
        startCommand(REMOVE, key)
            .arg(Objects.toString(created, ""))
            .arg(known.session())
            .arg(known.attributes());
    return parseSnapshot(execute("remove", key, command));
  }

  /** Returns each shard's keys that may have expired. Asynchronous calls produce no spans. */
  List<CompletableFuture<List<String>>> findDueKeys() {
    try (RedisConnection connection = getCaller().openConnection()) {
      var shards =
          IntStream.range(0, SHARD_COUNT)
              .mapToObj(shard -> connection.async().execute(createDueCommand(shard)))
              .toList();
      CompletableFuture.allOf(shards.toArray(CompletableFuture<?>[]::new))
          .exceptionally(_ -> null)
          .join();
      return shards;
    }
  }

  private Command<List<String>> createDueCommand(int shard) {
    return Command.named("EVAL")
        .script(DUE)
        .arg(1)
        .key(getIndexKey(Character.forDigit(shard, SHARD_COUNT)))
        .arg(MAX_DUE_KEYS_PER_SHARD)
        .returning(reply -> reply.asList().stream().map(SessionRepository::getText).toList());
  }

  private String getIndexKey(char shard) {
    return prefix + "{" + shard + "}:expiry";
  }

  private Command.Builder<String, String> startCommand(Script script, String key) {
    String index = getIndexKey(key.charAt(key.length() - HASH_LENGTH));
    return Command.named("EVAL").script(script).arg(2).key(index).key(key);
  }

  private Reply execute(String operation, String key, Command.Builder<String, String> command) {
    try {
      CallerContext current = getCaller();
      try (RedisConnection connection = current.openConnection()) {
        return context
            .circuitBreaker()
            .call(current, key, () -> connection.execute(command.returning(reply -> reply)));
      }
    } catch (RedisException e) {
      if (e.reason() == Reason.SERVER_ERROR
          && String.valueOf(e.getMessage()).contains("SESSIONSIZE")) {
        throw new IllegalArgumentException(
            "cannot save the HTTP session: " + describeSizeLimit(), e);
      }
      throw new RedisException(
          e.reason(),
          e.mayHaveRun(),
          "cannot " + operation + " the HTTP session in Redis: " + e.getMessage(),
          e);
    }
  }

  String describeSizeLimit() {
    return "the session's size would exceed " + SessionSettings.MAX_BYTES + "=" + maxBytes;
  }

  private CallerContext getCaller() {
    CallerContext current = caller;
    if (current == null) {
      current = context.resolveCaller();
      caller = current;
    }
    return current;
  }

  private static @Nullable Snapshot parseSnapshot(Reply reply) {
    if (reply.isNull()) {
      return null;
    }
    List<Reply> fields = reply.asList();
    long accessed = fields.getFirst().asLong();
    if (fields.size() == 1) {
      return new Snapshot(accessed, null);
    }
    List<Entry> entries = new ArrayList<>();
    for (int i = HEADER_LENGTH; i < fields.size(); i += 3) {
      byte[] bytes = requireNonNullElse(fields.get(i + 2).asBytes(), new byte[0]);
      entries.add(new Entry(getText(fields.get(i)), getText(fields.get(i + 1)), bytes));
    }
    return new Snapshot(
        accessed,
        new Content(
            getText(fields.get(1)),
            getText(fields.get(2)),
            fields.get(3).asLong(),
            (int) fields.get(4).asLong(),
            entries));
  }

  private static String getText(Reply reply) {
    return requireNonNullElse(reply.asString(), "");
  }
}
