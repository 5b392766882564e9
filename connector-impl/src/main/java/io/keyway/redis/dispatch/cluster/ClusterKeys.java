package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.routing.CommandSpec;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.routing.KeySpec;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds a command's keys: in the command table or, for one that it lacks, by asking a server. */
public final class ClusterKeys {
  private static final int MAX_CACHED_SPECS = 1024;
  private static final KeySpec NO_KEYS = KeySpec.parse("-");

  // The fields of COMMAND INFO's answer.
  private static final int FLAGS = 2;
  private static final int FIRST_KEY = 3;
  private static final int LAST_KEY = 4;
  private static final int STEP = 5;
  private static final int SUBCOMMANDS = 9;

  /** By name. Empty for a command whose keys depend on its arguments. */
  private final Map<String, Optional<KeySpec>> cachedSpecs = new ConcurrentHashMap<>();

  /** Returns the keys, or null if a server must be {@linkplain #lookUpKeys queried}. */
  @Nullable List<byte[]> of(Command<?> command) {
    CommandSpec spec = CommandTable.findSpec(command);
    KeySpec keys =
        spec != null
            ? spec.keys()
            : cachedSpecs.getOrDefault(command.name(), Optional.empty()).orElse(null);
    return keys == null ? null : keys.extractKeys(command);
  }

  /** Returns no keys if COMMAND INFO fails; MOVED then routes the command. */
  CompletableFuture<List<byte[]>> lookUpKeys(Node node, Command<?> command, Deadline deadline) {
    if (cachedSpecs.containsKey(command.name())) {
      return queryGetKeys(node, command, deadline);
    }
    return node.sendInternal(Command.of("COMMAND", "INFO", command.name()), deadline)
        .thenCompose(reply -> {
          if (reply.isError() || reply.asList().getFirst().isNull()) {
            return CompletableFuture.completedFuture(List.of());
          }
          Optional<KeySpec> spec = parseFixedKeySpec(reply.asList().getFirst().asList());
          if (cachedSpecs.size() < MAX_CACHED_SPECS) {
            cachedSpecs.put(command.name(), spec);
          }
          return spec.map(keys -> CompletableFuture.completedFuture(keys.extractKeys(command)))
              .orElseGet(() -> queryGetKeys(node, command, deadline));
        });
  }

  private static Optional<KeySpec> parseFixedKeySpec(List<Reply> info) {
    boolean movable =
        info.get(FLAGS).asList().stream().anyMatch(flag -> "movablekeys".equals(flag.asString()));
    if (movable || (info.size() > SUBCOMMANDS && !info.get(SUBCOMMANDS).asList().isEmpty())) {
      return Optional.empty();
    }
    int first = (int) info.get(FIRST_KEY).asLong();
    int step = (int) Math.max(1, info.get(STEP).asLong());
    return Optional.of(
        first < 1 ? NO_KEYS : KeySpec.range(first, (int) info.get(LAST_KEY).asLong(), step));
  }

  private static CompletableFuture<List<byte[]>> queryGetKeys(
      Node node, Command<?> command, Deadline deadline) {
    var getKeys = Command.named("COMMAND").arg("GETKEYS");
    for (int i = 0; i < command.size(); i++) {
      getKeys.arg(command.argument(i));
    }
    return node.sendInternal(getKeys.raw(), deadline)
        .thenApply(keys ->
            keys.isError() ? List.of() : keys.asList().stream().map(Reply::asBytes).toList());
  }

  /** Returns the slot of {@code keys} and {@code previousSlot}, or throws if they differ. */
  static int requireSingleSlot(List<byte[]> keys, int previousSlot, Object operation) {
    int slot = previousSlot;
    for (byte[] key : keys) {
      int next = HashSlots.of(key);
      if (slot != HashSlots.NONE && slot != next) {
        throw createCrossSlotException(operation);
      }

      slot = next;
    }
    return slot;
  }

  /** Returns the exception for an atomic operation whose keys are in different slots. */
  public static RedisException createCrossSlotException(Object operation) {
    return Failure.refused(
        operation
            + " has keys in different slots, so a cluster cannot run it atomically. Give them the"
            + " same hash tag, as in {user:1}:cart and {user:1}:name.");
  }
}
