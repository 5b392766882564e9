package io.keyway.redis.jcache.internal;

import io.keyway.redis.jcache.internal.BackingStore.BatchResult;
import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import io.keyway.redis.jcache.internal.EntryStore.Operation;
import io.keyway.redis.jcache.internal.EntryStore.Outcome;
import io.keyway.redis.jcache.internal.EntryStore.Write;
import io.keyway.redis.jcache.internal.ProcessedEntry.Effect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.event.EventType;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/**
 * Changes entries atomically, and then updates the statistics and calls the synchronous listeners.
 * A change is one script, unless application code must run in between, which takes {@link
 * EntryLocks}.
 */
final class EntryUpdater<K, V> {
  /** A write that was sent, and its entry's previous state. */
  private record Applied<K>(EncodedKey<K> key, Write write, Outcome outcome) {}

  private final EntryStore store;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final BackingStore<K, V> backingStore;
  private final EntryListeners<K, V> listeners;
  private final CacheStatistics statistics;
  private final KeyLocks keyLocks;

  EntryUpdater(
      EntryStore store,
      EntryCodec<K, V> codec,
      Expiry expiry,
      BackingStore<K, V> backingStore,
      EntryListeners<K, V> listeners,
      CacheStatistics statistics) {
    this.store = store;
    this.codec = codec;
    this.expiry = expiry;
    this.backingStore = backingStore;
    this.listeners = listeners;
    this.statistics = statistics;
    this.keyLocks = new KeyLocks(store.cacheName);
  }

  private boolean needsLock(Operation operation) {
    return backingStore.isWriteThrough() || (operation != Operation.REMOVE && !expiry.isConstant());
  }

  /** Returns the entry's previous state, which has its value if {@code returnsValue} is set. */
  Outcome update(Operation operation, Change<K, V> change, boolean returnsValue) {
    long startNanos = statistics.startTimer();
    String key = change.key().text();
    if (needsLock(operation)) {
      return keyLocks.callLocked(key, () -> updateLocked(operation, change, startNanos));
    }
    Supplier<Outcome> update =
        () -> updateUnlocked(operation, List.of(change), returnsValue, startNanos).getFirst();
    return listeners.hasSynchronous() ? keyLocks.callLocked(key, update) : update.get();
  }

  /** {@code operation} is PUT or REMOVE. It calls the writer once. */
  void updateAll(Operation operation, List<Change<K, V>> changes) {
    long startNanos = statistics.startTimer();
    if (!needsLock(operation)) {
      updateUnlocked(operation, changes, false, startNanos);
      return;
    }
    BatchResult<K, V> result;
    List<Applied<K>> applied;
    try (var locks = lock(changes.stream().map(Change::key).toList(), true)) {
      result = backingStore.writeAll(changes);
      applied = commitWritten(locks, operation, result.written());
    }
    report(applied, startNanos);
    if (result.failure() != null) {
      throw result.failure();
    }
  }

  private List<Outcome> updateUnlocked(
      Operation operation, List<Change<K, V>> changes, boolean returnsValue, long startNanos) {
    boolean isRemoval = operation == Operation.REMOVE;
    long creationTtl = isRemoval ? Expiry.UNCHANGED : expiry.getCreationTtl();
    long updateTtl = isRemoval ? Expiry.UNCHANGED : expiry.getUpdateTtl();
    List<Write> writes = new ArrayList<>(changes.size());
    for (Change<K, V> change : changes) {
      writes.add(
          new Write(change.key().text(), operation, change.stored(), creationTtl, updateTtl));
    }
    List<Outcome> outcomes = store.writeAll(writes, returnsValue || listeners.hasSynchronous());
    if (startNanos != 0 || listeners.hasSynchronous()) {
      report(zip(changes, writes, outcomes), startNanos);
    }
    return outcomes;
  }

