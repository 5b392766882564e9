package io.keyway.redis.pool;

import io.keyway.redis.util.Failure;

/**
 * Why a returned lease was closed.
 *
 * @param atNanos the {@link System#nanoTime()} of the failure
 */
public record ReturnFailure(Failure cause, long atNanos) {
  /** Returns the later of the two. */
  public ReturnFailure selectLater(ReturnFailure other) {
    return other.atNanos - atNanos > 0 ? other : this;
  }
}
