package io.keyway.redis.toolkit.internal.cache.region;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.RegionCache;
import io.keyway.redis.spi.RegionCache.Region;
import io.keyway.redis.toolkit.internal.cache.region.GuardedRegion.Fill;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import io.keyway.redis.util.Interrupts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends a transaction's locks in one round trip, and its invalidations in another. Consistency
 * depends only on the invalidations. The locks hide the old value between the database's commit and
 * the invalidation, and after a crash in that interval.
 */
final class RegionTransaction implements RegionCache.Transaction {
  private static final Duration LOCK_TIME = Duration.ofSeconds(10);

  /** An estimate of a fill's heap size apart from its key and value. */
  private static final int FILL_OVERHEAD_BYTES = 96;

  private record Invalidation(GuardedRegion region, Command<?> command) {}

  private record FailedInvalidation(GuardedRegion region, RedisException cause) {}

  private final LeasedRegionCache cache;
  private final Map<GuardedRegion, RegionWrites> writesByRegion = new HashMap<>();
  private final Map<GuardedRegion, List<Fill>> fillsByRegion = new HashMap<>();
  private long fillBytes;
  private String lockOwner = "";

  RegionTransaction(LeasedRegionCache cache) {
    this.cache = cache;
  }

  @Override
  public void addWrite(Region region, String key) {
    getWrites(region).addKey(key);
  }

  @Override
  public void addRegionWrite(Region region) {
    getWrites(region).addWholeRegion();
  }

  private RegionWrites getWrites(Region region) {
    return writesByRegion.computeIfAbsent((GuardedRegion) region, GuardedRegion::registerWrites);
  }

  @Override
  public boolean addFill(Region region, String key, byte[] value, long snapshotNanos) {
    var guarded = (GuardedRegion) region;
    long totalBytes = fillBytes + value.length + key.length() + FILL_OVERHEAD_BYTES;
    if (totalBytes > cache.context.maxOnCommitBytes()
        || guarded.isBeingWritten(key)
        || cache.membership.findValidView() == null) {
      return false;
    }
    fillBytes = totalBytes;
    return fillsByRegion
        .computeIfAbsent(guarded, _ -> new ArrayList<>())
        .add(new Fill(key, value, snapshotNanos));
  }

  @Override
  public void lock() {
    Membership.View view = cache.membership.findValidView();
    if (view != null && !writesByRegion.isEmpty()) {
      lockOwner = lockOwner.isEmpty() ? OwnerTokens.generateToken() : lockOwner;
      FailedInvalidation failure = sendInvalidations(view.caller(), LOCK_TIME);
      if (failure != null) {
        cache.stats.recordFailure(String.valueOf(failure.cause().getMessage()));
      }
    }
  }

  @Override
  public void complete(boolean committed) {
    try {
      if (!writesByRegion.isEmpty()) {
        writesByRegion.forEach(this::discardWrittenFills);
        invalidateWrites();
      }
    } finally {
      writesByRegion.forEach(GuardedRegion::unregisterWrites);
    }
    if (committed) {
      fillsByRegion.forEach(GuardedRegion::storeFills);
    }
  }

  /** Redis would reject these fills, at the cost of a round trip. */
  private void discardWrittenFills(GuardedRegion region, RegionWrites writes) {
    List<Fill> fills = fillsByRegion.get(region);
    if (fills != null && fills.removeIf(fill -> writes.contains(fill.key())) && fills.isEmpty()) {
      fillsByRegion.remove(region);
    }
  }

  /** The lease takes the place of the circuit breaker, whose rejection would lose the write. */
  private void invalidateWrites() {
    FailedInvalidation failure = null;
    // An invalidation is idempotent, and a second attempt gets past a closed socket.
    for (int attempt = 0; attempt < 2 && cache.membership.shouldSendInvalidation(); attempt++) {
      CallerContext caller = cache.findCaller();
      failure = caller == null ? null : sendInvalidations(caller, Duration.ZERO);
      if (failure == null) {
        return;
      }
    }
    if (failure != null) {
      cache.stats.recordFailure(String.valueOf(failure.cause().getMessage()));
      cache.membership.awaitLeaseEnd(failure.region().buildProbe());
    }
  }

  private @Nullable FailedInvalidation sendInvalidations(CallerContext caller, Duration lockTime) {
    List<Invalidation> invalidations = new ArrayList<>();
    writesByRegion.forEach((region, writes) ->
        region
            .buildInvalidations(writes, lockOwner, lockTime)
            .forEach(command -> invalidations.add(new Invalidation(region, command))));
    return Interrupts.<@Nullable FailedInvalidation>callWithInterruptCleared(
        () -> executeAll(caller, invalidations));
  }

  private static @Nullable FailedInvalidation executeAll(
      CallerContext caller, List<Invalidation> invalidations) {
    List<Pending<?>> replies = new ArrayList<>();
    try (RedisConnection connection = caller.openConnection()) {
      if (invalidations.size() == 1) {
        connection.execute(invalidations.getFirst().command()); // Sends only the script's hash.
      } else {
        try (Pipeline pipeline = connection.pipeline()) {
          invalidations.forEach(each -> replies.add(pipeline.execute(each.command())));
        }
        replies.forEach(Pending::get); // The reader of a reply samples Redis's clock.
      }
      return null;
    } catch (RedisException e) {
      return new FailedInvalidation(invalidations.get(findFailedIndex(replies)).region(), e);
    }
  }

  private static int findFailedIndex(List<Pending<?>> replies) {
    for (int index = 0; index < replies.size(); index++) {
      try {
        var _ = replies.get(index).get();
      } catch (RedisException | IllegalStateException _) {
        return index;
      }
    }
    return 0;
  }
}
