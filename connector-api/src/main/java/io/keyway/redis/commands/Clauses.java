package io.keyway.redis.commands;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The immutable contents of an option type. Mutually exclusive options use the same group, so that
 * the later one replaces the earlier.
 */
final class Clauses {
  static final Clauses NONE = new Clauses(Map.of());

  private final Map<String, List<String>> byGroup;

  private Clauses(Map<String, List<String>> byGroup) {
    this.byGroup = byGroup;
  }

  /** Sets an option that excludes no other, with its keyword as its group. */
  Clauses with(Object... clause) {
    return withGroup(clause[0].toString(), ArgumentFormat.toStrings(clause));
  }

  Clauses withGroup(String group, List<String> clause) {
    Map<String, List<String>> copy = new LinkedHashMap<>(byGroup);
    copy.put(group, clause);
    return new Clauses(copy);
  }

  List<String> toList() {
    return byGroup.values().stream().flatMap(List::stream).toList();
  }
}
