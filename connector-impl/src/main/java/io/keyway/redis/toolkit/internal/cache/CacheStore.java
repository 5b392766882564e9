package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.commands.ScanOptions;
import io.keyway.redis.commands.ScanPage;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.stats.CacheMonitor;
import io.keyway.redis.toolkit.internal.stats.CacheStats;
import io.keyway.redis.util.Interrupts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Executes the commands of one factory's caches, and holds their shared state. It outlives
 * applications, so it must reference no application object.
 */
public final class CacheStore {
  private static final int MAX_CACHE_NAMES = 10_000;

  /** Lets a short transaction commit its fill, so that a miss under load still costs one load. */
  private static final Duration COMMIT_GRACE = Duration.ofMillis(50);

  /** Takes Redis about a millisecond. */
  private static final int SCAN_COUNT = 1000;

  final SingleFlight singleFlight = new SingleFlight();
  final GuardedExecutor executor;
  final EntryReader reader;

  private final ExtensionContext rootContext;
  private final int maxTransactionBytes;

  private final EvictionRetryQueue retryQueue;
  private final Map<String, CacheMonitor> monitorsByPrefix = new ConcurrentHashMap<>();

  public CacheStore(ExtensionContext rootContext) {
    this.rootContext = rootContext;
    this.maxTransactionBytes = rootContext.maxOnCommitBytes();
    this.executor = new GuardedExecutor(rootContext.circuitBreaker());
    this.retryQueue = new EvictionRetryQueue(rootContext);
    this.reader = new EntryReader(executor, retryQueue);
  }

  public CacheEngine openCache(
      ExtensionContext scope, Namespace namespace, String name, CacheOptions options) {
    CacheMonitor monitor = getMonitor(namespace.buildPrefix("cache", name), name);
    var cache =
        new CacheDefinition(
            requireNonNull(options, "options"), monitor.stats, WriteScripts.DEFAULT);

    monitor.addScope(scope, () -> clearOrRetry(scope.resolveCaller(), cache));
    return new HashCacheEngine(scope, this, cache);
  }

  /**
   * Returns the counters of the cache whose keys start with {@code keyPrefix}, and has it monitored
   * until {@code scope} closes.
   *
   * @param clear removes all of the cache's entries
   */
  public CacheStats registerCache(
      ExtensionContext scope, String keyPrefix, String name, Runnable clear) {
    CacheMonitor monitor = getMonitor(keyPrefix, name);
    monitor.addScope(scope, clear);
    return monitor.stats;
  }

  /** Sums the caches of one name in several namespaces. */
  public Map<String, Cache.Counts> getCacheCounts() {
    return monitorsByPrefix.values().stream()
        .filter(CacheMonitor::isInUse)
        .map(monitor -> monitor.stats)
        .collect(
            Collectors.toMap(stats -> stats.name, CacheStats::getCounts, CacheStats::sumCounts));
  }

  private CacheMonitor getMonitor(String prefix, String name) {
    if (monitorsByPrefix.size() >= MAX_CACHE_NAMES && !monitorsByPrefix.containsKey(prefix)) {
      String message =
          " cache names are in use, which is the limit. Put variable parts in the key.";
      throw new RedisException(Reason.LIMIT_EXCEEDED, false, MAX_CACHE_NAMES + message);
    }
    return monitorsByPrefix.computeIfAbsent(
        prefix, _ -> new CacheMonitor(new CacheStats(name, prefix)));
  }

  /** Returns null outside a transaction. Throws {@code ROLLED_BACK} if it cannot commit. */
  @Nullable CacheTransaction joinTransaction(CallerContext caller) {
    return caller.registerTransactionListener(
        this,
        CacheTransaction.class,
        () -> new CacheTransaction(this, caller, maxTransactionBytes));
  }

  /** For a load whose fill waits for its transaction: other callers must not wait for that too. */
  void scheduleWaiterRelease(LoadPermit permit, CallerContext caller) {
    boolean isFirst = permit.lookup() instanceof LookupResult.Claimed claim && claim.isFirst();
    rootContext.schedule(
        isFirst ? COMMIT_GRACE : Duration.ZERO, () -> permit.releaseWaiters(caller));
  }

