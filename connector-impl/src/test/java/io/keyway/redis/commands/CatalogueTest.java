package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.keyway.redis.fixtures.RedisServer;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Checks that each server command has a typed method, and each typed method a test. */
class CatalogueTest {
  private static final Set<String> GROUPS =
      Set.of(
          "string",
          "generic",
          "hash",
          "list",
          "set",
          "sorted-set",
          "stream",
          "bitmap",
          "hyperloglog",
          "geo",
          "scripting");

  private static final Pattern FROM_OTHER_GROUPS =
      Pattern.compile("s?publish|ping|time|info|dbsize|slowlog\\|.*|memory\\|usage");

  private static final Map<String, String> EXCLUDED =
      Map.of(
          ".*\\|help", "text for people at a prompt",
          "pfdebug|pfselftest|xidmprecord", "internal to the server",
          "script\\|debug", "breaks the pairing of commands and replies",
          "georadius.*|b?rpoplpush|psetex|substr|z(rev)?rangebylex|zrevrangebyscore",
              "deprecated by Redis, though Valkey no longer says so");

  @Test
  void everyCommandOfTheDataGroupsHasAMethodOfItsName() {
    try (RedisServer server = RedisServer.start()) {
      assertThat(CommandDocs.of(server))
          .filteredOn(doc ->
              GROUPS.contains(doc.group()) || FROM_OTHER_GROUPS.matcher(doc.name()).matches())
          .filteredOn(doc -> !doc.deprecated())
          .map(CommandDocs.Doc::name)
          .hasSizeGreaterThan(150)
          .filteredOn(
              name -> EXCLUDED.keySet().stream().noneMatch(name::matches) && !hasMethod(name))
          .isEmpty();
    }
  }

  /** {@link Form} repeats each call of a case in the other forms and the varargs overload. */
  @Test
  void everyGeneratedMethodIsCalledByACase() {
    List<Method> called =
        new ClassFileImporter()
                .withImportOption(location -> location.contains("CommandsTest"))
                .importPackagesOf(CommandCases.class)
                .stream()
                .flatMap(type -> type.getMethodCallsFromSelf().stream())
                .filter(call -> call.getTargetOwner().isEquivalentTo(BlockingCommands.class))
                .flatMap(call -> call.getTarget().resolveMember().map(JavaMethod::reflect).stream())
                .map(method -> Overloads.choose(method, false))
                .toList();

    assertThat(Overloads.METHODS)
        .filteredOn(method -> !Set.of("execute", "codecs", "with").contains(method.getName()))
        .filteredOn(method -> !called.contains(Overloads.choose(method, false)))
        .isEmpty();
  }

  /** The method name is the command name, optionally followed by a capitalized suffix. */
  private static boolean hasMethod(String command) {
    Pattern name = Pattern.compile("(?i:" + command.replaceAll("[|_]", "") + ")([A-Z].*)?");
    return Overloads.METHODS.stream().anyMatch(method -> name.matcher(method.getName()).matches());
  }
}
