package io.keyway.redis.util;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The latencies that one loop has seen in the last minute, in slices of time that drop out one by
 * one. Only that loop records, so a call costs one plain increment. Any thread may read, and may
 * miss the very latest calls.
 */
public final class LatencyWindow {
  /** A slice lasts 8.6 seconds, so the window is 60 to 69 seconds long. */
  private static final int SLICE_BITS = 33;

  private static final int SLICES = 8;

  private static final class Slice {
    final long number;
    final int[] counts = new int[LatencyHistogram.BUCKETS];

    Slice(long number) {
      this.number = number;
    }
  }

  private final AtomicReferenceArray<@Nullable Slice> slices = new AtomicReferenceArray<>(SLICES);

  /** On the loop. */
  private @Nullable Slice current;

  public void record(long latencyNanos, long nowNanos) {
    long number = nowNanos >> SLICE_BITS;
    Slice slice = current;
    if (slice == null || slice.number != number) {
      slice = new Slice(number);
      current = slice;
      slices.set(Math.floorMod(number, SLICES), slice);
    }
    slice.counts[LatencyHistogram.bucketOf(latencyNanos)]++;
  }

  public LatencyHistogram read(long nowNanos) {
    long[] sum = new long[LatencyHistogram.BUCKETS];
    for (int i = 0; i < SLICES; i++) {
      Slice slice = slices.get(i);
      if (slice != null && (nowNanos >> SLICE_BITS) - slice.number < SLICES) {
        for (int bucket = 0; bucket < sum.length; bucket++) {
          sum[bucket] += slice.counts[bucket];
        }
      }
    }
    return new LatencyHistogram(sum);
  }
}
