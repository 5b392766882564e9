package io.keyway.redis.toolkit.internal.cache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.util.Deadline;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * The running loads of this JVM, at most one per key, so that callers can wait for them without
 * polling Redis.
 *
 * <p>A waiter may have arrived after an eviction that the load predates. It therefore rereads Redis
 * when woken, and uses the load's value only while Redis is unavailable.
 */
final class SingleFlight {
  private final Map<String, Load> loadsByKey = new ConcurrentHashMap<>();

  /** Returns the load of this key, or null if there is none or it has exceeded loadTimeout. */
  @Nullable Load findLoad(String key) {
    Load load = loadsByKey.get(key);
    return load != null && load.deadline.remainingNanos() > 0 ? load : null;
  }

  /** Returns an unregistered load for the current thread. */
  Load createLoad(CacheEntry entry, CallerContext caller) {
    return new Load(entry.key(), caller, Deadline.after(entry.options().loadTimeout()));
  }

  /** Wakes the waiters of the key's load, without giving them its value. */
  void invalidateLoad(String key) {
    Load load = loadsByKey.get(key);
    if (load != null) {
      load.complete(null);
    }
  }

  /** As {@link #invalidateLoad} for every key of a cache. */
  void invalidateLoads(String keyPrefix) {
    loadsByKey.keySet().stream()
        .filter(key -> key.startsWith(keyPrefix))
        .forEach(this::invalidateLoad);
  }

  final class Load {
    private final String key;
    private final CallerContext caller;
    private final Deadline deadline;
    private final Thread loaderThread = Thread.currentThread();
    private final CountDownLatch completion = new CountDownLatch(1);

    /** Set before the latch opens, and never after. */
    private @Nullable Reply value;

    private Load(String key, CallerContext caller, Deadline deadline) {
      this.key = key;
      this.caller = caller;
      this.deadline = deadline;
    }

    /** Makes this the key's load, and wakes the waiters of the load that it replaces. */
    void register() {
      Load previous = loadsByKey.put(key, this);
      if (previous != null) {
        previous.complete(null);
      }
    }

    /** Makes this the key's load unless another is running, and returns the registered one. */
    Load registerIfAbsent() {
      return loadsByKey.merge(
          key, this, (other, created) -> other.deadline.remainingNanos() > 0 ? other : created);
    }

    boolean hasSameLogin(CallerContext other) {
      return caller.hasSameLogin(other);
    }

    /** A thread finds its own load in a recursive loader, or from an inner transaction. */
    boolean isOnCurrentThread() {
      return loaderThread == Thread.currentThread();
    }

    /** Returns the value, or null if the load completed without one or timed out. */
    @Nullable Reply await(Deadline waitDeadline) throws InterruptedException {
      long timeoutNanos = Math.min(deadline.remainingNanos(), waitDeadline.remainingNanos());
      return completion.await(timeoutNanos, NANOSECONDS) ? value : null;
    }

    boolean isComplete() {
      return completion.getCount() == 0;
    }

    /** Only the first call has an effect. */
    synchronized void complete(@Nullable Reply loadedValue) {
      if (!isComplete()) {
        loadsByKey.remove(key, this);
        value = loadedValue;
        completion.countDown();
      }
    }
  }
}
