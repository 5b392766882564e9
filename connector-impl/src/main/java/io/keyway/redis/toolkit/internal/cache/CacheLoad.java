package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.toolkit.internal.cache.SingleFlight.Load;
import io.keyway.redis.util.Backoff;
import io.keyway.redis.util.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Completes the lookups that a plain read did not: claims and loads their entries, or waits for
 * other callers' loads. It holds no connection while it waits or loads, and no claim while it
 * waits.
 *
 * @param <V> the type of the values
 */
final class CacheLoad<V> {
  private static final long MIN_POLL_DELAY_NANOS = MILLISECONDS.toNanos(5);
  private static final long MAX_POLL_DELAY_NANOS = MILLISECONDS.toNanos(100);

  /** A lookup that waits for another caller. {@code load} is null if that is in another JVM. */
  private record Wait<V>(KeyLookup<V> lookup, @Nullable Load load, boolean sharesValue) {}

  private final CacheView<V> view;
  private final CacheStore store;
  private final CallerContext caller;
  private final @Nullable CacheTransaction transaction;
  private final Consumer<List<KeyLookup<V>>> loader;
  private final Backoff backoff = new Backoff(MIN_POLL_DELAY_NANOS, MAX_POLL_DELAY_NANOS);
  private @Nullable Deadline waitDeadline;

  // The current round.
  private final List<KeyLookup<V>> loads = new ArrayList<>();
  private final List<Wait<V>> waits = new ArrayList<>();

  CacheLoad(
      CacheView<V> view,
      CallerContext caller,
      @Nullable CacheTransaction transaction,
      Consumer<List<KeyLookup<V>>> loader) {
    this.view = view;
    this.store = view.store();
    this.caller = caller;
    this.transaction = transaction;
    this.loader = loader;
  }

  void run(List<KeyLookup<V>> lookups) {
    List<KeyLookup<V>> remaining = new ArrayList<>(lookups);
    remaining.removeIf(KeyLookup::isDone);
    while (!remaining.isEmpty()) {
      loads.clear();
      waits.clear();
      try {
        findEntries(
            remaining.stream()
                .filter(lookup -> lookup.state instanceof LookupResult.Miss)
                .toList());
        remaining.forEach(this::planLookup);
        loadAndFill();
      } finally {
        abandonPermits(remaining);
      }
      awaitOtherLoads();
      remaining.removeIf(KeyLookup::isDone);
      for (KeyLookup<V> lookup : remaining) {
        lookup.missed = true;
        // After two undecodable values, a third is unlikely to decode.
        lookup.state =
            lookup.decodeFailureCount > 1 ? new LookupResult.Tombstone() : new LookupResult.Miss();
      }
    }
  }

  private void findEntries(List<KeyLookup<V>> lookups) {
    long sentNanos = System.nanoTime();
    List<Pending<LookupResult>> results =
        store.reader.executeReads(
            caller,
            lookups.stream().map(lookup -> lookup.entry).toList(),
            lookups.stream().map(KeyLookup::buildFind).toList());
    long readTimeNanos = EvictionAge.computeReadTime(sentNanos);
    for (int i = 0; i < lookups.size(); i++) {
      KeyLookup<V> lookup = lookups.get(i);
      lookup.readTimeNanos = readTimeNanos;
      lookup.state = CacheLookup.getOrUnavailable(lookup, results.get(i));
    }
  }

  /** Completes the lookup, or adds it to {@link #loads} or {@link #waits}. */
  private void planLookup(KeyLookup<V> lookup) {
    switch (lookup.state) {
      case LookupResult.Hit(Reply value) -> lookup.decodeResult(view.codec(), value.asBytes());
      case LookupResult.LoadedInTransaction() ->
          lookup.decodeSharedResult(view.codec(), requireNonNull(lookup.pendingFill).value());
      case LookupResult.Tombstone(), LookupResult.Miss() -> loads.add(lookup);
      case LookupResult.Claimed _ -> {
        Load load = store.singleFlight.createLoad(lookup.entry, caller);
        load.register();
        addLoad(lookup, load);
      }
      case LookupResult.Loading _ -> {
        Load localLoad = store.singleFlight.findLoad(lookup.entry.key());
        if (mayWaitFor(localLoad)) {
          waits.add(new Wait<>(lookup, localLoad, false));
        } else {
          addLoad(lookup, store.singleFlight.createLoad(lookup.entry, caller));
        }
      }
      case LookupResult.Unavailable() -> {
        Load load = store.singleFlight.createLoad(lookup.entry, caller);
        Load leader = load.registerIfAbsent();
        // An ACL may have denied the key to this login, which must not get another login's value.
        if (leader.hasSameLogin(caller) && mayWaitFor(leader)) {
          waits.add(new Wait<>(lookup, leader, true));
        } else {
          addLoad(lookup, load);
        }
      }
    }
  }

