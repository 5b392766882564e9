package io.keyway.redis.cdi.coordination;

import org.jspecify.annotations.Nullable;

/** The last run of a {@code RunOnce} job on any node. Each value is null before the first run. */
public interface JobMXBean {
  /** Returns the process ID and host name of the node that ran it. */
  @Nullable String getLastNode();

  /** Returns when it started, by Redis's clock, in ISO 8601. */
  @Nullable String getLastStartTime();

  /** Returns when it ended, or null if it has not. */
  @Nullable String getLastEndTime();

  /**
   * Returns {@code RUNNING}, {@code SUCCEEDED}, {@code FAILED: } with the exception's class, {@code
   * ROLLED_BACK}, or {@code UNKNOWN} if the transaction's outcome is.
   */
  @Nullable String getLastResult();
}
