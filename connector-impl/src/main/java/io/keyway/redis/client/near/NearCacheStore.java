package io.keyway.redis.client.near;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.config.TopologyKind;
import io.keyway.redis.pool.Node;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.util.Deadline;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The replies that one client caches, by key. It is thread-safe.
 *
 * <p>An invalidation can arrive before the reader has stored the reply that it invalidates. So a
 * reader reserves the key's entry before it sends the read, an invalidation removes the entry, and
 * a reply is stored only in the same entry that was reserved for it. An entry is valid only while
 * the tracker that read it is alive and its server still has the key.
 */
final class NearCacheStore {
  private static final long NO_SUCH_KEY = -2;

  private final Cache<BytesKey, NearCacheEntry> entries;
  private final Map<Node, NearCacheTracker> trackers = new ConcurrentHashMap<>();
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder clears = new LongAdder();

  /** When a slot moves, no invalidation is sent for its nonexistent keys. */
  private final boolean cachesMissingKeys;

  NearCacheStore(Settings settings) {
    this.cachesMissingKeys = settings.get(Setting.TOPOLOGY) != TopologyKind.CLUSTER;
    this.entries =
        Caffeine.newBuilder()
            .executor(Runnable::run) // The default is the common pool, which outlives the adapter.
            .maximumWeight(settings.get(Setting.MAX_NEAR_CACHE_BYTES))
            .weigher((BytesKey key, NearCacheEntry entry) -> entry.weight())
            .build();
  }

  /** Returns the cached reply to a read whose key is on this node, if there is one. */
  @Nullable Reply getIfPresent(Command<?> command, @Nullable Node node) {
    // Check the tracker first: its sync may invalidate an entry that was looked up earlier.
    NearCacheTracker tracker = node == null ? null : trackers.get(node);
    boolean current = tracker != null && tracker.isUpToDate();
    NearCacheEntry entry = current ? entries.getIfPresent(new BytesKey(command.argument(1))) : null;
    boolean valid = entry != null && entry.isValidFor(tracker);
    Reply reply = entry != null && valid ? entry.getReply(command) : null;
    (reply != null ? hits : misses).increment();
    return reply;
  }

  /** Reads with tracking and caches the reply. Returns null if the caller must read untracked. */
  @Nullable Reply fetch(Command<?> command, Node node, Deadline deadline) {
    NearCacheTracker tracker = trackers.get(node);
    if (tracker == null || !tracker.isAlive()) {
      return null;
    }
    BytesKey key = new BytesKey(command.argument(1));
    NearCacheEntry reserved = reserve(key, tracker);
    NearCacheTracker.ReadResult result = tracker.read(command, deadline);
    if (result == null || Redirect.of(result.reply()) != null) {
      return null;
    }
    if (result.isSuccessful() && (cachesMissingKeys || result.ttlMillis() != NO_SUCH_KEY)) {
      entries
          .asMap()
          .computeIfPresent(
              key,
              (_, entry) -> {
                if (entry == reserved) {
                  entry.add(command, result);
                }
                return entry;
              });
    }
    return result.reply();
  }

  private NearCacheEntry reserve(BytesKey key, NearCacheTracker tracker) {
    return entries
        .asMap()
        .compute(
            key,
            (_, entry) ->
                entry != null && entry.isValidFor(tracker)
                    ? entry
                    : new NearCacheEntry(key, tracker));
  }

  /** Begins to track the node, unless that is under way or has failed too recently. */
  void track(Node node) {
    NearCacheTracker previous = trackers.get(node);
    if (previous == null || previous.isDueForReplacement()) {
      replace(node, previous);
    }
  }

  private synchronized void replace(Node node, @Nullable NearCacheTracker previous) {
    if (trackers.get(node) == previous) {
      if (previous != null) {
        previous.close();
      }
      trackers.values().removeIf(NearCacheTracker::isExpired);
      NearCacheTracker next =
          new NearCacheTracker(node, this, previous != null && previous.hasLoggedStartFailure());
      next.start(); // First, so that no tracker is registered that never starts.
      trackers.put(node, next);
    }
  }

  void invalidate(byte[] key) {
    entries.invalidate(new BytesKey(key));
  }

  /** Serves no entry until the invalidations of all writes so far have arrived. */
  void requestSync() {
    trackers.values().forEach(NearCacheTracker::requestSync);
  }

  void clear() {
    entries.invalidateAll();
    clears.increment();
  }

  NearCache.Counts counts() {
    entries.cleanUp();
    long bytes = entries.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    int tracked = (int) trackers.values().stream().filter(NearCacheTracker::isAlive).count();
    return new NearCache.Counts(hits.sum(), misses.sum(), clears.sum(), bytes, tracked);
  }
}
