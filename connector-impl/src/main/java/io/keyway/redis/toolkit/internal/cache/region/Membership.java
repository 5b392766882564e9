package io.keyway.redis.toolkit.internal.cache.region;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One node's lease on a region cache. It keeps the cache consistent when an invalidation is lost.
 *
 * <p>Entries are valid for one <i>epoch</i>. A heartbeat extends this member's lease, and returns
 * the epoch and the earliest deadline of all members. The member reads entries of that epoch until
 * that deadline. A member that has lost an invalidation is <i>dirty</i>: its next heartbeat starts
 * a new epoch. Its commit waits for the deadline of its last heartbeat, since other members may use
 * the old epoch until then.
 *
 * <p>A heartbeat carries an absolute deadline, so one that arrives late extends nothing. After a
 * failure, heartbeats extend nothing until one has succeeded, so that commits wait once per outage.
 * A member whose lease has been expired for {@code partitionTimeout} is dropped, with a new epoch.
 *
 * <p>The monitor guards all mutable fields. Heartbeats run one at a time, on the I/O thread.
 */
final class Membership {
  private static final System.Logger LOG = SafeLogger.getLogger(Cache.class.getName());
  private static final Script HEARTBEAT =
      Script.fromResource(Membership.class, "clock.lua", "heartbeat.lua");
  private static final int HEARTBEATS_PER_LEASE = 6;
  private static final long KEY_TTL_MILLIS = DAYS.toMillis(1);
  private static final long NO_EXTENSION = 0;
  private static final long LEAVE = -1;

  /**
   * The result of a heartbeat.
   *
   * @param epochNanos when this member learned of the epoch; older snapshots must not be stored
   * @param socketLossCount a later loss may be a restart that restored invalidated entries
   */
  record View(
      CallerContext caller, String epoch, long epochNanos, long expiryNanos, long socketLossCount) {
    boolean hasLostSocket() {
      return caller.getSocketLossCount() != socketLossCount;
    }
  }

  /** What was known when a heartbeat was sent. */
  private record Attempt(
      long sentNanos, boolean extendsLease, long dirtyCount, long socketLossCount) {}

  private final ExtensionContext context;
  private final String key;
  private final String memberId = OwnerTokens.generateToken();
  private final long leaseNanos;
  private final long partitionTimeoutNanos;
  private final RedisClock clock = new RedisClock();

  private volatile @Nullable View view;
  private volatile boolean closed;
  private List<String> knownMembers = List.of();
  private long dirtyCount;
  private long reportedDirtyCount;

  /** Whether the last heartbeat succeeded, so that the next may extend the lease. */
  private boolean connected;

  /** The last time at which a heartbeat failed, or null. */
  private @Nullable Long lastFailureNanos;

  /** No other member relies on this member's lease after this time. */
  private long leaseEndNanos = System.nanoTime();

  /** A write to the server where an invalidation failed. It must succeed before an extension. */
  private @Nullable Command<?> pendingProbe;

  private boolean bypassLogged;

  Membership(ExtensionContext context, String key, Duration leaseTime, Duration partitionTimeout) {
    this.context = context;
    this.key = key;
    this.leaseNanos = leaseTime.toNanos();
    this.partitionTimeoutNanos = partitionTimeout.toNanos();
  }

  /** Starts the heartbeats. The future completes when the first lease is granted, or has failed. */
  CompletableFuture<Void> start(CallerContext caller) {
    return runHeartbeat(caller);
  }

  /** Returns null unless the cache may be used now. */
  @Nullable View findValidView() {
    View current = view;
    return current != null && current.expiryNanos() - System.nanoTime() > 0 && !closed
        ? current
        : null;
  }

  /** Returns whether an invalidation is to be sent. If not, it is recorded as lost. */
  synchronized boolean shouldSendInvalidation() {
    if (closed || leaseEndNanos - System.nanoTime() > 0) {
      return true;
    }
    markDirty();
    return false;
  }

  /** Has the next heartbeat discard all entries, and stops using them until then. */
  synchronized void markDirty() {
    dirtyCount++;
    View current = view;
    if (current != null) {
      view =
          new View(
              current.caller(),
              current.epoch(),
              current.epochNanos(),
              System.nanoTime(),
              current.socketLossCount());
    }
  }

