package io.keyway.redis.jca.tx.queue;

import static java.util.stream.Collectors.groupingBy;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.RetryScheduler;
import io.keyway.redis.jca.tx.write.SlotTags;
import io.keyway.redis.jca.tx.write.TransientFailures;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * Records in Redis which blocks have run, so that one whose reply was lost runs exactly once.
 *
 * <p>Each attempt adds its marker to a sorted set in the same MULTI..EXEC. All JVMs share one set
 * for each slot. It has no TTL, so a volatile-* policy cannot evict it. A JVM removes its markers
 * in batches, and with them any JVM's that are older than {@link #RETENTION}.
 *
 * <p>Before an attempt is taken as not run, its fence key is set, which aborts it if it arrives
 * later. An allkeys-* policy can evict the set. Each JVM then keeps an anchor in it: a member that
 * is added once, so that its presence proves that no later member was evicted.
 */
final class CommitLog {
  private static final System.Logger LOG = SafeLogger.getLogger(CommitLog.class.getName());
  private static final Duration SUSPENSION = Duration.ofMinutes(1);
  private static final Duration MAX_POLICY_AGE = Duration.ofMinutes(1);
  private static final String FENCE_TTL_MILLIS = Long.toString(Duration.ofHours(1).toMillis());
  private static final Duration RETENTION = Duration.ofDays(14);

  /** How long a missing marker is evidence. The rest of the retention allows for clock skew. */
  private static final Duration MAX_MARKER_AGE = Duration.ofDays(7);

  private static final int MAX_PENDING_REMOVALS = 100_000;
  private static final int MARKERS_PER_REMOVAL = 1000;

  enum Result {
    RAN,
    NOT_RUN,
    UNKNOWN
  }

  private final String keyPrefix;
  private final String keyWithoutSlot;
  private final RetryScheduler retries;
  private final String idPrefix = UUID.randomUUID() + ":";
  private final AtomicLong sequence = new AtomicLong();
  private final Map<Integer, String> anchorsBySlot = new ConcurrentHashMap<>();
  private volatile @Nullable Deadline suspensionEnd;
  private volatile boolean rightsVerified;

  // Guarded by this.
  private List<Marker> pendingRemovals = new ArrayList<>();
  private boolean cleanupScheduled;
  private boolean cleanupFailed;

  // Used by one cleanup at a time.
  private Deadline policyExpiry = Deadline.after(0);
  private boolean needsAnchors;

  CommitLog(String namespace, RetryScheduler retries) {
    // A brace in the namespace would replace the hash tag.
    this.keyPrefix = namespace.replace('{', '(') + ":commit:";
    this.keyWithoutSlot = buildKey(HashSlots.NONE);
    this.retries = retries;
  }

  String formatKey(int slot) {
    return slot == HashSlots.NONE ? keyWithoutSlot : buildKey(slot);
  }

  private String buildKey(int slot) {
    return keyPrefix + "{" + SlotTags.getTag(slot) + "}";
  }

  private String formatFenceKey(Marker marker) {
    return formatKey(marker.slot()) + ":" + marker.id();
  }

  Marker createMarker(int slot) {
    return new Marker(
        slot, createId(), System.currentTimeMillis(), anchorsBySlot.getOrDefault(slot, ""));
  }

  private String createId() {
    return idPrefix + sequence.incrementAndGet();
  }

  /** Runs {@code commands} and adds {@code marker} in one block, unless that has been fenced. */
  List<Reply> runBlock(CommitConnection connection, Marker marker, List<Command<?>> commands) {
    String key = formatKey(marker.slot());
    // PEXPIRE modifies only an existing key, and a full server accepts it.
    Command<Reply> guard = Command.of("PEXPIRE", formatFenceKey(marker), FENCE_TTL_MILLIS);
    List<Command<?>> block = new ArrayList<>(commands.size() + 3);
    block.addAll(commands);
    if (!rightsVerified) {
      // A login that could not guard or remove a marker must not add one.
      block.add(guard);
      block.add(Command.of("ZREM", key, marker.id()));
    }
    block.add(Command.of("ZADD", key, Long.toString(marker.createdMillis()), marker.id()));
    List<Reply> replies = connection.runGuardedBlock(guard, block);
    if (!rightsVerified) {
      rightsVerified = true;
    }
    return replies.subList(0, commands.size());
  }

  /** Finds out whether an attempt has run, and ensures that it does not run later. */
  Result resolve(CommitConnection connection, Marker marker) {
    String key = formatKey(marker.slot());
    if (connection.zscore(key, marker.id()) != null) {
      return Result.RAN;
    }
    connection.execute("SET", formatFenceKey(marker), "", "PX", FENCE_TTL_MILLIS).orThrow();
    List<Reply> scores = connection.execute("ZMSCORE", key, marker.id(), marker.anchor()).asList();
    if (!scores.getFirst().isNull()) {
      return Result.RAN;
    } else if (System.currentTimeMillis() - marker.createdMillis() > MAX_MARKER_AGE.toMillis()) {
      return Result.UNKNOWN;
    }
    boolean mayBeEvicted =
        scores.getLast().isNull()
            && hasAllKeysPolicy(connection, key)
            && !connection.readInfo(key, "stats").contains("\nevicted_keys:0\r");
    return mayBeEvicted ? Result.UNKNOWN : Result.NOT_RUN;
  }

