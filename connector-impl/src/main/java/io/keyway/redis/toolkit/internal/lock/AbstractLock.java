package io.keyway.redis.toolkit.internal.lock;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.keys.RangeChecks;
import io.keyway.redis.util.Deadline;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of an acquire that does not depend on the servers: checks and the transaction. */
abstract class AbstractLock implements DistributedLock {
  private static final long MIN_LEASE_MILLIS = 100;

  final ExtensionContext context;
  final Namespace namespace;
  final String key;
  final long leaseMillis;

  /** Identifies the factory's {@link LockTransaction}. */
  private final Object transactionKey;

  AbstractLock(
      ExtensionContext context,
      Object transactionKey,
      Namespace namespace,
      String name,
      Duration leaseTime) {
    this.context = context;
    this.transactionKey = transactionKey;
    this.namespace = namespace;
    this.key = namespace.buildKey("lock", name);
    this.leaseMillis =
        RangeChecks.checkDuration("leaseTime", leaseTime, MIN_LEASE_MILLIS).toMillis();
  }

  /** Returns the {@link LockGrant#getLockId} of this lock's grants. */
  abstract Object getLockId();

  /** Returns null if another holder still has the lock at {@code deadline}. */
  abstract @Nullable RenewingLock acquireInRedis(CallerContext caller, Deadline deadline);

  @Override
  public HeldLock acquire(Duration wait) {
    return tryAcquire(wait)
        .orElseThrow(() ->
            new RedisException(
                Reason.TIMEOUT,
                false,
                LockScripts.describeLock(key)
                    + " was not acquired within wait="
                    + Deadline.format(NANOSECONDS.convert(wait))));
  }

  @Override
  public Optional<HeldLock> tryAcquire(Duration wait) {
    if (wait.isNegative()) {
      throw new IllegalArgumentException("the wait must not be negative, but is " + wait);
    }
    context.checkBlockingAllowed("acquiring a lock");
    context.checkOpen();
    Deadline deadline = Deadline.after(NANOSECONDS.convert(wait));
    CallerContext caller = context.resolveCaller();
    LockTransaction transaction = LockTransaction.join(caller, transactionKey);
    RenewingLock retainedLock =
        transaction == null ? null : transaction.reacquireLock(getLockId(), caller);
    return Optional.ofNullable(
            retainedLock != null ? retainedLock : acquireInRedis(caller, deadline))
        .map(lock -> new LockHandle(lock, transactionKey, transaction));
  }
}
