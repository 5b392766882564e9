package io.keyway.redis.toolkit.internal.lock;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ExtensionContext.ScheduledTask;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A held lock and its renewal.
 *
 * <p>It ends once, by release or loss. Until then the I/O thread has either a timer or a renewal
 * pending, and each starts the other. Neither outlasts the lease, so a loss is detected on time
 * however Redis fails.
 *
 * <p>A lost lock keeps its key until it is released: the holder may still be running, and the rest
 * of the lease is its time to stop.
 *
 * <p>At most one open {@link LockHandle} and any number of {@link LockTransaction}s reference it.
 * The last to drop its reference releases it.
 */
final class RenewingLock implements ExtensionContext.Resource {
  private static final System.Logger LOG = SafeLogger.getLogger(RenewingLock.class.getName());
  private static final int RENEWALS_PER_LEASE = 3;

  /** Retries become more frequent as the lease runs out, so that a late failover is not missed. */
  private static final int RETRIES_PER_REMAINING_LEASE = 20;

  private static final long MIN_RETRY_DELAY_NANOS = Duration.ofMillis(10).toNanos();

  private final ExtensionContext context;
  private final CallerContext caller;
  private final LockGrant grant;
  private final long fencingToken;
  private final long leaseNanos;

  // Guarded by this. No blocking call or application code runs under the monitor.
  private final List<Runnable> lossCallbacks = new ArrayList<>();
  private Deadline lease;
  private @Nullable ScheduledTask renewalTask;
  private boolean lost;
  private boolean keyLost;
  private boolean released;
  private boolean hasOpenHandle = true;
  private int transactionCount;

  private RenewingLock(
      ExtensionContext context,
      CallerContext caller,
      LockGrant grant,
      long fencingToken,
      Deadline lease) {
    this.context = context;
    this.caller = caller;
    this.grant = grant;
    this.fencingToken = fencingToken;
    this.leaseNanos = lease.nanos();
    this.lease = lease;
  }

  /**
   * Starts to renew {@code grant}.
   *
   * @throws RedisException if {@code lease} has expired or the scope is closed, after a release
   */
  static RenewingLock start(
      ExtensionContext context,
      CallerContext caller,
      LockGrant grant,
      long fencingToken,
      Deadline lease) {
    if (lease.remainingNanos() <= 0) {
      grant.releaseAsync();
      throw new RedisException(
          Reason.TIMEOUT, true, "acquiring " + grant + " took longer than leaseTime=" + lease);
    }
    RenewingLock lock = new RenewingLock(context, caller, grant, fencingToken, lease);
    try {
      context.register(lock);
      lock.scheduleRenewal();
      return lock;
    } catch (RedisException scopeClosed) {
      lock.releaseAsync();
      throw scopeClosed;
    }
  }

  Object getLockId() {
    return grant.getLockId();
  }

  CallerContext getCaller() {
    return caller;
  }

  long getFencingToken() {
    return fencingToken;
  }

  boolean isHeld() {
    return getRemainingNanos() > 0;
  }

  /** Closing the scope is not enough: the key excludes others for the rest of the lease. */
  synchronized boolean hasExpiredBeforeRelease() {
    return !released && (keyLost || lease.remainingNanos() <= 0);
  }

  private synchronized long getRemainingNanos() {
    return lost || released ? 0 : lease.remainingNanos();
  }

  // Renewal

  private synchronized void scheduleRenewal() {
    scheduleRenewalAfter(lease.remainingNanos() - leaseNanos + leaseNanos / RENEWALS_PER_LEASE);
  }

  private synchronized void scheduleRenewalAfter(long delayNanos) {
    if (!lost && !released) {
      renewalTask =
          context.schedule(
              Duration.ofNanos(Math.min(delayNanos, lease.remainingNanos())), this::renewLease);
    }
  }

