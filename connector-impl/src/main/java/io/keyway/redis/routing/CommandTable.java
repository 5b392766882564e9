package io.keyway.redis.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.util.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says how each command is routed, typed and raw alike. The entries are in commands.txt. */
public final class CommandTable {
  private static final CommandSpec UNKNOWN =
      new CommandSpec(Set.of(Trait.WRITE, Trait.LEASE, Trait.MAY_BLOCK), KeySpec.parse("-"));
  private static final CommandSpec DECLARED_SHAREABLE =
      new CommandSpec(Set.of(Trait.WRITE), KeySpec.parse("-"));

  /** The specs of one command name, so that a call needs a single look-up. */
  private static final class Entry {
    @Nullable CommandSpec spec;
    final Map<String, CommandSpec> subcommands = new HashMap<>();
  }

  /** By command name. Not modified after class initialization. */
  private static final Map<String, Entry> ENTRIES = load();

  public static final CommandTable DEFAULT = new CommandTable(Set.of());

  private final Set<String> sharedCommands;

  /** {@code sharedCommands} applies only to commands that the table does not list. */
  public CommandTable(Set<String> sharedCommands) {
    this.sharedCommands = sharedCommands;
  }

  /** Returns the socket requirements of {@code command}, or throws if it may not be sent. */
  public CommandRequirements resolveRequirements(Command<?> command) {
    CommandSpec spec = findSpec(command);
    if (spec == null) {
      boolean declared = command.isDeclaredShareable() || sharedCommands.contains(command.name());
      spec = declared ? DECLARED_SHAREABLE : UNKNOWN;
    } else if (spec.has(Trait.SUBSCRIPTION)) {
      throw newUnpairedException(command, "Use RedisConnectionFactory.subscribe().");
    } else if (spec.has(Trait.UNPAIRED)) {
      throw newUnpairedException(command, "Use the server's command-line client for it.");
    }
    return spec.resolveRequirements(command);
  }

  public static @Nullable CommandSpec findSpec(Command<?> command) {
    Entry entry = ENTRIES.get(command.name());
    if (entry == null) {
      return null;
    }
    return entry.subcommands.isEmpty()
        ? entry.spec
        : entry.subcommands.getOrDefault(ArgumentReader.readKeyword(command, 1), entry.spec);
  }

  private static RedisException newUnpairedException(Command<?> command, String advice) {
    boolean hasSubcommands = !requireNonNull(ENTRIES.get(command.name())).subcommands.isEmpty();
    String name =
        hasSubcommands
            ? command + " " + ArgumentReader.readKeyword(command, 1)
            : command.toString();
    return Failure.refused(name + " would break the pairing of commands and replies. " + advice);
  }

  private static Map<String, Entry> load() {
    Map<String, Entry> entries = new HashMap<>();
    for (String line : readLines()) {
      String[] tokens = line.split(":? +", -1);
      Set<Trait> traits =
          Arrays.stream(tokens[0].toUpperCase(Locale.ROOT).split(","))
              .map(Trait::valueOf)
              .collect(toSet());
      CommandSpec spec = new CommandSpec(traits, KeySpec.parse(tokens[1]));
      for (int i = 2; i < tokens.length; i++) {
        String[] names = tokens[i].split("\\|", 2);
        Entry entry = entries.computeIfAbsent(names[0], _ -> new Entry());
        if (names.length == 1) {
          entry.spec = spec;
        } else {
          entry.subcommands.put(names[1], spec);
        }
      }
    }
    return entries;
  }

  private static List<String> readLines() {
    try (InputStream in = requireNonNull(CommandTable.class.getResourceAsStream("commands.txt"))) {
      return new String(in.readAllBytes(), UTF_8)
          .replaceAll("\\R +", " ")
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
