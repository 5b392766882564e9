package io.keyway.redis.routing;

import io.keyway.redis.Command;
import io.keyway.redis.util.Deadline;
import java.util.EnumSet;
import java.util.Set;

/** One entry of the {@link CommandTable}. */
public final class CommandSpec {
  public enum Trait {
    READ,
    WRITE,
    /** Cannot use a shared socket. */
    LEASE,
    /** Exists for its effect on later commands of the same socket. */
    STATE,
    /** Sets state that RESET does not clear, so that its socket is not reused. */
    OUTLIVES_RESET,
    /** Runs at once inside MULTI instead of being queued. */
    UNQUEUED,
    /** Must not follow another command on the wire: Redis 8 would drop its error. */
    LOGIN,
    /** Covers only the writes that were made on its own socket. */
    CONFIRMS_WRITES,
    /** Takes and returns a cursor that is valid only on the server process that issued it. */
    CURSOR,
    /** Blocks for the seconds in its first argument. */
    WAIT_SECONDS_FIRST,
    /** Blocks for the seconds in its fourth argument. */
    WAIT_SECONDS_FOURTH,
    /** Blocks for the seconds in its fifth argument. */
    WAIT_SECONDS_FIFTH,
    /** Blocks for the seconds in its last argument. */
    WAIT_SECONDS_LAST,
    /** Blocks for the milliseconds in its last argument. */
    WAIT_MILLIS_LAST,
    /** Blocks, and so takes a lease, only if it has a BLOCK option. */
    WAIT_OPTION,
    /** Is not in the table, so only the server can say whether it blocks. */
    MAY_BLOCK,
    /** Is added to {@link #MAY_BLOCK} if the caller set a timeout, which then always applies. */
    EXPLICIT_TIMEOUT,
    /** Refused: belongs to the subscription API. */
    SUBSCRIPTION,
    /** Refused: is not answered by exactly one reply. */
    UNPAIRED
  }

  private static final double NANOS_PER_SECOND = 1e9;
  private static final double NANOS_PER_MILLI = 1e6;

  private final EnumSet<Trait> traits;
  private final KeySpec keys;
  private final CommandRequirements withoutWait;

  CommandSpec(Set<Trait> traits, KeySpec keys) {
    this.traits = EnumSet.copyOf(traits);
    this.keys = keys;
    this.withoutWait = new CommandRequirements(this.traits, 0);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public KeySpec keys() {
    return keys;
  }

  CommandRequirements resolveRequirements(Command<?> command) {
    if (has(Trait.WAIT_SECONDS_FIRST)) {
      return withServerWait(command, 1, NANOS_PER_SECOND);
    } else if (has(Trait.WAIT_SECONDS_FOURTH)) {
      return withServerWait(command, 4, NANOS_PER_SECOND);
    } else if (has(Trait.WAIT_SECONDS_FIFTH)) {
      return withServerWait(command, 5, NANOS_PER_SECOND);
    } else if (has(Trait.WAIT_SECONDS_LAST)) {
      return withServerWait(command, command.size() - 1, NANOS_PER_SECOND);
    } else if (has(Trait.WAIT_MILLIS_LAST)) {
      return withServerWait(command, command.size() - 1, NANOS_PER_MILLI);
    }
    int block = has(Trait.WAIT_OPTION) ? ArgumentReader.findStreamOption(command, "BLOCK") : -1;
    return block < 0 ? withoutWait : withServerWait(command, block + 1, NANOS_PER_MILLI);
  }

  private CommandRequirements withServerWait(Command<?> command, int index, double nanosPerUnit) {
    double wait = ArgumentReader.readNumber(command, index);
    long nanos =
        wait == 0
            ? Deadline.FOREVER
            : (long) Math.min(wait * nanosPerUnit, (double) Deadline.FOREVER);
    return withoutWait
        .and(CommandRequirements.LEASE)
        .and(new CommandRequirements(traits, Math.max(1, nanos)));
  }
}
