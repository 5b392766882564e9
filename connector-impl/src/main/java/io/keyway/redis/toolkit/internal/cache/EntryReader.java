package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reads entries, unless Redis may hold a value that should have been evicted. */
record EntryReader(GuardedExecutor executor, EvictionRetryQueue retryQueue) {
  /**
   * Reads without a script. Returns a fresh {@link LookupResult.Hit} or a {@link
   * LookupResult.Miss}, or throws.
   */
  LookupResult readEntry(CallerContext caller, CacheEntry entry) {
    boolean mayBeStale = !entry.options().staleFor().isZero();
    if (retryQueue.contains(entry) || (mayBeStale && !entry.options().isNear())) {
      return readEntries(caller, List.of(entry)).getFirst().get();
    }
    if (!entry.options().isNear()) {
      return executor.execute(caller, entry.key(), entry.buildRead());
    }
    LookupResult result = executor.readThroughNearCache(caller, entry.key(), entry.buildRead());
    return mayBeStale
            && result instanceof LookupResult.Hit
            && !executor.readThroughNearCache(caller, entry.key(), entry.buildIsFresh())
        ? new LookupResult.Miss()
        : result;
  }

  /** As {@link #readEntry} for entries of one cache, in one pipeline and without the near cache. */
  List<Pending<LookupResult>> readEntries(CallerContext caller, List<CacheEntry> entries) {
    if (entries.isEmpty() || entries.getFirst().options().staleFor().isZero()) {
      return executeReads(caller, entries, entries.stream().map(CacheEntry::buildRead).toList());
    }
    List<CacheEntry> targets = new ArrayList<>();
    List<Command<?>> commands = new ArrayList<>();
    for (CacheEntry entry : entries) {
      Collections.addAll(targets, entry, entry);
      Collections.addAll(commands, entry.buildRead(), entry.buildIsFresh());
    }
    List<Pending<Object>> replies = executeReads(caller, targets, commands);
    return IntStream.range(0, entries.size())
        .<Pending<LookupResult>>mapToObj(i ->
            () ->
                (Boolean) replies.get(2 * i + 1).get()
                    ? (LookupResult) replies.get(2 * i).get()
                    : new LookupResult.Miss())
        .toList();
  }

  /** Runs each command on the entry with the same index, in one pipeline. */
  <T> List<Pending<T>> executeReads(
      CallerContext caller,
      List<CacheEntry> entries,
      List<? extends Command<? extends T>> commands) {
    List<Integer> indexes =
        IntStream.range(0, entries.size())
            .filter(i -> !retryQueue.contains(entries.get(i)))
            .boxed()
            .toList();
    List<Pending<T>> replies =
        executor.executeAll(
            caller,
            indexes.stream().map(i -> entries.get(i).key()).toList(),
            indexes.stream().<Command<? extends T>>map(commands::get).toList());
    Pending<T> rejection =
        () -> {
          throw new RedisException(
              Reason.CONNECTION_LOST, false, "an eviction of the key is pending");
        };
    List<Pending<T>> results = new ArrayList<>(Collections.nCopies(entries.size(), rejection));
    for (int i = 0; i < indexes.size(); i++) {
      results.set(indexes.get(i), replies.get(i));
    }
    return results;
  }
}
