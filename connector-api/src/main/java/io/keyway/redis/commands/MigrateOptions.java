package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requirePositive;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import java.time.Duration;
import java.util.List;

/** The options of MIGRATE, as in {@code MigrateOptions.to(host, 6379, 0, timeout).copy()}. */
public final class MigrateOptions {
  final List<String> target;
  final Clauses clauses;

  private MigrateOptions(List<String> target, Clauses clauses) {
    this.target = target;
    this.clauses = clauses;
  }

  /**
   * Moves keys to a server's database, failing when it is idle for the timeout, which must be
   * positive.
   */
  public static MigrateOptions to(String host, int port, int database, Duration timeout) {
    // The empty key indicates that the keys follow KEYS.
    return new MigrateOptions(
        toStrings(host, port, "", database, requirePositive(toMillis(timeout), "timeout")),
        Clauses.NONE);
  }

  /** Keeps the keys on this server too: COPY. */
  public MigrateOptions copy() {
    return new MigrateOptions(target, clauses.with("COPY"));
  }

  /** Overwrites keys that exist on the target: REPLACE. */
  public MigrateOptions replace() {
    return new MigrateOptions(target, clauses.with("REPLACE"));
  }

  /** Authenticates to the target as the default user: AUTH. */
  public MigrateOptions auth(String password) {
    return new MigrateOptions(target, clauses.with("AUTH", password));
  }

  /** Authenticates to the target as a named user: AUTH2. */
  public MigrateOptions auth(String username, String password) {
    return new MigrateOptions(
        target, clauses.withGroup("AUTH", toStrings("AUTH2", username, password)));
  }
}
