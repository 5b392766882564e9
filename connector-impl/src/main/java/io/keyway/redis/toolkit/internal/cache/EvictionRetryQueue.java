package io.keyway.redis.toolkit.internal.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Evictions that Redis has not confirmed. Each is resent until it succeeds or the old value must
 * have expired. A duplicate eviction costs at most one load. When the queue is full, a further
 * eviction purges its whole cache instead.
 */
final class EvictionRetryQueue {
  private static final System.Logger LOG = SafeLogger.getLogger(Cache.class.getName());
  private static final int MAX_PENDING_EVICTIONS = 10_000;
  private static final int MAX_BATCH_SIZE_PER_NODE = 128;
  private static final long RETRY_DELAY_NANOS = MILLISECONDS.toNanos(250);

  private record PendingEviction(
      String key,
      Command<?> command,
      CallerContext caller,
      RedisConnection connection,
      Deadline expiry) {}

  private final Map<String, PendingEviction> evictionsByKey = new ConcurrentHashMap<>();
  private final Map<CacheStats, CachePurge> purgesByCache = new ConcurrentHashMap<>();
  private final AtomicBoolean retrying = new AtomicBoolean();
  private final ExtensionContext context;

  EvictionRetryQueue(ExtensionContext context) {
    this.context = context;
    context.register(this::discardAll);
  }

  private void discardAll() {
    if (hasWork()) {
      LOG.log(
          Level.WARNING,
          "The factory closed with %s failed cache evictions and %s cache purges pending. The old values stay until they expire."
              .formatted(evictionsByKey.size(), purgesByCache.size()));
    }
    evictionsByKey.values().forEach(this::removeEviction);
    purgesByCache.clear();
  }

  private boolean hasWork() {
    return !evictionsByKey.isEmpty() || !purgesByCache.isEmpty();
  }

  /** Returns whether Redis may still hold a value of {@code entry} that was evicted. */
  boolean contains(CacheEntry entry) {
    // An empty map would still hash the key, on every hit.
    return hasWork()
        && (evictionsByKey.containsKey(entry.key()) || purgesByCache.containsKey(entry.stats()));
  }

  /** Returns false if the factory is closed. */
  boolean add(CacheEntry entry, CallerContext caller) {
    if (evictionsByKey.size() >= MAX_PENDING_EVICTIONS
        && !evictionsByKey.containsKey(entry.key())) {
      if (!purgesByCache.containsKey(entry.stats())) {
        entry.stats().recordPurge(MAX_PENDING_EVICTIONS);
      }
      return addPurge(entry.cache(), caller);
    }
    return addCommand(caller, entry.key(), entry.buildEvict(), entry.computeMaxLifetime());
  }

  /**
   * Resends an idempotent command until it succeeds or {@code timeout} has passed. It replaces any
   * other for {@code key}, which must be in its cluster slot. Returns false if the factory is
   * closed.
   */
  boolean addCommand(CallerContext caller, String key, Command<?> command, Duration timeout) {
    try {
      var eviction =
          new PendingEviction(
              key, command, caller, caller.openConnection(), Deadline.after(timeout));
      PendingEviction previous = evictionsByKey.put(key, eviction);
      if (previous != null) {
        previous.connection().close();
      }
      scheduleRetry(RETRY_DELAY_NANOS);
      return true;
    } catch (RedisException _) {
      return false;
    }
  }

  /** Returns false if the factory is closed. */
  boolean addPurge(CacheDefinition cache, CallerContext caller) {
    // Replaces a running purge, whose scan may have passed a key that was filled since.
    purgesByCache.put(cache.stats(), new CachePurge(cache.createClearRecord(), caller));
    try {
      scheduleRetry(RETRY_DELAY_NANOS);
      return true;
    } catch (RedisException _) {
      return false;
    }
  }

  private void scheduleRetry(long delayNanos) {
    if (hasWork() && retrying.compareAndSet(false, true)) {
      context.schedule(Duration.ofNanos(delayNanos), this::retryEvictions);
    }
  }

  private void retryEvictions() {
    AtomicBoolean anySucceeded = new AtomicBoolean();
    Map<String, Integer> countByNode = new HashMap<>();
    List<CompletableFuture<?>> results = new ArrayList<>();
    for (PendingEviction eviction : evictionsByKey.values()) {
      String node;
      try {
        node = eviction.caller().getNodeAddress(eviction.key());
      } catch (RedisException _) {
        removeEviction(eviction); // The factory is closed.
        continue;
      }
      if (eviction.expiry().remainingNanos() <= 0) {
        removeEviction(eviction);
      } else if (countByNode.merge(node, 1, Integer::sum) <= MAX_BATCH_SIZE_PER_NODE) {
        results.add(
            eviction
                .connection()
                .async()
                .execute(eviction.command())
                .thenRun(() -> {
                  removeEviction(eviction);
                  anySucceeded.set(true);
                }));
      }
    }
    purgesByCache.forEach((cache, purge) -> {
      if (purge.isObsolete()) {
        purgesByCache.remove(cache, purge);
        return;
      }
      results.add(
          purge
              .evictNextPage()
              .thenAccept(isLastPage -> {
                anySucceeded.set(true);
                if (isLastPage) {
                  purgesByCache.remove(cache, purge);
                }
              }));
    });
    var _ =
        CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
            .whenComplete((_, _) -> {
              retrying.set(false);
              scheduleRetry(anySucceeded.get() ? 0 : RETRY_DELAY_NANOS);
            });
  }

  private void removeEviction(PendingEviction eviction) {
    if (evictionsByKey.remove(eviction.key(), eviction)) {
      eviction.connection().close();
    }
  }
}
