package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.commands.ScanPage;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.util.Deadline;
import java.util.concurrent.CompletableFuture;

/**
 * Evicts every entry of one cache, a page of SCAN at a time, in place of a failed clear, or of
 * failed evictions that are too many to remember. Its steps run one after another.
 */
final class CachePurge {
  /** Keeps a page's evictions well within the default {@code maxPendingCommands}. */
  private static final int SCAN_COUNT = 256;

  private final CacheEntry sampleEntry;
  private final CallerContext caller;
  private final Deadline expiry;
  private volatile String cursor = ScanPage.START;

  CachePurge(CacheEntry sampleEntry, CallerContext caller) {
    this.sampleEntry = sampleEntry;
    this.caller = caller;
    this.expiry = Deadline.after(sampleEntry.computeMaxLifetime());
  }

  /** Returns whether every value that was stored when this purge began has expired by now. */
  boolean isObsolete() {
    return expiry.remainingNanos() <= 0;
  }

  /** The future gives true after the last page. A failure restarts the scan. */
  CompletableFuture<Boolean> evictNextPage() {
    RedisConnection connection;
    try {
      connection = caller.openConnection();
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }

    CacheDefinition cache = sampleEntry.cache();
    CompletableFuture<?> recorded =
        cursor.equals(ScanPage.START)
            ? connection.async().execute(cache.createClearRecord().buildEvict())
            : CompletableFuture.completedFuture(null);
    return recorded
        .thenCompose(_ -> connection.async().scanPage(cursor, cache.createScanOptions(SCAN_COUNT)))
        .thenCompose(page -> evictPage(connection, page))
        .whenComplete((_, failure) -> {
          connection.close();
          if (failure != null) {
            cursor =
                ScanPage.START; // After a failover, the cursor means nothing to the new server.
          }
        });
  }

  private CompletableFuture<Boolean> evictPage(RedisConnection connection, ScanPage<String> page) {
    return CompletableFuture.allOf(
            page.elements().stream()
                .map(key -> new CacheEntry(key, sampleEntry.cache()))
                .map(entry -> connection.async().execute(entry.buildClear()))
                .toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> {
          cursor = page.cursor();
          return page.isLast();
        });
  }
}