  /** Records a lost invalidation, and blocks until no member can read the entry any more. */
  void awaitLeaseEnd(Command<?> probe) {
    long endNanos;
    synchronized (this) {
      markDirty();
      pendingProbe = probe;
      endNanos = leaseEndNanos;
    }
    boolean interrupted = false;
    while (endNanos - System.nanoTime() > 0) {
      LockSupport.parkNanos(endNanos - System.nanoTime());
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private CompletableFuture<Void> runHeartbeat(CallerContext caller) {
    if (closed) {
      return completedFuture(null);
    }
    return sendPendingProbe(caller)
        .thenCompose(_ -> sendHeartbeat(caller))
        .handle((needsExtension, failure) -> {
          if (failure != null) {
            recordFailure(failure instanceof CompletionException ? failure.getCause() : failure);
          }
          return failure == null && needsExtension;
        })
        .thenCompose(needsExtension -> {
          if (needsExtension) {
            return runHeartbeat(caller);
          }
          context.schedule(
              Duration.ofNanos(leaseNanos / HEARTBEATS_PER_LEASE),
              () -> {
                var _ = runHeartbeat(caller);
              });
          return completedFuture(null);
        });
  }

  private synchronized CompletableFuture<?> sendPendingProbe(CallerContext caller) {
    Command<?> probe = pendingProbe;
    return probe == null
        ? completedFuture(null)
        : sendCommand(caller, probe).thenRun(() -> clearProbe(probe)).exceptionally(_ -> null);
  }

  @SuppressWarnings("ReferenceEquality") // Each failure has a command of its own.
  private synchronized void clearProbe(Command<?> probe) {
    if (pendingProbe == probe) {
      pendingProbe = null;
    }
  }

  /** The future tells whether a heartbeat that extends the lease is to follow immediately. */
  private synchronized CompletableFuture<Boolean> sendHeartbeat(CallerContext caller) {
    if (closed) {
      return completedFuture(false);
    }
    long socketLossCount = caller.getSocketLossCount();
    View current = view;
    if (current != null && current.socketLossCount() != socketLossCount) {
      markDirty();
    }
    var attempt =
        new Attempt(
            System.nanoTime(), connected && pendingProbe == null, dirtyCount, socketLossCount);
    long deadlineMicros = NO_EXTENSION;
    if (attempt.extendsLease()) {
      deadlineMicros = clock.toLowerBound(attempt.sentNanos() + leaseNanos);
      extendLeaseEnd(attempt.sentNanos());
    }
    return sendCommand(caller, buildHeartbeat(deadlineMicros))
        .thenApply(reply -> processReply(caller, attempt, reply));
  }

  private void extendLeaseEnd(long startNanos) {
    leaseEndNanos = startNanos + leaseNanos + leaseNanos / RedisClock.DRIFT_DIVISOR;
  }

  private Command<List<Reply>> buildHeartbeat(long deadlineMicros) {
    // After an outage, the other members get partitionTimeout to reconnect.
    boolean mayDropMembers =
        lastFailureNanos == null || System.nanoTime() - lastFailureNanos > partitionTimeoutNanos;
    return Command.named("EVAL")
        .script(HEARTBEAT)
        .arg(1)
        .key(key)
        .arg(memberId)
        .arg(deadlineMicros)
        .arg(dirtyCount != reportedDirtyCount ? 1 : 0)
        .arg(mayDropMembers ? NANOSECONDS.toMicros(partitionTimeoutNanos) : -1)
        .arg(KEY_TTL_MILLIS)
        .args(knownMembers)
        .returning(Reply::asList);
  }

  private synchronized boolean processReply(
      CallerContext caller, Attempt attempt, List<Reply> reply) {
    long nowNanos = System.nanoTime();
    long redisMicros = reply.get(0).asLong();
    String epoch = Objects.requireNonNull(reply.get(1).asString());
    long validityNanos = (reply.get(2).asLong() - redisMicros) * 1000;
    knownMembers = reply.get(3).asList().stream().map(Reply::asString).toList();
    reportedDirtyCount = attempt.dirtyCount();
    if (clock.addSample(redisMicros, attempt.sentNanos(), nowNanos)) {
      dirtyCount++;
    }
    if (!connected) {
      extendLeaseEnd(nowNanos); // The others may not have known this member until now.
    }
    // A member that started during an outage is unknown until its first heartbeat.
    boolean recovering = lastFailureNanos != null && nowNanos - lastFailureNanos < leaseNanos / 2;
    boolean usable = !recovering && dirtyCount == reportedDirtyCount;
    View previous = view;
    view =
        new View(
            caller,
            epoch,
            previous != null && previous.epoch().equals(epoch) ? previous.epochNanos() : nowNanos,
            attempt.sentNanos() + (usable ? validityNanos : 0),
            attempt.socketLossCount());
    if (attempt.extendsLease()) {
      logState(validityNanos > 0 ? null : "the lease of a node has expired");
    }
    boolean needsExtension = !connected;
    connected = true;
    return needsExtension;
  }

  /** Records that Redis could not be reached. */
  synchronized void recordFailure(@Nullable Throwable failure) {
    connected = false;
    lastFailureNanos = System.nanoTime();
    if (!closed) {
      logState(String.valueOf(failure));
    }
  }

  private void logState(@Nullable String bypassCause) {
    if (bypassCause != null && !bypassLogged) {
      LOG.log(Level.WARNING, "The cache " + key + " is bypassed: " + bypassCause);
    } else if (bypassCause == null && bypassLogged) {
      LOG.log(Level.INFO, "The cache " + key + " is in use again");
    }
    bypassLogged = bypassCause != null;
  }

  /** Stops the heartbeats and ends the lease, so that the others need not wait for this member. */
  synchronized CompletableFuture<?> leave() {
    View current = view;
    boolean wasClosed = closed;
    closed = true;
    return wasClosed || current == null
        ? completedFuture(null)
        : sendCommand(current.caller(), buildHeartbeat(LEAVE));
  }

  boolean isClosed() {
    return closed;
  }

  private static <T> CompletableFuture<T> sendCommand(CallerContext caller, Command<T> command) {
    try {
      RedisConnection connection = caller.openRenewalConnection();
      return connection.async().execute(command).whenComplete((_, _) -> connection.close());
    } catch (RedisException e) {
      return failedFuture(e);
    }
  }
}
