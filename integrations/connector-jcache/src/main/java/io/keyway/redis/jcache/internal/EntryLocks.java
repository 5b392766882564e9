package io.keyway.redis.jcache.internal;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.jcache.internal.EntryStore.Outcome;
import io.keyway.redis.jcache.internal.EntryStore.Write;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext.ScheduledTask;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Locks on entries, which exclude other nodes while an entry processor, a loader or a writer runs.
 * A lock is a renewed lease in the entry itself, so whatever removes the entry breaks the lock, and
 * {@link #commit} then writes nothing.
 */
final class EntryLocks implements AutoCloseable {
  static final Duration ACQUIRE_TIMEOUT = Duration.ofSeconds(30);

  private static final Duration LEASE = Duration.ofSeconds(5);
  private static final Duration RENEWAL_INTERVAL = LEASE.dividedBy(4);
  private static final long MIN_POLL_DELAY_MICROS = 200;
  private static final long MAX_POLL_DELAY_MICROS = 20_000;
  private static final int MAX_ATTEMPTS = 20;

  private final EntryStore store;
  private final CallerContext caller;
  private final String token;
  private final Set<String> heldKeys = ConcurrentHashMap.newKeySet();
  private final Map<String, byte @Nullable []> valuesByKey = new HashMap<>();
  private volatile @Nullable ScheduledTask renewal;
  private volatile boolean closed;

  private EntryLocks(EntryStore store, boolean exclusive) {
    this.store = store;
    this.caller = store.call(store.context::resolveCaller);
    this.token = (exclusive ? "!" : "") + UUID.randomUUID();
  }

  /**
   * Locks the entries and reads their values.
   *
   * @param exclusive whether a write without a lock waits for these locks, or breaks them
   */
  static EntryLocks acquire(EntryStore store, List<String> keys, boolean exclusive) {
    var locks = new EntryLocks(store, exclusive);
    try {
      locks.scheduleRenewal();
      if (!locks.tryLock(keys)) {
        // Waiting in sorted order, with no later key held, cannot deadlock.
        locks.releaseAll();
        long deadlineNanos = System.nanoTime() + ACQUIRE_TIMEOUT.toNanos();
        keys.stream().sorted().forEach(key -> locks.awaitLock(key, deadlineNanos));
      }
      return locks;
    } catch (RuntimeException e) {
      locks.close();
      throw e;
    }
  }

  /** Bounds a loop that repeats an operation whose lock was broken. */
  static void checkAttempt(int attempt, String cacheName) {
    if (attempt > MAX_ATTEMPTS) {
      throw new CacheException(
          "Cache %s: the entry expired or was evicted during each of %d attempts to update it"
              .formatted(cacheName, MAX_ATTEMPTS));
    }
  }

  static CacheException createTimeout(String cacheName) {
    return new CacheException(
        "Cache %s: an entry's lock was not acquired within %ds. An entry processor, loader or writer holds it."
            .formatted(cacheName, ACQUIRE_TIMEOUT.toSeconds()));
  }

  static CacheException createInterruption(String cacheName, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new CacheException(
        "Cache " + cacheName + ": interrupted while waiting for an entry's lock", cause);
  }

  private boolean tryLock(List<String> keys) {
    heldKeys.addAll(keys); // If the call fails, any of them may be held.
    List<Outcome> outcomes = store.lockAll(keys, token, LEASE);
    for (int i = 0; i < keys.size(); i++) {
      valuesByKey.put(keys.get(i), outcomes.get(i).value());
      if (outcomes.get(i).hasLockConflict()) {
        heldKeys.remove(keys.get(i));
      }
    }
    return outcomes.stream().noneMatch(Outcome::hasLockConflict);
  }

  private void awaitLock(String key, long deadlineNanos) {
    long delayMicros = MIN_POLL_DELAY_MICROS;
    while (!tryLock(List.of(key))) {
      if (System.nanoTime() - deadlineNanos >= 0) {
        throw createTimeout(store.cacheName);
      }
      try {
        MICROSECONDS.sleep(ThreadLocalRandom.current().nextLong(delayMicros / 2, delayMicros));
      } catch (InterruptedException e) {
        throw createInterruption(store.cacheName, e);
      }
      delayMicros = Math.min(2 * delayMicros, MAX_POLL_DELAY_MICROS);
    }
  }

  private void scheduleRenewal() {
    renewal = store.call(() -> store.context.schedule(RENEWAL_INTERVAL, this::renewAll));
  }

  /** Runs on the I/O thread. If it fails, {@link #commit} detects a lock that was lost. */
  private void renewAll() {
    if (closed) {
      return;
    }
    try {
      scheduleRenewal();
      RedisConnection connection = caller.openConnection();
      var pipeline = connection.pipeline();
      heldKeys.forEach(key -> pipeline.execute(store.buildRenewal(key, token, LEASE)));
      var _ = pipeline.syncAsync().whenComplete((_, _) -> connection.close());
    } catch (RedisException | CacheException _) {
      // The factory is closed.
    }
  }

  /** Returns the entry's stored bytes at the time when it was locked. */
  byte @Nullable [] getValue(String key) {
    return valuesByKey.get(key);
  }

  /** Applies each write if its lock is still held, and releases that lock. */
  List<Outcome> commit(List<Write> writes, boolean returnsValue) {
    List<Outcome> outcomes = store.executeWrites(writes, token, returnsValue);
    writes.forEach(write -> heldKeys.remove(write.key()));
    return outcomes;
  }

  private void releaseAll() {
    commit(heldKeys.stream().map(key -> Write.touch(key, Expiry.UNCHANGED)).toList(), false);
  }

  @Override
  public void close() {
    closed = true;
    ScheduledTask task = renewal;
    if (task != null) {
      task.cancel();
    }
    try {
      releaseAll();
    } catch (CacheException _) {
      // The leases expire.
    }
  }
}
