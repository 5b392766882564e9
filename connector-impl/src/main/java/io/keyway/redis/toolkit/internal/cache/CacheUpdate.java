package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import io.keyway.redis.util.Interrupts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One call of {@code put}, {@code evict}, {@code evictAll} or {@code clear}. */
final class CacheUpdate {
  private final CacheStore store;
  private final CallerContext caller;
  private final @Nullable CacheTransaction transaction;
  private @Nullable RedisException failure;

  private CacheUpdate(CacheStore store, CallerContext caller) {
    this.store = store;
    this.caller = caller;
    this.transaction = store.joinTransaction(caller);
  }

  /** Returns empty if the transaction must roll back, and with it the change of the source. */
  static Optional<CacheUpdate> begin(CacheView<?> view) {
    view.context().checkBlockingAllowed("changing a cache");
    try {
      // A container's pool rejects an interrupted thread.
      return Optional.of(
          new CacheUpdate(
              view.store(), Interrupts.callWithInterruptCleared(view.context()::resolveCaller)));
    } catch (RedisException e) {
      if (e.reason() == Reason.ROLLED_BACK) {
        return Optional.empty();
      }
      view.stats().recordEvictionFailure(String.valueOf(e.getMessage()), false);
      throw e;
    }
  }

  CallerContext getCaller() {
    return caller;
  }

  boolean isInTransaction() {
    return transaction != null;
  }

  void evictEntries(List<CacheEntry> entries) {
    if (transaction != null) {
      entries.forEach(transaction::addEviction);
    } else {
      executeOrThrow(
          entries.stream()
              .map(entry -> store.createEviction(entry, caller, this::recordFailure))
              .toList());
    }
  }

  void clearCache(CacheDefinition cache) {
    if (transaction != null) {
      transaction.addClear(cache);
    } else {
      store.clearOrRetry(caller, cache);
    }
  }

  /**
   * Puts a value. While the source is changed by {@code writeSource} or by the transaction, the
   * entry holds a token. If another change removes that, the order of the two in the source is
   * unknown, and the entry is evicted.
   */
  void putValue(CacheEntry entry, Reply value, @Nullable Runnable writeSource) {
    if (transaction != null) {
      transaction.addEviction(entry);
    }
    String token = transaction == null && writeSource == null ? "" : tryBeginPut(entry);
    if (writeSource != null) {
      runWriter(entry, writeSource);
    }
    if (transaction != null) {
      transaction.addPut(entry, token, value);
    } else if (token == null) {
      evictEntries(List.of(entry));
    } else {
      executeOrThrow(List.of(store.createPut(entry, token, value, caller, this::recordFailure)));
    }
  }

  /** Returns the token, or null if the value must not be stored. */
  private @Nullable String tryBeginPut(CacheEntry entry) {
    String token = OwnerTokens.generateToken();
    long sentNanos = System.nanoTime();
    long ageMicros;
    try {
      ageMicros = store.executor.execute(caller, entry.key(), entry.buildBeginPut(token));
    } catch (RedisException e) {
      entry.stats().recordFailure(String.valueOf(e.getMessage()));
      return null;
    }
    boolean mayBeOutdated =
        transaction != null
            && (new EvictionAge(ageMicros, EvictionAge.computeReadTime(sentNanos))
                    .mayFollowStartOf(transaction, entry)
                || EvictionAge.mayPredateClear(store, caller, entry.cache(), transaction));
    return mayBeOutdated ? null : token;
  }

  /** A writer that throws may have changed the source. */
  private void runWriter(CacheEntry entry, Runnable writeSource) {
    boolean written = false;
    try {
      writeSource.run();
      written = true;
    } finally {
      if (!written && transaction == null) {
        store.executeWrites(caller, List.of(store.createEviction(entry, caller, _ -> {})));
      }
    }
  }

  private void recordFailure(RedisException cause) {
    failure = cause;
  }

  private void executeOrThrow(List<CacheWrite> writes) {
    store.executeWrites(caller, writes);
    if (failure != null) {
      throw failure;
    }
  }
}
