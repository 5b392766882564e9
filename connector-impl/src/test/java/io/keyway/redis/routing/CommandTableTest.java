package io.keyway.redis.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.routing.CommandSpec.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Compares commands.txt with what the live server says about each of its commands. */
class CommandTableTest {
  private static final Map<String, String> UNLISTED =
      Map.of(
          "pfdebug|pfselftest|restore-asking|sflush|trimslots|hotkeys.*|clusterscan|bitconvert|bitroarop",
          "for operators and the server itself, so the default of a lease is right",
          "post|host:",
          "traps for HTTP requests",
          "stralgo",
          "removed in Redis 7.0");

  private static final Map<String, String> OTHER_KEYS =
      Map.of(
          "migrate", "runs on a lease, on the node that the caller chose",
          "s(un)?subscribe", "refused before any routing");

  /** Commands whose keys no fixed positions describe. Names of options also serve as keys here. */
  private static final List<String> MOVABLE_KEYS =
      List.of(
          "EVAL s 2 a b c",
          "EVAL_RO s 2 a b c",
          "EVALSHA s 1 a b",
          "EVALSHA_RO s 1 a b",
          "FCALL f 2 a b c",
          "FCALL_RO f 1 a b",
          "LMPOP 2 a b LEFT",
          "BLMPOP 0 2 a b LEFT",
          "ZMPOP 2 a b MIN",
          "BZMPOP 0 2 a b MIN",
          "MSETEX 2 a 1 b 2 PX 5",
          "SINTERCARD 2 a b LIMIT 1",
          "SDIFFCARD 2 a b LIMIT 1",
          "SUNIONCARD 2 a b LIMIT 1",
          "ZINTERCARD 2 a b LIMIT 1",
          "ZDIFF 2 a b WITHSCORES",
          "ZINTER 2 a b WEIGHTS 1 2",
          "ZUNION 2 a b WEIGHTS 1 2",
          "ZDIFFSTORE d 2 a b",
          "ZINTERSTORE d 2 a b WEIGHTS 1 2",
          "ZUNIONSTORE d 2 a b WEIGHTS 1 2",
          "SORT a LIMIT 0 1 STORE d",
          "SORT store ALPHA",
          "SORT a GET store ALPHA",
          "SORT_RO a ALPHA",
          "GEORADIUS a 0 0 1 km STORE d",
          "GEORADIUSBYMEMBER a store 1 km STOREDIST d",
          "XREAD COUNT 1 STREAMS a b 0 0",
          "XREADGROUP GROUP g c BLOCK 1 STREAMS block b > >");

  @AutoClose static final RedisServer server = RedisServer.start();
  private static final List<Info> commands = new ArrayList<>();

  private record Info(String name, long arity, List<?> flags, long firstKey) {
    /** Returns a call with distinct arguments, and with extra ones if it is variadic. */
    Command<Reply> sample() {
      List<String> arguments = new ArrayList<>(List.of(name.split("\\|")));
      while (arguments.size() < (arity > 0 ? arity : 4 - arity)) {
        arguments.add("argument" + arguments.size());
      }
      return Command.of(arguments.toArray(String[]::new));
    }

    CommandSpec spec() {
      return CommandTable.findSpec(sample());
    }

    boolean isIn(Map<String, String> exclusions) {
      return exclusions.keySet().stream().anyMatch(name::matches);
    }
  }

  @BeforeAll
  static void loadServerCommands() {
    collect((List<?>) server.call("COMMAND"));
  }

  private static void collect(List<?> descriptions) {
    for (Object description : descriptions) {
      List<?> fields = (List<?>) description;
      if (fields.size() > 9
          && fields.get(9) instanceof List<?> subcommands
          && !subcommands.isEmpty()) {
        collect(subcommands);
      } else {
        commands.add(
            new Info(
                (String) fields.get(0),
                (Long) fields.get(1),
                (List<?>) fields.get(2),
                (Long) fields.get(3)));
      }
    }
  }

  @Test
  void everyCommandIsListed() {
    assertThat(commands)
        .hasSizeGreaterThan(200)
        .filteredOn(info -> info.spec() == null && !info.isIn(UNLISTED))
        .map(Info::name)
        .isEmpty();
  }

  @Test
  void serverWriteCommandsHaveTheWriteTrait() {
    assertNone(info -> info.flags().contains("write") && !info.spec().has(Trait.WRITE));
  }

  @Test
  void serverReadCommandsHaveTheReadTrait() {
    assertNone(info ->
        info.flags().contains("readonly") && info.firstKey() > 0 && !info.spec().has(Trait.READ));
  }

  @Test
  void blockingCommandsHaveAWaitTrait() {
    server.assumeAtLeast("7.0");
    // Not every version flags WAIT and WAITAOF.
    assertNone(info ->
        hasWaitTrait(info.spec())
            != (info.flags().contains("blocking") || info.name().startsWith("wait")));
  }

  @Test
  void fixedKeysAreWhereTheServerFindsThem() {
    // Before 7.0 the server describes a command with subcommands as one.
    assertNone(info ->
        !info.flags().contains("movablekeys")
            && !info.isIn(OTHER_KEYS)
            && !info.name().matches("object|xinfo|xgroup|memory|debug")
            && !keysInTable(info.sample()).equals(fixedKeys(info)));
  }

  @Test
  void movableKeysAreWhereTheServerFindsThem() {
    List<Command<Reply>> samples =
        MOVABLE_KEYS.stream().map(line -> Command.of(line.split(" "))).toList();
    assertNone(info ->
        info.flags().contains("movablekeys")
            && !info.isIn(OTHER_KEYS)
            && !info.name().equals("memory")
            && samples.stream().noneMatch(sample -> sample.name().equalsIgnoreCase(info.name())));

    assertThat(samples)
        .filteredOn(sample ->
            commands.stream().anyMatch(info -> sample.name().equalsIgnoreCase(info.name())))
        .allSatisfy(sample ->
            assertThat(keysOnServer(sample))
                .containsExactlyInAnyOrderElementsOf(keysInTable(sample)));
  }

  private static void assertNone(Predicate<Info> isMismatch) {
    assertThat(commands)
        .filteredOn(info -> info.spec() != null && isMismatch.test(info))
        .map(Info::name)
        .isEmpty();
  }

  private static boolean hasWaitTrait(CommandSpec spec) {
    return Stream.of(Trait.values())
        .anyMatch(trait -> trait.name().startsWith("WAIT_") && spec.has(trait));
  }

  private static List<String> fixedKeys(Info info) {
    if (info.name().equals("spublish")) {
      return List.of("argument1"); // Routed by its channel, which GETKEYS does not count.
    }
    return info.firstKey() == 0 ? List.of() : keysOnServer(info.sample());
  }

  private static List<String> keysOnServer(Command<?> command) {
    Stream<String> arguments =
        IntStream.range(0, command.size()).mapToObj(i -> argument(command, i));
    Object keys =
        server.call(
            Stream.concat(Stream.of("COMMAND", "GETKEYS"), arguments).toArray(String[]::new));
    return ((List<?>) keys).stream().map(String.class::cast).toList();
  }

  private static List<String> keysInTable(Command<?> command) {
    return CommandTable.findSpec(command)
        .keys()
        .findIndexes(command)
        .mapToObj(i -> argument(command, i))
        .toList();
  }

  private static String argument(Command<?> command, int index) {
    return new String(command.argument(index), UTF_8);
  }
}
