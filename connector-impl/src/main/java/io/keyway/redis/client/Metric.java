package io.keyway.redis.client;

/**
 * The one definition of each metric in a {@link DiagnosticsSnapshot}. MBeans and WildFly's
 * statistics show whatever is listed here.
 */
public enum Metric {
  SHARED_SOCKETS(Kind.GAUGE, "Shared sockets that are open or opening."),
  PENDING_COMMANDS(
      Kind.GAUGE,
      "The queue depth: commands on shared sockets that are queued or await their reply."),
  POOLED_SOCKETS(Kind.GAUGE, "Sockets of the lease pool, in every state."),
  LEASED(Kind.GAUGE, "Sockets that a borrower holds."),
  IDLE(Kind.GAUGE, "Sockets that are clean and ready to lend."),
  WAITERS(Kind.GAUGE, "Callers who are waiting for a lease."),
  REFUSED_LEASES(
      Kind.COUNTER, "Callers who got no lease within acquireTimeout, or found maxWaiters reached."),
  LONG_LEASES(Kind.COUNTER, "Leases that were held for longer than longLeaseThreshold."),
  RESETS(Kind.COUNTER, "Returned leases that were reset and kept."),
  DISCARDS(Kind.COUNTER, "Returned leases that were closed instead."),
  RETURN_FAILURES(Kind.COUNTER, "Discards that were failures to clean a socket."),
  TIMEOUTS(Kind.COUNTER, "Calls, pipelines and transactions that timed out."),
  UNKNOWN_OUTCOMES(
      Kind.COUNTER,
      "Calls, pipelines and transactions that ended without their reply, and may have run."),
  SLOW_CALLS(Kind.COUNTER, "Replies that took longer than slowCallThreshold."),
  FAILED_COMMITS(
      Kind.COUNTER,
      "Commits whose onCommit() writes were not applied in full, or with an unknown outcome."),
  SUBSCRIPTIONS(Kind.GAUGE, "Open subscriptions."),
  INTERRUPTED_SUBSCRIPTIONS(
      Kind.GAUGE, "Subscriptions that are trying to get their socket or a topic back."),
  DROPPED_MESSAGES(
      Kind.COUNTER, "Messages dropped for being oversized, or because a backlog was full."),
  UNDECODABLE_MESSAGES(Kind.COUNTER, "Messages skipped because their codec failed.");

  private enum Kind {
    /** A current value. */
    GAUGE,
    /** A cumulative count. It outlives the client that counted it. */
    COUNTER
  }

  private final Kind kind;
  private final String description;

  Metric(Kind kind, String description) {
    this.kind = kind;
    this.description = description;
  }

  public boolean isTotal() {
    return kind == Kind.COUNTER;
  }

  /** Returns what it counts, as plain text for an administrator. */
  public String description() {
    return description;
  }
}