  private static boolean hasAllKeysPolicy(CommitConnection connection, String key) {
    return connection.readInfo(key, "memory").contains("maxmemory_policy:allkeys-");
  }

  boolean isSuspended() {
    Deadline end = suspensionEnd;
    return end != null && end.remainingNanos() > 0;
  }

  /** Omits markers for a minute, after the server accepted a block only without its marker. */
  void suspend(Failure refusal) {
    LOG.log(
        suspensionEnd == null ? Level.WARNING : Level.DEBUG,
        ("Redis refuses the keys %s*, so onCommit() writes with an unknown outcome cannot be"
                + " retried: %s")
            .formatted(keyPrefix, refusal.message()));
    suspensionEnd = Deadline.after(SUSPENSION);
  }

  /** Removes {@code marker} in the background, with the login that {@code login} then supplies. */
  void removeLater(Marker marker, Supplier<Committer> login) {
    synchronized (this) {
      if (pendingRemovals.size() < MAX_PENDING_REMOVALS) {
        pendingRemovals.add(marker);
      }
      if (cleanupScheduled) {
        return;
      }
      cleanupScheduled = true;
    }
    scheduleCleanup(login);
  }

  private void scheduleCleanup(Supplier<Committer> login) {
    retries.retryUntilDone(() -> tryCleanUp(login));
  }

  private boolean tryCleanUp(Supplier<Committer> login) {
    List<Marker> markers;
    synchronized (this) {
      markers = pendingRemovals;
      pendingRemovals = new ArrayList<>();
    }
    boolean succeeded = false;
    try {
      succeeded = login.get().withConnection(connection -> removeMarkers(connection, markers));
    } catch (RedisException e) {
      LOG.log(Level.DEBUG, "cannot remove markers from " + keyPrefix + "*", e);
    }
    boolean hasMore;
    synchronized (this) {
      if (!succeeded) {
        markers.stream()
            .limit(MAX_PENDING_REMOVALS - pendingRemovals.size())
            .forEach(pendingRemovals::add);
      }
      hasMore = !pendingRemovals.isEmpty();
      cleanupScheduled = hasMore;
      cleanupFailed = !succeeded;
      notifyAll();
    }
    if (succeeded && hasMore) {
      scheduleCleanup(login); // With the initial delay.
    }
    return succeeded;
  }

  /** Returns false if the server refused a removal that it may accept later. */
  private boolean removeMarkers(CommitConnection connection, List<Marker> markers) {
    Map<Integer, List<Marker>> markersBySlot = markers.stream().collect(groupingBy(Marker::slot));
    String maxExpiredScore = Long.toString(System.currentTimeMillis() - RETENTION.toMillis());
    List<Command<?>> removals = new ArrayList<>();
    markersBySlot.forEach((slot, inSlot) -> {
      String key = formatKey(slot);
      removals.add(Command.of("ZREMRANGEBYSCORE", key, "-inf", maxExpiredScore));
      inSlot.stream()
          .gather(Gatherers.windowFixed(MARKERS_PER_REMOVAL))
          .forEach(window -> {
            var removal = Command.named("ZREM").key(key);
            window.forEach(marker -> removal.arg(marker.id()));
            removals.add(removal.raw());
          });
    });
    List<Reply> replies = connection.runPipeline(removals);
    if (policyExpiry.remainingNanos() <= 0) {
      needsAnchors = hasAllKeysPolicy(connection, formatKey(markers.getFirst().slot()));
      policyExpiry = Deadline.after(MAX_POLICY_AGE);
    }
    if (needsAnchors) {
      renewAnchors(connection, List.copyOf(markersBySlot.keySet()));
    }
    return replies.stream().noneMatch(TransientFailures::isTransient);
  }

  /** Adds an anchor to each slot that has none, and forgets each that has been evicted. */
  private void renewAnchors(CommitConnection connection, List<Integer> slots) {
    String id = createId();
    String score = Long.toString(System.currentTimeMillis());
    List<Command<?>> commands = new ArrayList<>();
    for (int slot : slots) {
      String anchor = anchorsBySlot.get(slot);
      commands.add(
          anchor == null
              ? Command.of("ZADD", formatKey(slot), score, id)
              : Command.of("ZSCORE", formatKey(slot), anchor));
    }
    List<Reply> replies = connection.runPipeline(commands);
    for (int i = 0; i < slots.size(); i++) {
      if (replies.get(i).isNull()) {
        anchorsBySlot.remove(slots.get(i));
      } else if (!replies.get(i).isError()) {
        anchorsBySlot.putIfAbsent(slots.get(i), id);
      }
    }
  }

  /** Waits until the pending removals have ended or failed, or until {@code deadline}. */
  synchronized void awaitCleanup(Deadline deadline) {
    Monitors.waitUntil(this, () -> !cleanupScheduled || cleanupFailed, deadline);
  }
}
