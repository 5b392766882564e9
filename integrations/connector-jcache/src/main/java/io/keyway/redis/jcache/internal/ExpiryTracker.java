package io.keyway.redis.jcache.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import io.keyway.redis.jcache.internal.EntryListeners.Event;
import io.keyway.redis.spi.ExtensionContext.ScheduledTask;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * Produces expiry events, without keyspace notifications, which need server configuration and carry
 * no value. It learns each entry's deadline from a scan and from the events, and checks the entry
 * in Redis at that time.
 */
final class ExpiryTracker<K> {
  private static final System.Logger LOG = System.getLogger(ExpiryTracker.class.getName());
  private static final Duration TICK_INTERVAL = Duration.ofMillis(100);
  private static final long MAX_BYTES = 64 << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 256;
  private static final int MAX_BATCH_SIZE = 1000;

  /** If {@code isMissing}, Redis no longer has it, and a removal's event may be in flight. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Tracked<K>(
      EncodedKey<K> key, byte @Nullable [] value, long deadlineMillis, boolean isMissing) {
    long computeSize() {
      return ENTRY_OVERHEAD_BYTES + 2L * key.text().length() + (value == null ? 0 : value.length);
    }
  }

  final boolean keepsValues;

  private final EntryStore store;
  private final EntryCodec<K, ?> codec;
  private final Consumer<Event<K>> onExpiry;
  private final Executor executor;
  private final long originNanos = System.nanoTime();

  // These change under this object's monitor. The I/O thread reads the queue without it.
  private final Map<String, Tracked<K>> entriesByKey = new HashMap<>();
  private final NavigableSet<Tracked<K>> queue =
      new ConcurrentSkipListSet<>(
          Comparator.<Tracked<K>>comparingLong(Tracked::deadlineMillis)
              .thenComparing(entry -> entry.key().text()));
  private long totalBytes;
  private boolean hasLoggedOverflow;

  private volatile boolean needsScan;
  private volatile boolean closed;
  private volatile @Nullable ScheduledTask nextTick;

  /** Only {@link #runDueWork} uses it. Null unless a scan is in progress. */
  private @Nullable Supplier<List<String>> scan;

  ExpiryTracker(
      EntryStore store, EntryCodec<K, ?> codec, boolean keepsValues, Consumer<Event<K>> onExpiry) {
    this.store = store;
    this.codec = codec;
    this.keepsValues = keepsValues;
    this.onExpiry = onExpiry;
    this.executor = store.context.callbackExecutor();
    scheduleTick(Duration.ZERO);
  }

  /** Discards the deadlines and reads them from Redis again, in the background. */
  synchronized void reload() {
    entriesByKey.clear();
    queue.clear();
    totalBytes = 0;
    needsScan = true;
  }

  void recordChange(EncodedKey<K> key, EntryChange change) {
    Tracked<K> previous;
    synchronized (this) {
      previous = untrack(key.text());
      if (change.type() != EntryChange.Type.REMOVED && change.ttlMillis() != -1) {
        track(key, change.value(), Math.max(0, change.ttlMillis()), false);
      }
    }
    if (change.type() == EntryChange.Type.CREATED
        && previous != null
        && previous.deadlineMillis() <= getTimeMillis() + TICK_INTERVAL.toMillis()) {
      reportExpiry(previous);
    }
  }

  private long getTimeMillis() {
    return NANOSECONDS.toMillis(System.nanoTime() - originNanos);
  }

  private void track(
      EncodedKey<K> key, byte @Nullable [] value, long ttlMillis, boolean isMissing) {
    var entry =
        new Tracked<>(key, keepsValues ? value : null, getTimeMillis() + ttlMillis, isMissing);
    if (totalBytes + entry.computeSize() <= MAX_BYTES) {
      entriesByKey.put(key.text(), entry);
      queue.add(entry);
      totalBytes += entry.computeSize();
    } else if (!hasLoggedOverflow) {
      hasLoggedOverflow = true;
      LOG.log(
          Level.WARNING,
          "The entries of cache {0} exceed the {1} MiB that an expiry listener may track. Further entries expire without an event.",
          store.cacheName,
          MAX_BYTES >> 20);
    }
  }