  private void addLoad(KeyLookup<V> lookup, Load load) {
    lookup.permit = new LoadPermit(lookup.entry, lookup.state, load);
    loads.add(lookup);
  }

  private boolean mayWaitFor(@Nullable Load localLoad) {
    return (localLoad == null || !localLoad.isOnCurrentThread())
        && getWaitDeadline().remainingNanos() > 0;
  }

  /** Twice loadTimeout: one expired load plus its replacement. */
  private Deadline getWaitDeadline() {
    if (waitDeadline == null) {
      waitDeadline = Deadline.after(view.cache().options().loadTimeout().multipliedBy(2));
    }
    return waitDeadline;
  }

  private void awaitOtherLoads() {
    try {
      for (Wait<V> wait : waits) {
        if (wait.load() != null) {
          Reply value = awaitFill(wait.load());
          wait.lookup().decodeSharedResult(view.codec(), wait.sharesValue() ? value : null);
        }
      }
      if (waits.stream().anyMatch(wait -> wait.load() == null)) {
        var _ = awaitFill(null);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new RedisException(
          Reason.INTERRUPTED, false, "interrupted while waiting for another caller's load");
    }
  }

  /** Waits for a load in this JVM and returns its value, or else waits until the next poll. */
  private @Nullable Reply awaitFill(@Nullable Load localLoad) throws InterruptedException {
    if (localLoad != null) {
      return localLoad.await(getWaitDeadline());
    }
    NANOSECONDS.sleep(Math.min(backoff.nextDelayNanos(), getWaitDeadline().remainingNanos()));
    return null;
  }

  static <V> void runLoader(List<KeyLookup<V>> lookups, Consumer<List<KeyLookup<V>>> loader) {
    lookups.forEach(lookup -> lookup.missed = true);
    lookups.getFirst().entry.stats().loads.increment();
    loader.accept(lookups);
  }

  private void loadAndFill() {
    if (loads.isEmpty()) {
      return;
    }
    List<KeyLookup<V>> fillable =
        loads.stream().filter(lookup -> lookup.state instanceof LookupResult.Fillable).toList();
    abandonPermits(
        !fillable.isEmpty() && EvictionAge.mayPredateClear(store, caller, view.cache(), transaction)
            ? fillable
            : fillable.stream().filter(this::mayLoadEvictedValue).toList());
    runLoader(loads, loader);
    List<KeyLookup<V>> permitted =
        loads.stream().filter(lookup -> lookup.permit != null && !lookup.mayBeOutdated).toList();
    // Encoded before the commit, since the caller may mutate the objects until then.
    List<Reply> values =
        permitted.stream().map(lookup -> view.encodeValue(lookup.getResult())).toList();
    List<CacheWrite> writes = new ArrayList<>();
    for (int i = 0; i < permitted.size(); i++) {
      KeyLookup<V> lookup = permitted.get(i);
      LoadPermit permit = requireNonNull(lookup.permit);
      if (transaction == null) {
        writes.addAll(permit.publish(values.get(i), store, caller));
        lookup.permit = null;
      } else if (transaction.tryAddFill(permit, values.get(i))) {
        lookup.permit = null;
        store.scheduleWaiterRelease(permit, caller);
      }
    }
    store.executeWrites(caller, writes);
  }

  private boolean mayLoadEvictedValue(KeyLookup<V> lookup) {
    return lookup.state instanceof LookupResult.Fillable fillable
        && new EvictionAge(fillable.evictionAgeMicros(), lookup.readTimeNanos)
            .mayFollowStartOf(transaction, lookup.entry);
  }

  private void abandonPermits(List<KeyLookup<V>> lookups) {
    List<CacheWrite> writes = new ArrayList<>();
    for (KeyLookup<V> lookup : lookups) {
      if (lookup.permit != null) {
        writes.addAll(lookup.permit.abandon());
        lookup.permit = null;
      }
    }
    store.executeWrites(caller, writes);
  }
}
