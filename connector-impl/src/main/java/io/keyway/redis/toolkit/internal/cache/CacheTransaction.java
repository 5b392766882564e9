package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fills, puts, evictions and clears that are deferred until one Jakarta transaction completes.
 * A transaction timeout completes it from another thread.
 *
 * <p>They are not {@code onCommit()} writes. Those may run before the database's commit, when a
 * reader would reload the old row, and in a cluster they must share a slot.
 */
final class CacheTransaction implements TransactionListener {
  /** The estimated heap size of the objects for one key. */
  private static final long ENTRY_OVERHEAD_BYTES = 128;

  record PendingFill(LoadPermit permit, Reply value) {}

  /**
   * A null {@code token} has the entry evicted, although the transaction itself reads the value.
   */
  private record PendingPut(@Nullable String token, Reply value) {}

  /** The latest {@link System#nanoTime()} at which the transaction can have begun. */
  final long startNanos;

  private final CacheStore store;
  private final CallerContext caller;
  private final int maxBytes;

  // Guarded by this.
  private final Map<String, PendingFill> fills = new LinkedHashMap<>();
  private final Map<String, CacheEntry> evictions = new LinkedHashMap<>();

  /** Each put's entry is also in {@link #evictions}. */
  private final Map<String, PendingPut> puts = new HashMap<>();

  private final Map<CacheStats, CacheDefinition> clears = new LinkedHashMap<>();
  private long fillBytes;
  private long evictionBytes;
  private boolean completed;

  CacheTransaction(CacheStore store, CallerContext caller, int maxBytes) {
    long ageNanos = caller.getTransactionAge().toNanos();
    this.startNanos = System.nanoTime() - ageNanos;
    this.store = store;
    this.caller = caller;
    this.maxBytes = maxBytes;
  }

  /** Returns whether the transaction has put or evicted the entry, or cleared its cache. */
  synchronized boolean hasChange(CacheEntry entry) {
    return evictions.containsKey(entry.key()) || clears.containsKey(entry.stats());
  }

  synchronized @Nullable Reply getPutValue(CacheEntry entry) {
    PendingPut put = puts.get(entry.key());
    return put == null ? null : put.value();
  }

  synchronized @Nullable PendingFill getFill(CacheEntry entry) {
    return fills.get(entry.key());
  }

  /** Returns false if the fill is rejected. The caller must then abandon {@code permit}. */
  synchronized boolean tryAddFill(LoadPermit permit, Reply value) {
    String key = permit.entry().key();
    if (fills.containsKey(key) || !tryReserveBytes(key, value)) {
      return false;
    }
    fills.put(key, new PendingFill(permit, value));
    return true;
  }

  private boolean tryReserveBytes(String key, Reply value) {
    byte[] bytes = value.asBytes();
    long sizeBytes = ENTRY_OVERHEAD_BYTES + key.length() + (bytes == null ? 0L : bytes.length);
    if (completed || fillBytes + sizeBytes > maxBytes) {
      return false;
    }
    fillBytes += sizeBytes;
    return true;
  }

  /** Call {@link #addEviction} first. That remains if the value exceeds the size limit. */
  synchronized void addPut(CacheEntry entry, @Nullable String token, Reply value) {
    if (tryReserveBytes(entry.key(), value)) {
      puts.put(entry.key(), new PendingPut(token, value));
    }
  }

  synchronized void addClear(CacheDefinition cache) {
    clears.put(cache.stats(), cache);
    puts.keySet().removeIf(key -> key.startsWith(cache.stats().keyPrefix));
  }

  synchronized void addEviction(CacheEntry entry) {
    puts.remove(entry.key());
    if (evictions.containsKey(entry.key())) {
      return;
    }
    long sizeBytes = ENTRY_OVERHEAD_BYTES + entry.key().length();
    if (evictionBytes + sizeBytes > maxBytes) {
      throw new RedisException(
          Reason.LIMIT_EXCEEDED,
          false,
          "the transaction holds %s evictions, and maxOnCommitBytes is %s"
              .formatted(evictions.size(), maxBytes));
    }
    evictionBytes += sizeBytes;
    evictions.put(entry.key(), entry);
  }

  @Override
  public void afterCompletion(Outcome outcome) {
    store.executeWrites(caller, collectWrites(outcome));
    if (outcome != Outcome.ROLLED_BACK) {
      getClears().forEach(this::clearCache);
    }
  }

  private synchronized List<CacheDefinition> getClears() {
    return List.copyOf(clears.values());
  }

  private void clearCache(CacheDefinition cache) {
    try {
      store.clearOrRetry(caller, cache);
    } catch (RedisException _) {
      // It has been logged, and is retried.
    }
  }

  private CacheWrite createChange(CacheEntry entry, Outcome outcome) {
    PendingPut put = outcome == Outcome.COMMITTED ? puts.get(entry.key()) : null;
    return put == null || put.token() == null
        ? store.createEviction(entry, caller, _ -> {})
        : store.createPut(entry, put.token(), put.value(), caller, _ -> {});
  }

  /** When the outcome is unknown, evicting is safe and storing is not. */
  private synchronized List<CacheWrite> collectWrites(Outcome outcome) {
    completed = true;
    List<CacheWrite> writes = new ArrayList<>();
    if (outcome != Outcome.ROLLED_BACK) {
      evictions.values().forEach(entry -> writes.add(createChange(entry, outcome)));
    }
    for (PendingFill fill : fills.values()) {
      boolean shouldPublish = outcome == Outcome.COMMITTED && !hasChange(fill.permit().entry());
      writes.addAll(
          shouldPublish
              ? fill.permit().publish(fill.value(), store, caller)
              : fill.permit().abandon());
    }
    return writes;
  }
}
