package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.routing.ArgumentReader;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks the server whether a command that the command table lacks can block. The query runs beside
 * the command's first call, so no caller waits for it. Thread-safe.
 */
public final class BlockingCommandDetector {
  private static final int MAX_CACHED_COMMANDS = 1024;

  // The fields of COMMAND INFO's reply.
  private static final int NAME = 0;
  private static final int FLAGS = 2;
  private static final int ACL_CATEGORIES = 6;
  private static final int SUBCOMMANDS = 9;

  /** Represents the command itself in a set of subcommands. */
  private static final String WHOLE_COMMAND = "";

  private final Topology topology;
  private final long commandTimeoutNanos;

  /** The blocking subcommands, in upper case, by command name. */
  private final Map<String, CompletableFuture<Set<String>>> queries = new ConcurrentHashMap<>();

  BlockingCommandDetector(Topology topology, long commandTimeoutNanos) {
    this.topology = topology;
    this.commandTimeoutNanos = commandTimeoutNanos;
  }

  /**
   * Marks {@code request} as blocking, now or when the server has answered, if one of its unknown
   * commands is. Its wait is unknown, so {@code commandTimeout} no longer applies. A timeout that
   * the caller set still does.
   */
  public void markIfBlocking(Request request, CommandRequirements requirements) {
    if (!requirements.has(Trait.MAY_BLOCK)) {
      return;
    }
    for (Command<?> command : request.commands()) {
      if (CommandTable.findSpec(command) == null) {
        var _ =
            findBlockingSubcommands(command.name())
                .thenAccept(blocking -> {
                  if (blocking.contains(WHOLE_COMMAND)
                      || blocking.contains(ArgumentReader.readKeyword(command, 1))) {
                    request.markBlocksServer();
                    if (!requirements.has(Trait.EXPLICIT_TIMEOUT)) {
                      request.removeTimeout();
                    }
                  }
                });
      }
    }
  }

  private CompletableFuture<Set<String>> findBlockingSubcommands(String name) {
    CompletableFuture<Set<String>> cached = queries.get(name);
    if (cached != null && !cached.isCompletedExceptionally()) {
      return cached;
    }
    if (queries.size() >= MAX_CACHED_COMMANDS) {
      queries.clear();
    }
    CompletableFuture<Set<String>> query =
        topology
            .selectNode(List.of())
            .sendInternal(Command.of("COMMAND", "INFO", name), Deadline.after(commandTimeoutNanos))
            .thenApply(BlockingCommandDetector::parseBlockingSubcommands);
    queries.put(name, query);
    return query;
  }

  /**
   * Parses the reply to COMMAND INFO. A server that rejects COMMAND has no blocking commands.
   *
   * @throws RedisException if the reply must not be cached: a transient error, or a null for a
   *     command whose module may be loaded later
   */
  private static Set<String> parseBlockingSubcommands(Reply reply) {
    if (reply.isError("ERR") || reply.isError("NOPERM")) {
      return Set.of();
    }
    Reply description = reply.asList().getFirst();
    if (description.isNull()) {
      throw Failure.refused("the server does not know the command");
    }
    List<Reply> fields = description.asList();
    if (isBlocking(fields)) {
      return Set.of(WHOLE_COMMAND);
    }
    return readList(fields, SUBCOMMANDS)
        .map(Reply::asList)
        .filter(BlockingCommandDetector::isBlocking)
        .map(subcommand -> String.valueOf(subcommand.get(NAME).asString()))
        .map(name -> name.substring(name.indexOf('|') + 1).toUpperCase(Locale.ROOT))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Redis 6.2 has the ACL category, but not the flag. */
  private static boolean isBlocking(List<Reply> fields) {
    return Stream.concat(readList(fields, FLAGS), readList(fields, ACL_CATEGORIES))
        .map(Reply::asString)
        .anyMatch(flag -> "blocking".equals(flag) || "@blocking".equals(flag));
  }

  private static Stream<Reply> readList(List<Reply> fields, int index) {
    return index < fields.size() ? fields.get(index).asList().stream() : Stream.empty();
  }
}