  private void renewLease() {
    long remainingNanos = getRemainingNanos();
    if (remainingNanos <= 0) {
      markLost("no renewal succeeded within its lease time of " + Deadline.format(leaseNanos));
      return;
    }
    Deadline renewedLease = Deadline.after(leaseNanos);
    Duration timeout = Duration.ofNanos(Math.min(remainingNanos, leaseNanos / RENEWALS_PER_LEASE));
    var _ =
        grant
            .renew(timeout)
            .whenComplete((stillOwned, failure) -> {
              if (failure != null) {
                LOG.log(Level.DEBUG, () -> "could not renew " + grant, failure);
                scheduleRenewalAfter(
                    Math.max(
                        MIN_RETRY_DELAY_NANOS, getRemainingNanos() / RETRIES_PER_REMAINING_LEASE));
              } else if (stillOwned) {
                extendLease(renewedLease);
              } else {
                markKeyLost();
              }
            });
  }

  /** A late reply does not extend the lease, since {@link #isHeld} may have returned false. */
  private synchronized void extendLease(Deadline renewedLease) {
    if (isHeld()) {
      lease = renewedLease;
    }
    scheduleRenewal();
  }

  // Loss

  void addLossAction(Runnable action) {
    requireNonNull(action, "action");
    synchronized (this) {
      if (!lost) {
        if (!released) {
          Executor executor = context.callbackExecutor();
          lossCallbacks.add(() -> executor.execute(() -> runAndLogFailure(action)));
        }
        return;
      }
    }
    action.run();
  }

  private void runAndLogFailure(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "an onLost action of " + grant + " failed", e);
    }
  }

  @Override
  public void onScopeClosed() {
    markLost("its application, scope or factory has stopped");
  }

  private void markKeyLost() {
    synchronized (this) {
      keyLost = true;
    }
    markLost("its key has expired or has another owner");
  }

  private void markLost(String cause) {
    List<Runnable> callbacks;
    synchronized (this) {
      if (lost || released) {
        return;
      }
      lost = true;
      callbacks = List.copyOf(lossCallbacks);
      stopRenewing();
    }
    grant.stopRenewal();
    LOG.log(Level.WARNING, grant + " is lost: " + cause);
    callbacks.forEach(Runnable::run);
  }

  private synchronized void stopRenewing() {
    if (renewalTask != null) {
      renewalTask.cancel();
    }
    lossCallbacks.clear();
    context.unregister(this);
  }

  // References

  /** Adds a handle's reference, unless the lock has ended or already has an open handle. */
  synchronized boolean tryOpenHandle() {
    if (hasOpenHandle || !isHeld()) {
      return false;
    }
    hasOpenHandle = true;
    return true;
  }

  /** Returns whether that was the last reference. */
  synchronized boolean removeHandle() {
    hasOpenHandle = false;
    return transactionCount == 0;
  }

  synchronized void addTransaction() {
    transactionCount++;
  }

  /** Returns whether that was the last reference. */
  synchronized boolean removeTransaction() {
    return --transactionCount == 0 && !hasOpenHandle;
  }

  // Release

  /** Releases the lock in Redis, and returns whether it was held until now. */
  boolean release() {
    return endHold(grant::release);
  }

  /** Sends the release without waiting. If it fails, the lock expires. */
  void releaseAsync() {
    try {
      endHold(() -> {
        grant.releaseAsync();
        return true;
      });
    } catch (RedisException e) {
      logReleaseFailure(e);
    }
  }

  private boolean endHold(BooleanSupplier releaseCall) {
    if (!isHeld()) {
      // After a pause of the whole JVM, the holder can get here before the timer does.
      markLost("it was not renewed in time");
    }
    boolean wasHeld;
    synchronized (this) {
      if (released) {
        return false;
      }
      released = true;
      wasHeld = !lost;
      stopRenewing();
    }
    return releaseCall.getAsBoolean() && wasHeld;
  }

  void logReleaseFailure(RedisException failure) {
    LOG.log(
        Level.WARNING, grant + " may stay locked until its lease expires: " + failure.getMessage());
  }

  @Override
  public String toString() {
    return grant.toString();
  }
}
