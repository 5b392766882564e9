package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.routing.ArgumentReader;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A caller's command as per-node subcommands. {@code merge} combines their replies, and is null if
 * the command is not split.
 */
record ScatterGather(List<SubCommand> subCommands, @Nullable Function<List<Reply>, Reply> merge) {
  /** These can be split by key without changing their result. MSET cannot: it is atomic. */
  private static final Set<String> SPLITTABLE = Set.of("MGET", "DEL", "UNLINK", "EXISTS", "TOUCH");

  /** The keyless commands that go to several nodes, with the functions that merge the replies. */
  private static final Map<String, Function<List<Reply>, Reply>> MULTI_NODE_MERGERS =
      Map.ofEntries(
          Map.entry("DBSIZE", ScatterGather::sum),
          Map.entry("KEYS", ScatterGather::concatenate),
          Map.entry("RANDOMKEY", ScatterGather::pickRandomNonNull),
          Map.entry("FLUSHALL", List::getFirst),
          Map.entry("FLUSHDB", List::getFirst),
          Map.entry("SCRIPT|LOAD", List::getFirst),
          Map.entry("SCRIPT|FLUSH", List::getFirst),
          Map.entry("SCRIPT|EXISTS", ScatterGather::min),
          Map.entry("FUNCTION|LOAD", List::getFirst),
          Map.entry("FUNCTION|DELETE", List::getFirst),
          Map.entry("FUNCTION|FLUSH", List::getFirst),
          Map.entry("FUNCTION|RESTORE", List::getFirst),
          Map.entry("WAIT", ScatterGather::min),
          Map.entry("WAITAOF", ScatterGather::min),
          Map.entry("UNWATCH", List::getFirst),
          Map.entry("SCAN", List::getFirst));

  static boolean isSplittable(Command<?> command) {
    return SPLITTABLE.contains(command.name());
  }

  static boolean isMultiNode(Command<?> command) {
    return MULTI_NODE_MERGERS.containsKey(getFullName(command));
  }

  /** A broadcast gets no redirect if a stale map omits a primary or lists a replica. */
  static boolean needsCurrentMap(Command<?> multiNodeCommand) {
    return switch (multiNodeCommand.name()) {
      case "UNWATCH", "WAIT", "WAITAOF" -> false;
      case "SCAN" -> ClusterScan.isStart(multiNodeCommand);
      default -> true;
    };
  }

  private static String getFullName(Command<?> command) {
    String name = command.name();
    return name.equals("SCRIPT") || name.equals("FUNCTION")
        ? name + '|' + ArgumentReader.readKeyword(command, 1)
        : name;
  }

  /** Returns the command as it is, or split by slot where that is needed and changes nothing. */
  static ScatterGather splitBySlot(Command<?> command, List<byte[]> keys) {
    if (keys.size() < 2 || !isSplittable(command)) {
      int slot = ClusterKeys.requireSingleSlot(keys, HashSlots.NONE, command);
      return new ScatterGather(List.of(new SubCommand(command, keys, slot)), null);
    }
    Map<Integer, List<Integer>> indexesBySlot = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      indexesBySlot.computeIfAbsent(HashSlots.of(keys.get(i)), slot -> new ArrayList<>(1)).add(i);
    }
    List<SubCommand> subCommands = new ArrayList<>();
    indexesBySlot.forEach((slot, indexes) -> {
      List<byte[]> group = indexes.stream().map(keys::get).toList();
      var builder = Command.named(command.name());
      group.forEach(builder::arg);
      subCommands.add(new SubCommand(builder.raw(), group, slot));
    });
    boolean isMget = command.name().equals("MGET");
    return new ScatterGather(
        subCommands,
        isMget
            ? replies -> mergeInKeyOrder(replies, indexesBySlot.values(), keys.size())
            : ScatterGather::sum);
  }

  static ScatterGather broadcast(Collection<Node> nodes, Command<?> command) {
    return new ScatterGather(
        nodes.stream().map(node -> new SubCommand(command, node)).toList(),
        Objects.requireNonNull(MULTI_NODE_MERGERS.get(getFullName(command))));
  }

  /** Returns the failure of any subcommand, as that of the whole. */
  @Nullable Failure failure() {
    for (SubCommand subCommand : subCommands) {
      if (subCommand.failure != null) {
        return subCommand.failure.withMayHaveRun(mayHaveRun());
      }
    }
    return null;
  }

  boolean mayHaveRun() {
    return subCommands.stream().anyMatch(SubCommand::mayHaveRun);
  }

  /** Returns the one reply, once every subcommand has its own: the first error, if there is any. */
  Reply reply() {
    if (merge == null) {
      return Objects.requireNonNull(subCommands.getFirst().reply);
    }
    List<Reply> replies = new ArrayList<>(subCommands.size());
    for (SubCommand subCommand : subCommands) {
      Reply reply = Objects.requireNonNull(subCommand.reply);
      if (reply.isError()) {
        return reply;
      }
      replies.add(reply);
    }
    return merge.apply(replies);
  }

  private static Reply mergeInKeyOrder(
      List<Reply> replies, Collection<List<Integer>> indexes, int count) {
    Reply[] values = new Reply[count];
    int replyIndex = 0;
    for (List<Integer> group : indexes) {
      List<Reply> groupValues = replies.get(replyIndex++).asList();
      for (int i = 0; i < group.size(); i++) {
        values[group.get(i)] = groupValues.get(i);
      }
    }
    return Reply.of(Arrays.asList(values));
  }

  private static Reply sum(List<Reply> replies) {
    return fold(replies, Long::sum);
  }

  private static Reply min(List<Reply> replies) {
    return fold(replies, Math::min);
  }

  /** Combines numbers, or lists of numbers element-wise. */
  private static Reply fold(List<Reply> replies, LongBinaryOperator operator) {
    if (replies.getFirst().type() != Reply.Type.ARRAY) {
      return Reply.of(replies.stream().mapToLong(Reply::asLong).reduce(operator).orElseThrow());
    }
    return Reply.of(
        IntStream.range(0, replies.getFirst().asList().size())
            .mapToObj(
                i -> fold(replies.stream().map(each -> each.asList().get(i)).toList(), operator))
            .toList());
  }

  private static Reply concatenate(List<Reply> replies) {
    return Reply.of(replies.stream().flatMap(each -> each.asList().stream()).toList());
  }

  private static Reply pickRandomNonNull(List<Reply> replies) {
    List<Reply> present = replies.stream().filter(each -> !each.isNull()).toList();
    return present.isEmpty()
        ? Reply.ofNull()
        : present.get(ThreadLocalRandom.current().nextInt(present.size()));
  }
}