  private Outcome updateLocked(Operation operation, Change<K, V> change, long startNanos) {
    byte[] previous;
    List<Applied<K>> applied = List.of();
    try (var locks = lock(List.of(change.key()), true)) {
      previous = locks.getValue(change.key().text());
      if (operation.isApplicable(previous != null)) {
        backingStore.write(change.key().key(), change.value());
        applied = commitWritten(locks, operation, List.of(change));
      }
    }
    report(applied, startNanos);
    return new Outcome(false, previous != null, previous);
  }

  /** Runs {@code processor} under the entry's lock, and again if an eviction breaks that lock. */
  <T extends @Nullable Object> T process(
      EncodedKey<K> key, Function<MutableEntry<K, V>, T> processor) {
    return keyLocks.callLocked(key.text(), () -> processLocked(key, processor));
  }

  private <T extends @Nullable Object> T processLocked(
      EncodedKey<K> key, Function<MutableEntry<K, V>, T> processor) {
    long startNanos = statistics.startTimer();
    for (int attempt = 1; ; attempt++) {
      EntryLocks.checkAttempt(attempt, store.cacheName);
      T result;
      V previous;
      ProcessedEntry<K, V> entry;
      List<Applied<K>> applied;
      try (var locks = lock(List.of(key), true)) {
        previous = codec.decodeValue(locks.getValue(key.text()));
        entry = new ProcessedEntry<>(key.key(), previous, backingStore);
        result = processor.apply(entry);
        applied = commitEffect(locks, key, entry);
      }
      if (applied != null) {
        statistics.recordGet(previous != null, startNanos);
        report(applied, entry.getEffect() == Effect.LOADED ? 0 : startNanos);
        return result;
      }
    }
  }

  /** Returns null if the lock was broken, and the processor must run again. */
  private @Nullable List<Applied<K>> commitEffect(
      EntryLocks locks, EncodedKey<K> key, ProcessedEntry<K, V> entry) {
    Effect effect = entry.getEffect();
    if (effect == Effect.NONE || effect == Effect.ACCESSED) {
      long ttl = effect == Effect.NONE ? Expiry.UNCHANGED : expiry.getAccessTtl();
      locks.commit(List.of(Write.touch(key.text(), ttl)), false);
      return List.of();
    }
    V value = entry.getFinalValue();
    Operation operation = value == null ? Operation.REMOVE : Operation.PUT;
    List<Change<K, V>> changes =
        List.of(value == null ? Change.remove(key) : Change.put(codec, key, value));
    if (effect != Effect.LOADED && backingStore.isWriteThrough()) {
      backingStore.write(key.key(), value);
      return commitWritten(locks, operation, changes);
    }
    List<Applied<K>> applied = commit(locks, operation, changes);
    return applied.getFirst().outcome().hasLockConflict() ? null : applied;
  }

  /** Returns the entry's value, after loading it unless another caller has done so meanwhile. */
  @Nullable V load(EncodedKey<K> key) {
    return keyLocks.<@Nullable V>callLocked(
        key.text(),
        () ->
            loadLocked(
                    List.of(key),
                    false,
                    0,
                    _ -> Collections.singletonMap(key.key(), backingStore.load(key.key())))
                .get(key.key()));
  }

  /** As {@link #load}, with one call of the loader. Only explicit loads count as puts. */
  Map<K, V> loadAll(List<EncodedKey<K>> keys, boolean replacesValues, boolean countsPuts) {
    long startNanos = countsPuts ? statistics.startTimer() : 0;
    return loadLocked(keys, replacesValues, startNanos, backingStore::loadAll);
  }

