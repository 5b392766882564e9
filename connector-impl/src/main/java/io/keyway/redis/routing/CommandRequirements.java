package io.keyway.redis.routing;

import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.util.Deadline;
import java.util.EnumSet;

/**
 * The socket requirements of the commands in one request.
 *
 * @param traits those of any of the commands; never changed
 * @param waitNanos for how long the server may block them, which adds to their timeout
 */
public record CommandRequirements(EnumSet<Trait> traits, long waitNanos) {
  public static final CommandRequirements NONE =
      new CommandRequirements(EnumSet.noneOf(Trait.class), 0);
  public static final CommandRequirements LEASE =
      new CommandRequirements(EnumSet.of(Trait.LEASE), 0);
  public static final CommandRequirements EXPLICIT_TIMEOUT =
      new CommandRequirements(EnumSet.of(Trait.EXPLICIT_TIMEOUT), 0);

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public CommandRequirements and(CommandRequirements other) {
    if (other.waitNanos == 0 && traits.containsAll(other.traits)) {
      return this;
    }
    EnumSet<Trait> both = EnumSet.copyOf(traits);
    both.addAll(other.traits);
    return new CommandRequirements(both, Math.min(Deadline.FOREVER, waitNanos + other.waitNanos));
  }

  /** Inside MULTI nothing blocks. */
  public CommandRequirements withoutWait() {
    if (waitNanos == 0 && !has(Trait.MAY_BLOCK)) {
      return this;
    }
    EnumSet<Trait> remaining = EnumSet.copyOf(traits);
    remaining.remove(Trait.MAY_BLOCK);
    return new CommandRequirements(remaining, 0);
  }

  public Deadline createDeadline(long timeoutNanos) {
    return Deadline.after(timeoutNanos + waitNanos);
  }
}
