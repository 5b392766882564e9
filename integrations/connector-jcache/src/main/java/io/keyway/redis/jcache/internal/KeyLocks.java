package io.keyway.redis.jcache.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serializes one JVM's operations on a key, so that only one thread polls for its {@link
 * EntryLocks}, and synchronous listeners receive its events in order.
 */
final class KeyLocks {
  private record SharedLock(ReentrantLock lock, int userCount) {
    @Nullable SharedLock addUsers(int delta) {
      return userCount + delta == 0 ? null : new SharedLock(lock, userCount + delta);
    }
  }

  private final String cacheName;
  private final Map<String, SharedLock> locksByKey = new ConcurrentHashMap<>();

  KeyLocks(String cacheName) {
    this.cacheName = cacheName;
  }

  <T extends @Nullable Object> T callLocked(String key, Supplier<T> operation) {
    ReentrantLock lock =
        locksByKey
            .merge(key, new SharedLock(new ReentrantLock(true), 1), (used, _) -> used.addUsers(1))
            .lock();
    try {
      if (!lock.tryLock(EntryLocks.ACQUIRE_TIMEOUT.toNanos(), NANOSECONDS)) {
        throw EntryLocks.createTimeout(cacheName);
      }
      try {
        return operation.get();
      } finally {
        lock.unlock();
      }
    } catch (InterruptedException e) {
      throw EntryLocks.createInterruption(cacheName, e);
    } finally {
      locksByKey.computeIfPresent(key, (_, used) -> used.addUsers(-1));
    }
  }
}
