package io.keyway.redis.toolkit.internal.cache.region;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.RegionCache;
import io.keyway.redis.toolkit.internal.cache.region.Membership.View;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * A region's keys and commands. An entry starts with the region's generation and the cache's epoch,
 * and is valid while both are current. The guard records when each stripe of keys was last
 * invalidated, and rejects a fill from an older snapshot. See {@code region.lua}.
 */
final class GuardedRegion implements RegionCache.Region {
  private static final Script SCRIPT =
      Script.fromResource(GuardedRegion.class, "clock.lua", "region.lua");
  private static final Codecs<String, byte[]> BINARY = new Codecs<>(Codec.STRING, Codec.BYTES);
  private static final int STRIPE_COUNT = 4096;
  private static final String WHOLE_REGION = "*";
  private static final int VERSION_LENGTH = 16;
  private static final int MAX_KEYS_PER_SCRIPT = 128;

  @SuppressWarnings("ArrayRecordComponent") // It is neither compared nor shared.
  record Fill(String key, byte[] value, long snapshotNanos) {}

  private final LeasedRegionCache cache;
  private final Membership membership;
  private final String entryPrefix;
  private final String generationKey;
  private final String guardKey;
  private final long ttlMillis;
  private final boolean near;
  private final RedisClock clock = new RedisClock();
  private final Set<Reference<RegionWrites>> uncommittedWrites = ConcurrentHashMap.newKeySet();

  /**
   * A snapshot counts as no older than this. Creating the guard is recorded as an invalidation,
   * which would otherwise reject the fills of the transaction that opens a query region.
   */
  private volatile long openedNanos = System.nanoTime();

  GuardedRegion(LeasedRegionCache cache, String keyPrefix, Duration ttl, boolean near) {
    this.cache = cache;
    this.membership = cache.membership;
    this.entryPrefix = keyPrefix + ":entry:";
    this.generationKey = keyPrefix + ":generation";
    this.guardKey = keyPrefix + ":guard";
    this.ttlMillis = ttl.toMillis();
    this.near = near;
  }

  /** Creates the metadata, so that the first fill is accepted. */
  void initialize() {
    View view = membership.findValidView();
    if (view != null) {
      var _ = execute(view, buildProbe());
    }
    openedNanos = System.nanoTime();
  }

  @Override
  public byte @Nullable [] get(String key) {
    View view = membership.findValidView();
    byte[] value = view == null || isBeingWritten(key) ? null : readEntry(view, entryPrefix + key);
    if (value == null) {
      cache.stats.recordMiss();
    } else {
      cache.stats.recordHit();
    }
    return value;
  }

  private byte @Nullable [] readEntry(View view, String entryKey) {
    List<Reply> replies =
        near
            ? call(view, () -> List.of(readNear(view, generationKey), readNear(view, entryKey)))
            : execute(
                view,
                BINARY.command("MGET").key(generationKey).key(entryKey).returning(Reply::asList));
    if (replies == null) {
      return null;
    }
    byte[] generation = replies.get(0).asBytes();
    byte[] entry = replies.get(1).asBytes();
    return generation != null
            && entry != null
            && hasVersion(entry, 0, generation)
            && hasVersion(entry, VERSION_LENGTH, view.epoch().getBytes(US_ASCII))
        ? Arrays.copyOfRange(entry, 2 * VERSION_LENGTH, entry.length)
        : null;
  }

  private static Reply readNear(View view, String key) {
    return view.caller()
        .readThroughNearCache(BINARY.command("GET").key(key).returning(reply -> reply));
  }

  private static boolean hasVersion(byte[] entry, int offset, byte[] version) {
    int end = offset + VERSION_LENGTH;
    return entry.length >= end && Arrays.equals(entry, offset, end, version, 0, version.length);
  }

  @Override
  public long getInvalidationTime(String key) {
    View view = membership.findValidView();
    if (view == null || isBeingWritten(key)) {
      return Long.MAX_VALUE;
    }
    List<Reply> fields =
        execute(
            view,
            Command.named("HMGET")
                .key(guardKey)
                .arg(WHOLE_REGION)
                .arg(toStripe(key))
                .returning(Reply::asList));
    return fields == null || fields.getFirst().isNull()
        ? Long.MAX_VALUE
        : Math.max(parseGuardTime(fields.get(0)), parseGuardTime(fields.get(1)));
  }

  /** A lock counts as an invalidation at its deadline. */
  private static long parseGuardTime(Reply field) {
    long latestMicros = 0;
    for (String part : Objects.requireNonNullElse(field.asString(), "0").split(" ", -1)) {
      latestMicros = Math.max(latestMicros, Long.parseLong(part.substring(part.indexOf(':') + 1)));
    }
    return latestMicros;
  }

  @Override
  public long toRedisTime(long snapshotNanos) {
    View view = membership.findValidView();
    return view != null && refreshClock(view) ? clock.toLowerBound(snapshotNanos) : 0;
  }

  private boolean refreshClock(View view) {
    return clock.hasRecentSample() || execute(view, buildProbe()) != null;
  }

  @Override
  public boolean fill(String key, byte[] value, long snapshotNanos) {
    return storeFills(List.of(new Fill(key, value, snapshotNanos))) > 0;
  }

