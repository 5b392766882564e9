package io.keyway.redis.toolkit;

import java.time.Duration;

/**
 * A limit that applies to each key separately, across all servers, by Redis's clock. It is
 * thread-safe, and has nothing to close.
 *
 * <pre>{@code
 * RateLimiter.Decision decision = logins.tryAcquire(userId);
 * if (!decision.allowed()) {
 *   throw new TooManyAttempts(decision.retryAfter());
 * }
 * }</pre>
 *
 * <p>When Redis fails, a call throws: the caller decides whether to admit the request. A call waits
 * for Redis for a second, or for {@code commandTimeout} if that is shorter. After a timeout the
 * factory's circuit breaker opens, and calls fail at once until Redis answers again.
 */
public interface RateLimiter {
  /**
   * The result of {@code tryAcquire}.
   *
   * @param allowed whether the permits were taken. A refusal takes none
   * @param remaining how many permits the key has left now
   * @param retryAfter zero if allowed, or else the time until that many permits are free, unless
   *     another caller takes them first
   */
  record Decision(boolean allowed, int remaining, Duration retryAfter) {}

  /** Takes one permit of this key, such as a user's id, if one is free. It does not wait. */
  default Decision tryAcquire(String key) {
    return tryAcquire(key, 1);
  }

  /**
   * Takes all of these permits or none.
   *
   * @throws IllegalArgumentException unless {@code permits} is between 1 and the limit
   */
  Decision tryAcquire(String key, int permits);

  /**
   * Returns a view whose calls wait for Redis for {@code timeout}. The default implementation, for
   * a test double, returns this limiter.
   */
  default RateLimiter withTimeout(Duration timeout) {
    return this;
  }
}
