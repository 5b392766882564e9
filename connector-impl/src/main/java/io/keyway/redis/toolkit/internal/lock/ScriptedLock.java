package io.keyway.redis.toolkit.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.internal.expiry.ExpirySweeper;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.util.Deadline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Acquires a lock. {@link RenewingLock} then renews and releases it.
 *
 * <p>A waiter misses no release, because it subscribes first, and then makes an attempt that either
 * succeeds or sets the lock's waiter flag in the same script. It misses no expiry, because that
 * attempt also returns the holder's remaining lease, which bounds the wait.
 */
public final class ScriptedLock extends AbstractLock {
  private final LockWaitQueue waitQueue;
  private final ExpirySweeper sweeper;

  public ScriptedLock(
      ExtensionContext context,
      LockWaitQueue waitQueue,
      ExpirySweeper sweeper,
      Namespace namespace,
      String name,
      Duration leaseTime) {
    super(context, waitQueue, namespace, name, leaseTime);
    this.waitQueue = waitQueue;
    this.sweeper = sweeper;
  }

  @Override
  Object getLockId() {
    return key;
  }

  @Override
  @Nullable RenewingLock acquireInRedis(CallerContext caller, Deadline deadline) {
    return new Acquisition(caller, deadline).run();
  }

  /** One call's attempts. */
  private final class Acquisition {
    private final LockScripts scripts = new LockScripts(key, leaseMillis);
    private final Deadline deadline;
    private final CallerContext caller;

    /** As of the latest attempt that failed. */
    private long holderRemainingNanos;

    Acquisition(CallerContext caller, Deadline deadline) {
      this.caller = caller;
      this.deadline = deadline;
    }

    @Nullable RenewingLock run() {
      caller.checkEvictionPolicy(key);
      boolean mayWait = deadline.nanos() > 0;
      // Without this, a thread that releases and acquires in a loop would starve the waiters.
      boolean mustQueue = mayWait && waitQueue.hasWaiters(key);
      RenewingLock heldLock = mustQueue ? null : attemptAcquire(false);
      return heldLock == null && mayWait ? acquireQueued() : heldLock;
    }

    private @Nullable RenewingLock acquireQueued() {
      try (LockWaitQueue.Waiter waiter = waitQueue.addWaiter(key, caller)) {
        context.register(waiter);
        try {
          return attemptUntilDeadline(waiter);
        } finally {
          context.unregister(waiter);
        }
      }
    }

    private @Nullable RenewingLock attemptUntilDeadline(LockWaitQueue.Waiter waiter) {
      do {
        long waitNanos = Deadline.FOREVER;
        if (waiter.isHead()) {
          waiter.ensureSubscribed();
          RenewingLock heldLock = attemptAcquire(true);
          if (heldLock != null) {
            return heldLock;
          }
          waitNanos = holderRemainingNanos;
        }
        waiter.awaitSignal(Math.min(waitNanos, deadline.remainingNanos()));
        context.checkOpen();
      } while (deadline.remainingNanos() > 0);
      return null;
    }

    private @Nullable RenewingLock attemptAcquire(boolean waiting) {
      RedisConnection connection = caller.openRenewalConnection();
      // Counted from before the call, so that it expires here no later than in Redis.
      Deadline lease = Deadline.after(MILLISECONDS.toNanos(leaseMillis));
      RenewingLock heldLock = null;
      try {
        long reply = runAcquireScript(connection, waiting);
        if (reply <= 0) {
          // Redis keeps a key throughout its last millisecond.
          holderRemainingNanos = MILLISECONDS.toNanos(1 - reply);
          return null;
        }
        var grant = new SingleServerGrant(caller, connection, scripts);
        heldLock = RenewingLock.start(context, caller, grant, reply, lease);
        return heldLock;
      } finally {
        if (heldLock == null) {
          connection.close();
        }
      }
    }

    private long runAcquireScript(RedisConnection connection, boolean waiting) {
      try {
        long reply = scripts.acquire(connection, waiting);
        sweeper.recordWrite(namespace, caller);
        return reply;
      } catch (RedisException e) {
        sweeper.recordFailedWrite(namespace, caller, e);
        if (e.mayHaveRun()) {
          var _ = scripts.releaseAsync(connection);
        }
        throw e;
      }
    }
  }
}
