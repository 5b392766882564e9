package io.keyway.redis.toolkit;

import java.time.Duration;

/**
 * How a {@link WriteBehindCache} writes. Start from {@link #DEFAULT}.
 *
 * @param batchSize the most entries in one call of the writer, up to 1,000
 * @param maxBacklog the most keys that may be pending
 * @param retryDelay the delay after a key's failed write. It doubles each time, up to a minute
 * @param claimAfter how long a server may be unresponsive before another takes over its batch; at
 *     least a second
 */
public record WriteBehindOptions(
    int batchSize, int maxBacklog, Duration retryDelay, Duration claimAfter) {
  private static final int MAX_BATCH_SIZE = 1000;

  /** Batches of 100, a backlog of 10,000, a retry after a second and a takeover after 30. */
  public static final WriteBehindOptions DEFAULT =
      new WriteBehindOptions(100, 10_000, Duration.ofSeconds(1), Duration.ofSeconds(30));

  /** Checks the ranges. */
  public WriteBehindOptions {
    if (batchSize < 1 || batchSize > MAX_BATCH_SIZE) {
      throw new IllegalArgumentException(
          "batchSize must be from 1 to %s, but is %s".formatted(MAX_BATCH_SIZE, batchSize));
    }
    if (maxBacklog < 1) {
      throw new IllegalArgumentException("maxBacklog must be positive, but is " + maxBacklog);
    }
    if (retryDelay.compareTo(Duration.ofMillis(1)) < 0) {
      throw new IllegalArgumentException("retryDelay must be at least 1ms, but is " + retryDelay);
    }
    if (claimAfter.compareTo(Duration.ofSeconds(1)) < 0) {
      throw new IllegalArgumentException("claimAfter must be at least 1s, but is " + claimAfter);
    }
  }

  /** Returns a copy with this {@code batchSize}. */
  public WriteBehindOptions batchSize(int batchSize) {
    return new WriteBehindOptions(batchSize, maxBacklog, retryDelay, claimAfter);
  }

  /** Returns a copy with this {@code maxBacklog}. */
  public WriteBehindOptions maxBacklog(int maxBacklog) {
    return new WriteBehindOptions(batchSize, maxBacklog, retryDelay, claimAfter);
  }

  /** Returns a copy with this {@code retryDelay}. */
  public WriteBehindOptions retryDelay(Duration retryDelay) {
    return new WriteBehindOptions(batchSize, maxBacklog, retryDelay, claimAfter);
  }

  /** Returns a copy with this {@code claimAfter}. */
  public WriteBehindOptions claimAfter(Duration claimAfter) {
    return new WriteBehindOptions(batchSize, maxBacklog, retryDelay, claimAfter);
  }
}