  private Map<K, V> loadLocked(
      List<EncodedKey<K>> keys,
      boolean replacesValues,
      long startNanos,
      Function<List<K>, Map<K, ? extends @Nullable V>> loader) {
    Map<K, V> values = new HashMap<>();
    List<Applied<K>> applied;
    try (var locks = lock(keys, false)) {
      List<EncodedKey<K>> missingKeys = new ArrayList<>();
      for (EncodedKey<K> key : keys) {
        V value = replacesValues ? null : codec.decodeValue(locks.getValue(key.text()));
        if (value == null) {
          missingKeys.add(key);
        } else {
          values.put(key.key(), value);
        }
      }
      if (missingKeys.isEmpty()) {
        return values;
      }
      var loadedValues = loader.apply(missingKeys.stream().map(EncodedKey::key).toList());
      List<Change<K, V>> changes = new ArrayList<>();
      for (EncodedKey<K> key : missingKeys) {
        V value = loadedValues.get(key.key());
        if (value != null) {
          values.put(key.key(), value);
          changes.add(Change.put(codec, key, value));
        }
      }
      applied = commit(locks, Operation.PUT, changes);
    }
    report(applied, startNanos);
    return values;
  }

  private EntryLocks lock(List<EncodedKey<K>> keys, boolean exclusive) {
    return EntryLocks.acquire(store, keys.stream().map(EncodedKey::text).toList(), exclusive);
  }

  private List<Applied<K>> commit(
      EntryLocks locks, Operation operation, List<Change<K, V>> changes) {
    List<Write> writes = new ArrayList<>(changes.size());
    for (Change<K, V> change : changes) {
      String key = change.key().text();
      if (operation == Operation.REMOVE) {
        writes.add(Write.remove(key));
      } else if (locks.getValue(key) == null) {
        writes.add(
            new Write(key, operation, change.stored(), expiry.getCreationTtl(), Expiry.UNCHANGED));
      } else {
        writes.add(
            new Write(key, operation, change.stored(), Expiry.ETERNAL, expiry.getUpdateTtl()));
      }
    }
    return zip(changes, writes, locks.commit(writes, listeners.hasSynchronous()));
  }

  /**
   * Commits changes that the writer has received. An entry that cannot be committed is evicted,
   * since the backing store may differ from it.
   */
  private List<Applied<K>> commitWritten(
      EntryLocks locks, Operation operation, List<Change<K, V>> changes) {
    List<Applied<K>> applied;
    try {
      applied = commit(locks, operation, changes);
    } catch (CacheException e) {
      store.evictWithRetry(changes.stream().map(change -> change.key().text()).toList());
      throw e;
    }
    store.evictWithRetry(
        applied.stream()
            .filter(each -> each.outcome().hasLockConflict())
            .map(each -> each.key().text())
            .toList());
    return applied;
  }

  private List<Applied<K>> zip(
      List<Change<K, V>> changes, List<Write> writes, List<Outcome> outcomes) {
    List<Applied<K>> applied = new ArrayList<>(changes.size());
    for (int i = 0; i < changes.size(); i++) {
      applied.add(new Applied<>(changes.get(i).key(), writes.get(i), outcomes.get(i)));
    }
    return applied;
  }

  private void report(List<Applied<K>> applied, long startNanos) {
    int putCount = 0;
    int removalCount = 0;
    List<EntryListeners.Event<K>> events = new ArrayList<>();
    for (Applied<K> each : applied) {
      EventType type = findEventType(each.write(), each.outcome());
      if (type == EventType.REMOVED) {
        removalCount++;
      } else if (type != null) {
        putCount++;
      }
      if (type != null && listeners.hasSynchronous()) {
        events.add(
            new EntryListeners.Event<>(
                type, each.key().key(), each.write().value(), each.outcome().value()));
      }
    }
    statistics.recordWrites(putCount, removalCount, startNanos);
    listeners.notifySynchronous(events);
  }

  /** Returns null if {@code write} changed nothing. */
  private static @Nullable EventType findEventType(Write write, Outcome outcome) {
    if (outcome.hasLockConflict() || !write.operation().isApplicable(outcome.existed())) {
      return null;
    }
    if (write.operation() == Operation.REMOVE) {
      return outcome.existed() ? EventType.REMOVED : null;
    }
    if (outcome.existed()) {
      return EventType.UPDATED;
    }
    return write.creationTtl() == Expiry.EXPIRED ? null : EventType.CREATED;
  }
}
