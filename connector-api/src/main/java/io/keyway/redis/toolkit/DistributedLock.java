package io.keyway.redis.toolkit;

import io.keyway.redis.RedisException;
import java.time.Duration;
import java.util.Optional;

/**
 * A lock that all servers share. This object only names it: it is thread-safe, and has nothing to
 * close.
 *
 * <pre>{@code
 * try (HeldLock held = toolkit.lock("report").acquire(Duration.ofSeconds(10))) {
 *   reports.rebuild(held.fencingToken());
 * }
 * }</pre>
 *
 * <p>It is not reentrant: a holder that asks again waits for itself. A transaction that has
 * released it can acquire it again at once: see {@link HeldLock#release()}. An acquire that throws
 * holds nothing. If Redis granted the lock nevertheless, it is released or expires.
 */
public interface DistributedLock {
  /**
   * Acquires the lock, waiting up to {@code wait} for its release.
   *
   * @throws RedisException with reason {@code TIMEOUT} if {@code wait} elapsed, {@code INTERRUPTED}
   *     at an interrupt, or another if Redis failed
   */
  HeldLock acquire(Duration wait);

  /** As {@link #acquire}, but returns empty if {@code wait} elapsed. */
  Optional<HeldLock> tryAcquire(Duration wait);

  /** Acquires the lock if it is free now. */
  default Optional<HeldLock> tryAcquire() {
    return tryAcquire(Duration.ZERO);
  }
}