  /** As {@link EvictionRetryQueue#addCommand}. */
  void retryInBackground(CallerContext caller, String key, Command<?> command, Duration timeout) {
    var _ = retryQueue.addCommand(caller, key, command, timeout);
  }

  boolean hasPendingEviction(CacheEntry entry) {
    return retryQueue.contains(entry);
  }

  /** Iterates over pages of the cache's Redis keys. No page is empty. */
  Stream<List<String>> scanEntries(CallerContext caller, CacheDefinition cache) {
    ScanOptions options = cache.createScanOptions(SCAN_COUNT);
    Function<String, ScanPage<String>> readPage =
        cursor -> {
          try (RedisConnection connection = caller.openConnection()) {
            return connection.scanPage(cursor, options);
          }
        };

    return Stream.iterate(
            readPage.apply(ScanPage.START),
            Objects::nonNull,
            page -> page.isLast() ? null : readPage.apply(page.cursor()))
        .map(ScanPage::elements)
        .filter(keys -> !keys.isEmpty());
  }

  /**
   * Records the clear, and then removes each entry. A running load has a token in its entry, so the
   * scan finds it. A later load sees the record.
   */
  void clear(CallerContext caller, CacheDefinition cache) {
    CacheEntry record = cache.createClearRecord();
    executor.execute(caller, record.key(), record.buildEvict());
    scanEntries(caller, cache)
        .forEach(keys ->
            executor
                .executeAll(
                    caller,
                    keys,
                    keys.stream().map(key -> new CacheEntry(key, cache).buildClear()).toList())
                .forEach(Pending::get));
  }

  /** As {@link #clear}. After a failure this JVM bypasses the cache until a retry has succeeded. */
  void clearOrRetry(CallerContext caller, CacheDefinition cache) {
    try {
      var _ =
          Interrupts.callWithInterruptCleared(() -> {
            clear(caller, cache);
            return true;
          });
    } catch (RedisException e) {
      cache
          .stats()
          .recordEvictionFailure(
              String.valueOf(e.getMessage()), retryQueue.addPurge(cache, caller));
      throw e;
    } finally {
      singleFlight.invalidateLoads(cache.stats().keyPrefix);
    }
  }

  /** If the put fails, the entry is evicted. {@code onFailure} is for a failure of that too. */
  CacheWrite createPut(
      CacheEntry entry,
      String token,
      Reply value,
      CallerContext caller,
      Consumer<RedisException> onFailure) {
    return new CacheWrite(
        entry.key(),
        entry.buildPut(token, value),
        _ -> singleFlight.invalidateLoad(entry.key()),
        failure -> {
          entry.stats().recordFailure(String.valueOf(failure.getMessage()));
          executeWrites(caller, List.of(createEviction(entry, caller, onFailure)));
        });
  }

  CacheWrite createEviction(
      CacheEntry entry, CallerContext caller, Consumer<RedisException> onFailure) {
    return new CacheWrite(
        entry.key(),
        entry.buildEvict(),
        _ -> singleFlight.invalidateLoad(entry.key()),
        failure -> {
          boolean willRetry = retryQueue.add(entry, caller);
          singleFlight.invalidateLoad(entry.key());
          entry.stats().recordEvictionFailure(String.valueOf(failure.getMessage()), willRetry);
          onFailure.accept(failure);
        });
  }

  /** Sends {@code writes} in one pipeline, and calls exactly one callback of each. */
  void executeWrites(CallerContext caller, List<CacheWrite> writes) {
    if (writes.isEmpty()) {
      return;
    }
    List<String> keys = writes.stream().map(CacheWrite::key).toList();
    List<Command<Long>> commands = writes.stream().map(CacheWrite::command).toList();
    List<Pending<Long>> results =
        Interrupts.callWithInterruptCleared(() -> executor.executeAll(caller, keys, commands));
    for (int i = 0; i < writes.size(); i++) {
      RedisException failure = GuardedExecutor.findFailure(results.get(i));
      if (failure == null) {
        writes.get(i).onReply().accept(results.get(i).get());
      } else {
        writes.get(i).onFailure().accept(failure);
      }
    }
  }
}
