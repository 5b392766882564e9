package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requirePositive;
import static io.keyway.redis.commands.ArgumentFormat.toEpochMillis;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.ArgumentFormat.toSecondsRoundedUp;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** How to restore a key, as in {@code RestoreOptions.DEFAULT.replace()}. */
public final class RestoreOptions {
  /** No expiry, and an error if the key exists. */
  public static final RestoreOptions DEFAULT = new RestoreOptions(0, Clauses.NONE);

  final long ttl;
  final Clauses clauses;

  private RestoreOptions(long ttl, Clauses clauses) {
    this.ttl = ttl;
    this.clauses = clauses;
  }

  /** Makes the key expire after a positive time. */
  public RestoreOptions expireIn(Duration timeToLive) {
    return new RestoreOptions(
        requirePositive(toMillis(timeToLive), "timeToLive"),
        clauses.withGroup("ABSTTL", List.of()));
  }

  /** Makes the key expire at a time: ABSTTL. */
  public RestoreOptions expireAt(Instant time) {
    return new RestoreOptions(toEpochMillis(time), clauses.with("ABSTTL"));
  }

  /** Overwrites a key that exists: REPLACE. */
  public RestoreOptions replace() {
    return new RestoreOptions(ttl, clauses.with("REPLACE"));
  }

  /** Sets how long the key counts as unused, replacing any {@link #frequency}: IDLETIME. */
  public RestoreOptions idleTime(Duration idle) {
    return new RestoreOptions(
        ttl, clauses.withGroup("use", toStrings("IDLETIME", toSecondsRoundedUp(idle))));
  }

  /** Sets the key's access counter, from 0 to 255, replacing any {@link #idleTime}: FREQ. */
  public RestoreOptions frequency(int frequency) {
    return new RestoreOptions(ttl, clauses.withGroup("use", toStrings("FREQ", frequency)));
  }
}
