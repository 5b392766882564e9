package io.keyway.redis.jca.tx.write;

import io.keyway.redis.Command;
import java.util.Set;

/** Classifies the commands that get special handling when a commit or Redis fails. */
public final class WriteKinds {
  private static final Set<String> EVICTIONS = Set.of("DEL", "UNLINK", "HDEL");
  private static final Set<String> OTHER_DELETES = Set.of("SREM", "ZREM", "XDEL", "GETDEL");
  private static final Set<String> PUBLISHES = Set.of("PUBLISH", "SPUBLISH");

  private WriteKinds() {}

  /** Returns whether {@code command} only invalidates cached data, so that an extra run is safe. */
  public static boolean isEviction(Command<?> command) {
    return EVICTIONS.contains(command.name());
  }

  public static boolean isDelete(Command<?> command) {
    return isEviction(command) || OTHER_DELETES.contains(command.name());
  }

  /** Returns whether {@code command} stores nothing, so that even a full server runs it. */
  public static boolean isDeleteOrPublish(Command<?> command) {
    return isDelete(command) || PUBLISHES.contains(command.name());
  }
}
