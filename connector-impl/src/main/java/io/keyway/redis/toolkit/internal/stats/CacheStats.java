package io.keyway.redis.toolkit.internal.stats;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.util.LogThrottle;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The counters and failure log of one named cache. */
public final class CacheStats {
  private static final System.Logger LOG = SafeLogger.getLogger(Cache.class.getName());
  private static final long WARNING_INTERVAL_NANOS = MINUTES.toNanos(1);

  public final String name;
  public final String keyPrefix;
  public final LongAdder hits = new LongAdder();
  public final LongAdder misses = new LongAdder();
  public final LongAdder loads = new LongAdder();

  private final LongAdder failures = new LongAdder();
  private final LongAdder failedEvictions = new LongAdder();
  private final LogThrottle logThrottle = new LogThrottle(WARNING_INTERVAL_NANOS);
  private final LogThrottle writeLogThrottle = new LogThrottle(WARNING_INTERVAL_NANOS);
  private final String logPrefix;

  public CacheStats(String name, String keyPrefix) {
    this.name = name;
    this.keyPrefix = keyPrefix;
    this.logPrefix = "The cache \"" + name.replaceAll("\\p{Cc}", "?") + "\"";
  }

  public void recordHit() {
    hits.increment();
  }

  public void recordMiss() {
    misses.increment();
  }

  /** An outage fails every call, so at most one failure per minute is logged. */
  public void recordFailure(String cause) {
    failures.increment();
    if (logThrottle.tryAcquire(System.nanoTime())) {
      LOG.log(
          Level.WARNING, logPrefix + " falls back on its loader (logged once a minute): " + cause);
    }
  }

  public void recordEvictionFailure(String cause, boolean willRetry) {
    failedEvictions.increment();
    String consequence = willRetry ? "keeps trying" : "leaves the old value to expire";
    LOG.log(Level.WARNING, logPrefix + " could not evict a key, and " + consequence + ": " + cause);
  }

  public void recordWriteFailure(String cause, @Nullable Throwable exception) {
    failures.increment();
    if (writeLogThrottle.tryAcquire(System.nanoTime())) {
      LOG.log(
          Level.WARNING,
          logPrefix + " retries a pending write (logged once a minute): " + cause,
          exception);
    }
  }

  public void recordPurge(int maxPendingEvictions) {
    LOG.log(
        Level.WARNING,
        logPrefix
            + " is bypassed until all its entries have been evicted, since over "
            + maxPendingEvictions
            + " evictions have failed");
  }

  public static Cache.Counts sumCounts(Cache.Counts first, Cache.Counts second) {
    return new Cache.Counts(
        first.hits() + second.hits(),
        first.misses() + second.misses(),
        first.loads() + second.loads(),
        first.failures() + second.failures(),
        first.failedEvictions() + second.failedEvictions());
  }

  public Cache.Counts getCounts() {
    return new Cache.Counts(
        hits.sum(), misses.sum(), loads.sum(), failures.sum(), failedEvictions.sum());
  }
}
