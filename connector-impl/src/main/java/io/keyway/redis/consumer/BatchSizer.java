package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;

/**
 * Decides how many entries to read: about as many as the bean handles in 100 ms. A slow bean thus
 * leaves the rest of the stream to other servers. Workers call {@link #recordDelivery}; the other
 * methods are for the consumer thread.
 */
final class BatchSizer {
  private static final long TARGET_NANOS = MILLISECONDS.toNanos(100);
  private static final long TARGET_BYTES = 4 << 20;

  private final int maxBatchSize;
  private long targetCount = 1;

  // The latest batch, until it has been measured.
  private int lastEntryCount;
  private long lastByteCount;
  private long lastReadNanos;

  // The deliveries that have ended since the previous measurement. Guarded by this.
  private long deliveryCount;
  private long totalDeliveryNanos;

  BatchSizer(int maxBatchSize) {
    this.maxBatchSize = maxBatchSize;
  }

  /** Returns the size of the next batch. Call it once the workers have taken the last batch. */
  int computeNextSize(int idleWorkers) {
    if (lastEntryCount > 0) {
      long limitByTime = measureLimitByTime(idleWorkers);
      long limitByBytes = lastEntryCount * TARGET_BYTES / Math.max(lastByteCount, 1);
      targetCount =
          Math.min(Math.max(targetCount, 2L * lastEntryCount), Math.min(limitByTime, limitByBytes));
      lastEntryCount = 0;
    }
    return Math.clamp(Math.max(targetCount, idleWorkers), 0, maxBatchSize);
  }

  /**
   * Returns the higher of two lower bounds. The time since the read also counts round trips, and
   * alone would shrink the batch to one entry on a slow network. The time inside deliveries does
   * not, but applies only to the workers that are idle now.
   */
  private synchronized long measureLimitByTime(int idleWorkers) {
    long limitByElapsedTime =
        lastEntryCount * TARGET_NANOS / Math.max(System.nanoTime() - lastReadNanos, 1);
    long limitByDeliveryTime =
        deliveryCount == 0
            ? 0
            : idleWorkers * TARGET_NANOS / Math.max(totalDeliveryNanos / deliveryCount, 1);
    deliveryCount = 0;
    totalDeliveryNanos = 0;
    return Math.max(limitByElapsedTime, limitByDeliveryTime);
  }

  synchronized void recordDelivery(long durationNanos) {
    deliveryCount++;
    totalDeliveryNanos += durationNanos;
  }

  void recordBatch(List<ConsumedEntry> batch) {
    lastEntryCount = batch.size();
    lastByteCount = batch.stream().mapToLong(ConsumedEntry::bytes).sum();
    lastReadNanos = System.nanoTime();
  }

  void reset() {
    targetCount = 1;
    lastEntryCount = 0;
  }
}
