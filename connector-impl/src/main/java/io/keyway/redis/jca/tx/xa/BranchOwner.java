package io.keyway.redis.jca.tx.xa;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The node that prepared a branch, and when.
 *
 * @param nodeId empty if that node has no data directory
 */
public record BranchOwner(String nodeId, long preparedMillis) {
  /** Returns null unless {@code text} is a result of {@link #format}. */
  static @Nullable BranchOwner parse(@Nullable String text) {
    String[] parts = String.valueOf(text).split(":", -1);
    return parts.length == 2 && parts[1].matches("[0-9]{1,18}")
        ? new BranchOwner(parts[0], Long.parseLong(parts[1]))
        : null;
  }

  String format() {
    return nodeId + ":" + preparedMillis;
  }

  public boolean isOtherThan(String otherNodeId) {
    return !nodeId.isEmpty() && !nodeId.equals(otherNodeId);
  }

  public Duration computeBranchAge() {
    return Duration.ofMillis(System.currentTimeMillis() - preparedMillis);
  }
}
