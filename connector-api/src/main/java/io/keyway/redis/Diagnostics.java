package io.keyway.redis;

import java.time.Duration;
import java.util.Optional;

/**
 * A snapshot of a factory's metrics, summed over its servers and logins. A lease here is a pooled
 * socket that one connection uses exclusively.
 */
public interface Diagnostics {
  /** Returns the shared sockets that are open or opening, draining ones included. */
  int sharedSockets();

  /** Returns the commands on shared sockets that are queued or await their reply. */
  int pendingCommands();

  /** Returns the pool's sockets in every state; at most {@code maxLeases} per server and login. */
  int pooledSockets();

  /** Returns the pool's sockets that a borrower holds. */
  int leased();

  /** Returns the pool's sockets that are reset and available for leasing. */
  int idle();

  /** Returns the callers who are waiting for a lease. */
  int waiters();

  /** Returns how many callers timed out waiting for a lease, or exceeded {@code maxWaiters}. */
  long refusedLeases();

  /** Returns how many leases were held for longer than {@code longLeaseThreshold}. */
  long longLeases();

  /** Returns how many returned leases were reset and kept. */
  long resets();

  /** Returns how many returned leases were closed instead, for whatever reason. */
  long discards();

  /** Returns how many of the discards were failures to reset a socket. The count saturates. */
  long returnFailures();

  /** Returns the latest of those failures. */
  Optional<RedisException> lastReturnFailure();

  /** Returns how many calls, pipelines and transactions failed with reason {@code TIMEOUT}. */
  long timeouts();

  /**
   * Returns how many calls, pipelines and transactions ended without their reply, and {@linkplain
   * RedisException#mayHaveRun() may have run}.
   */
  long unknownOutcomes();

  /** Returns how many replies took longer than {@code slowCallThreshold}. */
  long slowCalls();

  /** Returns the number of replies in the last minute, which {@link #latency} is computed from. */
  long recentCalls();

  /**
   * Returns a percentile of the last minute's reply latencies, or zero if there were no replies. It
   * overestimates by at most 12.5%. Blocking commands are excluded, and a transaction or a window
   * of a pipeline counts as one call.
   *
   * @param percentile from 0 to 100, as in {@code latency(99.9)}
   */
  Duration latency(double percentile);

  /** Returns the open subscriptions, each of which has at most one socket. */
  int subscriptions();

  /** Returns the subscriptions that have lost their socket or a topic and are resubscribing. */
  int interruptedSubscriptions();

  /** Returns how many messages were dropped for being oversized, or because a backlog was full. */
  long droppedMessages();

  /** Returns how many messages were skipped because their codec failed. */
  long undecodableMessages();

  /**
   * Returns how often the writes given to {@code onCommit()} were not applied in full at a commit,
   * or with an unknown outcome. Each failure is also logged.
   */
  long failedCommits();
}
