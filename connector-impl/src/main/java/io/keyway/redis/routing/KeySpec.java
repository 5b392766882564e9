package io.keyway.redis.routing;

import io.keyway.redis.Command;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a command's keys are. In the command table:
 *
 * <ul>
 *   <li>{@code -}: it has none
 *   <li>{@code 1}, {@code 1..2}, {@code 1..-1}: an index or a range; -1 is the last argument
 *   <li>{@code count@2}: argument 2 says how many keys follow it
 *   <li>{@code /2} after a range or count: every second argument
 *   <li>{@code store@5}: after a STORE or STOREDIST option, from argument 5 on
 *   <li>{@code streams}: the first half of what follows STREAMS
 *   <li>{@code a+b}: both
 * </ul>
 */
public interface KeySpec {
  /** Returns the indexes of the keys. Those that a malformed command lacks are left out. */
  IntStream findIndexes(Command<?> command);

  default List<byte[]> extractKeys(Command<?> command) {
    return findIndexes(command)
        .takeWhile(i -> i < command.size())
        .mapToObj(command::argument)
        .toList();
  }

  /** One key at a fixed index: the fast path for most commands, used on every cluster call. */
  record Single(int index) implements KeySpec {
    @Override
    public IntStream findIndexes(Command<?> command) {
      return IntStream.of(index).filter(i -> i < command.size());
    }

    @Override
    public List<byte[]> extractKeys(Command<?> command) {
      return index < command.size() ? List.of(command.argument(index)) : List.of();
    }
  }

  static KeySpec parse(String text) {
    if (text.matches("\\d+")) {
      return new Single(Integer.parseInt(text));
    }
    List<KeySpec> parts = Arrays.stream(text.split("\\+")).map(KeySpec::parsePart).toList();
    return command ->
        parts.stream()
            .flatMapToInt(part -> part.findIndexes(command).takeWhile(i -> i < command.size()));
  }

  private static KeySpec parsePart(String text) {
    int step = text.endsWith("/2") ? 2 : 1;
    String[] tokens = text.replace("/2", "").split("@|\\.\\.", -1);
    return switch (tokens[0]) {
      case "-" -> command -> IntStream.empty();
      case "streams" -> KeySpec::streams;
      case "count" -> countPrefixed(Integer.parseInt(tokens[1]), step);
      case "store" -> storeDestination(Integer.parseInt(tokens[1]));
      default ->
          range(Integer.parseInt(tokens[0]), Integer.parseInt(tokens[tokens.length - 1]), step);
    };
  }

  static KeySpec range(int first, int last, int step) {
    return command ->
        IntStream.iterate(
            first, i -> i <= (last < 0 ? command.size() + last : last), i -> i + step);
  }

  private static KeySpec countPrefixed(int countIndex, int step) {
    return command ->
        IntStream.iterate(countIndex + 1, i -> i + step)
            .limit((long) Math.max(0, ArgumentReader.readNumber(command, countIndex)));
  }

  private static KeySpec storeDestination(int from) {
    return command -> {
      int destination = -1;
      for (int i = from; i < command.size() - 1; i++) {
        // What follows an option is skipped, since a key or pattern may itself be called STORE.
        switch (ArgumentReader.readKeyword(command, i)) {
          case "STORE", "STOREDIST" -> destination = ++i;
          case "BY", "GET" -> i++;
          default -> {}
        }
      }
      return destination < 0 ? IntStream.empty() : IntStream.of(destination);
    };
  }

  private static IntStream streams(Command<?> command) {
    int first = ArgumentReader.findStreamOption(command, "STREAMS") + 1;
    return first == 0
        ? IntStream.empty()
        : IntStream.range(first, first + (command.size() - first) / 2);
  }
}
