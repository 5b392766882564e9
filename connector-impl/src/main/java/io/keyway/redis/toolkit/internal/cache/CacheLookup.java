package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one call of {@code get}, {@code getAll} or {@code getIfPresent} up to its plain reads, which
 * are all that a hit takes. A {@link CacheLoad} continues with the misses.
 */
final class CacheLookup {
  /** These concern the caller, not Redis, so the loader is no fallback for them. */
  private static final Set<Reason> RETHROWN_REASONS = Set.of(Reason.INTERRUPTED, Reason.CLOSED);

  private CacheLookup() {}

  /**
   * Completes each of {@code lookups}, whose keys must be distinct.
   *
   * @param loader completes the lookups that it is given. If it is null, misses stay incomplete.
   */
  static <V> void run(
      CacheView<V> view,
      List<KeyLookup<V>> lookups,
      @Nullable Consumer<List<KeyLookup<V>>> loader) {
    view.context().checkBlockingAllowed("reading a cache");
    try {
      completeLookups(view, lookups, loader);
    } finally {
      for (int i = 0; i < lookups.size(); i++) {
        KeyLookup<V> lookup = lookups.get(i);
        (lookup.missed || !lookup.isDone() ? view.stats().misses : view.stats().hits).increment();
      }
    }
  }

  private static <V> void completeLookups(
      CacheView<V> view,
      List<KeyLookup<V>> lookups,
      @Nullable Consumer<List<KeyLookup<V>>> loader) {
    CallerContext caller;
    CacheTransaction transaction;
    try {
      caller = view.context().resolveCaller();
      transaction = view.store().joinTransaction(caller);
    } catch (RedisException e) {
      recordOrRethrow(view.stats(), e);
      if (loader != null) {
        CacheLoad.runLoader(lookups, loader);
      }
      return;
    }
    List<KeyLookup<V>> unread =
        transaction == null ? lookups : applyTransaction(view, lookups, transaction);
    if (unread.size() == 1) {
      KeyLookup<V> lookup = unread.getFirst();
      applyRead(view, lookup, () -> view.store().reader.readEntry(caller, lookup.entry));
    } else {
      var results =
          view.store()
              .reader
              .readEntries(caller, unread.stream().map(lookup -> lookup.entry).toList());
      for (int i = 0; i < unread.size(); i++) {
        applyRead(view, unread.get(i), results.get(i));
      }
    }
    if (loader != null && !(lookups.size() == 1 && lookups.getFirst().isDone())) {
      new CacheLoad<>(view, caller, transaction, loader).run(lookups);
    }
  }

  /** Applies the transaction's own changes, and returns the lookups that need a plain read. */
  private static <V> List<KeyLookup<V>> applyTransaction(
      CacheView<V> view, List<KeyLookup<V>> lookups, CacheTransaction transaction) {
    List<KeyLookup<V>> unread = new ArrayList<>(lookups.size());
    for (KeyLookup<V> lookup : lookups) {
      if (transaction.hasChange(lookup.entry)) {
        lookup.state = new LookupResult.Tombstone();
        lookup.decodeSharedResult(view.codec(), transaction.getPutValue(lookup.entry));
      } else {
        lookup.pendingFill = transaction.getFill(lookup.entry);
        if (lookup.pendingFill == null) {
          unread.add(lookup);
        }
      }
    }
    return unread;
  }

  private static <V> void applyRead(
      CacheView<V> view, KeyLookup<V> lookup, Pending<LookupResult> read) {
    LookupResult result = getOrUnavailable(lookup, read);
    if (result instanceof LookupResult.Hit(Reply value)) {
      lookup.decodeResult(view.codec(), value.asBytes());
      lookup.missed = !lookup.isDone();
    } else {
      lookup.state = result;
    }
  }

  static LookupResult getOrUnavailable(KeyLookup<?> lookup, Pending<LookupResult> read) {
    try {
      return read.get();
    } catch (RedisException e) {
      lookup.missed = true;
      recordOrRethrow(lookup.entry.stats(), e);
      return new LookupResult.Unavailable();
    }
  }

  private static void recordOrRethrow(CacheStats stats, RedisException failure) {
    if (RETHROWN_REASONS.contains(failure.reason())) {
      throw failure;
    }
    if (failure.reason() != Reason.ROLLED_BACK) {
      stats.recordFailure(String.valueOf(failure.getMessage()));
    }
  }
}
