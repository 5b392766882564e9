package io.keyway.redis.commands;

import io.keyway.redis.Command;

/** The encoded ends of a {@link ScoreRange} or {@link LexRange}. */
final class Bounds {
  private final String kind;
  private final byte[] min;
  private final byte[] max;

  Bounds(String kind, byte[] min, byte[] max) {
    this.kind = kind;
    this.min = min;
    this.max = max;
  }

  /** For the commands that accept only one kind of range. */
  <K, V> Command.Builder<K, V> addTo(Command.Builder<K, V> command) {
    return command.arg(min).arg(max);
  }

  /** For ZRANGE and ZRANGESTORE, which take the upper bound first with REV. */
  <K, V> Command.Builder<K, V> addTo(Command.Builder<K, V> command, SortOrder order) {
    return switch (order) {
      case ASC -> command.arg(min).arg(max).arg(kind);
      case DESC -> command.arg(max).arg(min).arg(kind).arg("REV");
    };
  }
}