  private @Nullable Tracked<K> untrack(String key) {
    Tracked<K> entry = entriesByKey.remove(key);
    if (entry != null) {
      queue.remove(entry);
      totalBytes -= entry.computeSize();
    }
    return entry;
  }

  private void reportExpiry(Tracked<K> entry) {
    onExpiry.accept(new Event<>(EventType.EXPIRED, entry.key().key(), null, entry.value()));
  }

  private void scheduleTick(Duration delay) {
    try {
      if (!closed) {
        nextTick = store.context.schedule(delay, this::runTick);
      }
    } catch (RedisException _) {
      // The factory is closed.
    }
  }

  /** Runs on the I/O thread. */
  private void runTick() {
    try {
      if (!closed && hasDueWork()) {
        executor.execute(this::runDueWork);
        return;
      }
    } catch (RejectedExecutionException | RedisException _) {
      // The next tick tries again.
    }
    scheduleTick(TICK_INTERVAL);
  }

  private boolean hasDueWork() {
    long nowMillis = getTimeMillis();
    return needsScan
        || scan != null
        || queue.stream().limit(1).anyMatch(entry -> entry.deadlineMillis() <= nowMillis);
  }

  private void runDueWork() {
    Duration delay = TICK_INTERVAL;
    try {
      scanNextPage();
      checkDueEntries().forEach(this::reportExpiry);
      delay = hasDueWork() ? Duration.ZERO : TICK_INTERVAL;
    } catch (CacheException e) {
      LOG.log(Level.DEBUG, "Retrying the expiry check: {0}", e.getMessage());
      needsScan |= scan != null;
    } finally {
      scheduleTick(delay);
    }
  }

  private void scanNextPage() {
    if (needsScan) {
      scan = store.scanKeys();
      needsScan = false;
    }
    List<String> keys = scan == null ? List.of() : scan.get();
    if (keys.isEmpty()) {
      scan = null;
    } else {
      trackAll(keys);
    }
  }

  /** Reads under the monitor, so that the result cannot overwrite a later event. */
  private synchronized void trackAll(List<String> keys) {
    List<byte @Nullable []> values = store.readAll(keys);
    List<Long> ttls = store.readTtls(keys);
    for (int i = 0; i < keys.size(); i++) {
      byte[] value = values.get(i);
      if (value != null && ttls.get(i) >= 0 && !entriesByKey.containsKey(keys.get(i))) {
        EncodedKey<K> key = codec.decodeKey(keys.get(i), value);
        if (key != null) {
          track(key, value, ttls.get(i), false);
        }
      }
    }
  }

  /** Returns the expired entries, and gives the other due entries their new deadlines. */
  private synchronized List<Tracked<K>> checkDueEntries() {
    long nowMillis = getTimeMillis();
    List<Tracked<K>> dueEntries =
        queue.stream()
            .takeWhile(entry -> entry.deadlineMillis() <= nowMillis)
            .limit(MAX_BATCH_SIZE)
            .toList();
    List<Long> ttls = store.readTtls(dueEntries.stream().map(each -> each.key().text()).toList());
    List<Tracked<K>> expiredEntries = new ArrayList<>();
    for (int i = 0; i < dueEntries.size(); i++) {
      Tracked<K> entry = dueEntries.get(i);
      long ttlMillis = ttls.get(i);
      untrack(entry.key().text());
      if (entry.isMissing()) {
        expiredEntries.add(entry);
      } else if (ttlMillis == EntryStore.MISSING_TTL) {
        track(entry.key(), entry.value(), TICK_INTERVAL.toMillis() / 2, true);
      } else if (ttlMillis >= 0) {
        track(entry.key(), entry.value(), ttlMillis + 1, false);
      }
    }
    return expiredEntries;
  }

  void close() {
    closed = true;
    ScheduledTask task = nextTick;
    if (task != null) {
      task.cancel();
    }
  }
}
