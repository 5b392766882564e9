package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toEpochMillis;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import java.time.Duration;
import java.time.Instant;

/** What a claim records about its entries, as in {@code XClaimOptions.DEFAULT.retryCount(0)}. */
public final class XClaimOptions {
  /** Sets the last delivery time to now. */
  public static final XClaimOptions DEFAULT = new XClaimOptions(Clauses.NONE);

  final Clauses clauses;

  private XClaimOptions(Clauses clauses) {
    this.clauses = clauses;
  }

  /** Sets the entries' idle time, replacing any {@link #time}: IDLE. */
  public XClaimOptions idle(Duration idle) {
    return new XClaimOptions(clauses.withGroup("delivered", toStrings("IDLE", toMillis(idle))));
  }

  /** Sets the entries' last delivery time, replacing any {@link #idle}: TIME. */
  public XClaimOptions time(Instant time) {
    return new XClaimOptions(
        clauses.withGroup("delivered", toStrings("TIME", toEpochMillis(time))));
  }

  /** Sets the entries' delivery count: RETRYCOUNT. */
  public XClaimOptions retryCount(long count) {
    return new XClaimOptions(clauses.with("RETRYCOUNT", count));
  }

  /** Claims entries that are not pending too: FORCE. */
  public XClaimOptions force() {
    return new XClaimOptions(clauses.with("FORCE"));
  }

  /** Moves the group's last delivered id forward to this one: LASTID. */
  public XClaimOptions lastId(String id) {
    return new XClaimOptions(clauses.with("LASTID", id));
  }
}