  /** Returns how many were stored. */
  long storeFills(List<Fill> fills) {
    View view = membership.findValidView();
    if (view == null || !refreshClock(view)) {
      return 0;
    }
    long storedCount = 0;
    for (List<Fill> batch :
        splitIntoBatches(
            fills.stream()
                .filter(fill -> fill.snapshotNanos() - view.epochNanos() > 0)
                .filter(fill -> !isBeingWritten(fill.key()))
                .toList())) {
      Long batchCount = execute(view, buildFill(view, batch));
      if (batchCount == null) {
        break;
      }
      storedCount += batchCount;
    }
    return storedCount;
  }

  private Command<Long> buildFill(View view, List<Fill> fills) {
    var command = beginScript("fill", fills.stream().map(Fill::key).toList()).arg(ttlMillis);
    byte[] epoch = view.epoch().getBytes(US_ASCII);
    for (Fill fill : fills) {
      byte[] entry = Arrays.copyOf(epoch, epoch.length + fill.value().length);
      System.arraycopy(fill.value(), 0, entry, epoch.length, fill.value().length);
      long startNanos = openedNanos + Math.max(0, fill.snapshotNanos() - openedNanos);
      command.arg(toStripe(fill.key())).arg(clock.toLowerBound(startNanos)).arg(entry);
    }
    return finishScript(command);
  }

  @Override
  public void invalidate(String key) {
    RegionCache.Transaction transaction = cache.beginTransaction();
    transaction.addWrite(this, key);
    transaction.complete(false);
  }

  @Override
  public void invalidateAll() {
    RegionCache.Transaction transaction = cache.beginTransaction();
    transaction.addRegionWrite(this);
    transaction.complete(false);
  }

  /** Returns commands that invalidate and then lock for {@code lockTime}, or unlock if it is 0. */
  List<Command<Long>> buildInvalidations(RegionWrites writes, String owner, Duration lockTime) {
    long lockMicros = MICROSECONDS.convert(lockTime);
    List<Command<Long>> commands = new ArrayList<>();
    for (List<String> keys : splitIntoBatches(writes.listKeys())) {
      var command = beginScript("invalidate", keys).arg(owner).arg(lockMicros);
      commands.add(finishScript(command.args(keys.stream().map(GuardedRegion::toStripe).toList())));
    }
    if (writes.isWholeRegion()) {
      var command = beginScript("invalidate", List.of()).arg(owner).arg(lockMicros);
      commands.add(finishScript(command.arg(WHOLE_REGION)));
    }
    return commands;
  }

  Command<Long> buildProbe() {
    return finishScript(beginScript("probe", List.of()));
  }

  private Command.Builder<String, byte[]> beginScript(String operation, List<String> keys) {
    var command = BINARY.command("EVAL").script(SCRIPT).arg(2L + keys.size());
    command.key(generationKey).key(guardKey);
    keys.forEach(key -> command.key(entryPrefix + key));
    return command.arg(operation).arg(Math.max(2 * ttlMillis, DAYS.toMillis(1)));
  }

  /** The command returns the number of stored entries, and samples Redis's clock. */
  private Command<Long> finishScript(Command.Builder<String, byte[]> command) {
    long sentNanos = System.nanoTime();
    return command.returning(reply -> {
      if (clock.addSample(reply.asList().get(0).asLong(), sentNanos, System.nanoTime())) {
        membership.markDirty();
      }
      return reply.asList().get(1).asLong();
    });
  }

  private <T> @Nullable T execute(View view, Command<T> command) {
    return call(
        view,
        () -> {
          try (RedisConnection connection = view.caller().openConnection()) {
            return connection.execute(command);
          }
        });
  }

  /** Returns null if the call failed, or if Redis may have restarted since the last heartbeat. */
  private <T> @Nullable T call(View view, Supplier<T> call) {
    try {
      T result = cache.context.circuitBreaker().call(view.caller(), guardKey, call);
      return view.hasLostSocket() ? null : result;
    } catch (RedisException e) {
      cache.stats.recordFailure(String.valueOf(e.getMessage()));
      return null;
    }
  }

  RegionWrites registerWrites() {
    var writes = new RegionWrites();
    uncommittedWrites.add(writes.reference);
    return writes;
  }

  void unregisterWrites(RegionWrites writes) {
    uncommittedWrites.remove(writes.reference);
  }

  /** Returns whether a transaction of this member has written the key, and has not completed. */
  boolean isBeingWritten(String key) {
    if (uncommittedWrites.isEmpty()) {
      return false;
    }
    for (var references = uncommittedWrites.iterator(); references.hasNext(); ) {
      RegionWrites writes = references.next().get();
      if (writes == null) {
        references.remove();
      } else if (writes.contains(key)) {
        return true;
      }
    }
    return false;
  }

  private static String toStripe(String key) {
    return Integer.toString(Math.floorMod(key.hashCode(), STRIPE_COUNT));
  }

  private static <T> List<List<T>> splitIntoBatches(List<T> items) {
    return items.stream().gather(Gatherers.<T>windowFixed(MAX_KEYS_PER_SCRIPT)).toList();
  }
}
