package io.keyway.redis.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.StreamSender;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a consumer of typed messages hold only the <i>head</i> of each ordering key: the earliest
 * entry that the group has not acknowledged. Later entries wait in Redis, as order.lua describes,
 * so they take no memory here. A batch without keys costs no further command.
 *
 * <p>{@link #isClaimCurrent} and {@link #onDeliveryEnd} are for workers. The other methods are for
 * the consumer thread.
 */
final class KeyOrder {
  private static final Script ADMIT = loadScript("order-admit.lua");
  private static final Script TAKE = loadScript("order-take.lua");
  private static final Script SWEEP = loadScript("order-sweep.lua");

  private static final long MAX_BATCH_BYTES = 4 << 20;

  /** The poll interval for new entries while a running head may have a successor. */
  private static final long SUCCESSOR_WAIT_MILLIS = 10;

  /** How often ready entries and new entries each get a turn, however many the others are. */
  private static final long TURN_INTERVAL_NANOS = MILLISECONDS.toNanos(100);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Head(byte[] key, long claimedNanos) {}

  private final ConsumerGroup group;
  private final EntryReader reader;
  private final StreamOptions options;
  private final Supplier<List<String>> ownedIds;

  /** The heads that this consumer has claimed, by id, until their keys have been advanced. */
  private final Map<String, Head> heads = new ConcurrentHashMap<>();

  private final Semaphore headFinished = new Semaphore(0);
  private final IntervalTimer takeTimer = new IntervalTimer(TURN_INTERVAL_NANOS);
  private final IntervalTimer readTimer = new IntervalTimer(TURN_INTERVAL_NANOS);

  /** Whether the group had blocked entries at the latest call. */
  private boolean anyBlocked;

  /** Grows while whole batches are blocked, to get past a failing key's backlog quickly. */
  private int minReadCount;

  private String sweepCursor = "";

  /** {@code ownedIds} lists the entries that are queued, running or not yet acknowledged. */
  KeyOrder(
      ConsumerGroup group,
      EntryReader reader,
      StreamOptions options,
      Supplier<List<String>> ownedIds) {
    this.group = group;
    this.reader = reader;
    this.options = options;
    this.ownedIds = ownedIds;
  }

  /** Returns about {@code count} deliverable entries: successors that are ready, else new ones. */
  List<ConsumedEntry> fetchEntries(int count, long blockMillis) throws InterruptedException {
    headFinished.drainPermits();
    List<String> finishedIds = listFinishedHeads();
    if (takeTimer.isDue() || !finishedIds.isEmpty()) {
      List<ConsumedEntry> ready = advanceAndTake(finishedIds, count);
      if (!ready.isEmpty()) {
        if (readTimer.isDue() && ready.size() < options.batchSize()) {
          ready.addAll(readAndAdmit(Math.min(count, options.batchSize() - ready.size()), 0));
        }
        return ready;
      }
    }
    // A blocking read cannot be woken when a worker finishes a head.
    boolean awaitsSuccessor = anyBlocked && !heads.isEmpty();
    List<ConsumedEntry> admitted = readAndAdmit(count, awaitsSuccessor ? 0 : blockMillis);
    if (awaitsSuccessor && admitted.isEmpty() && minReadCount == 0) {
      var _ = headFinished.tryAcquire(Math.min(blockMillis, SUCCESSOR_WAIT_MILLIS), MILLISECONDS);
    }
    return admitted;
  }

  private List<ConsumedEntry> readAndAdmit(int count, long blockMillis) {
    int readCount = Math.max(count, minReadCount);
    minReadCount = 0;
    List<ConsumedEntry> batch = reader.readNewEntries(readCount, blockMillis);
    readTimer.restart();
    List<ConsumedEntry> admitted = admitEntries(batch);
    if (admitted.isEmpty() && !batch.isEmpty()) {
      long bytes = batch.stream().mapToLong(ConsumedEntry::bytes).sum();
      long limitByBytes = batch.size() * MAX_BATCH_BYTES / Math.max(bytes, 1);
      minReadCount = Math.clamp(Math.min(2L * batch.size(), limitByBytes), 1, options.batchSize());
    }
    return admitted;
  }

  /** Returns the entries of {@code batch}, in id order, that have no key or are heads. */
  List<ConsumedEntry> admitEntries(List<ConsumedEntry> batch) {
    if (batch.stream().allMatch(entry -> findKey(entry) == null)) {
      return batch;
    }
    long startNanos = System.nanoTime();
    Set<String> headIds = new HashSet<>();
    runAdmitScript(batch).asList().forEach(id -> headIds.add(id.asString()));
    List<ConsumedEntry> admitted = new ArrayList<>();
    for (ConsumedEntry entry : batch) {
      if (findKey(entry) == null || headIds.contains(entry.id())) {
        recordHead(entry, startNanos);
        admitted.add(entry);
      }
    }
    anyBlocked |= admitted.size() < batch.size();
    return admitted;
  }

  private Reply runAdmitScript(List<ConsumedEntry> batch) {
    while (true) {
      var call = group.buildScriptCall(ADMIT);
      for (ConsumedEntry entry : batch) {
        byte[] key = findKey(entry);
        call.arg(entry.id()).arg(key == null ? 0 : 1).arg(key == null ? new byte[0] : key);
      }
      Reply reply = group.runScript(call);
      if (!reply.isNull()) {
        return reply;
      }
    }
  }

  private List<String> listFinishedHeads() {
    if (heads.isEmpty()) {
      return List.of();
    }
    Set<String> finishedIds = new HashSet<>(heads.keySet());
    ownedIds.get().forEach(finishedIds::remove);
    return List.copyOf(finishedIds);
  }

  private List<ConsumedEntry> advanceAndTake(List<String> finishedIds, int count) {
    long startNanos = System.nanoTime();
    var call = group.buildScriptCall(TAKE).arg(count).arg(MAX_BATCH_BYTES);
    // If the call fails, a sweep advances these keys.
    finishedIds.forEach(id -> call.arg(requireNonNull(heads.remove(id)).key()));
    List<Reply> reply = group.runScript(call).asList();
    anyBlocked = reply.get(0).asBoolean();
    takeTimer.setDueInMillis(reply.get(1).asBoolean() ? 0 : Long.MAX_VALUE);
    List<ConsumedEntry> taken = new ArrayList<>();
    for (Reply each : reply.get(2).asList()) {
      ConsumedEntry entry = ConsumedEntry.parse(each, each.asList().get(2).asLong(), options);
      recordHead(entry, startNanos);
      taken.add(entry);
    }
    return taken;
  }

  private void recordHead(ConsumedEntry entry, long claimedNanos) {
    byte[] key = findKey(entry);
    if (key != null) {
      heads.put(entry.id(), new Head(key, claimedNanos));
    }
  }

  /** Advances the keys that this consumer has finished, and some that no consumer will advance. */
  void sweepKeys() {
    List<String> finishedIds = listFinishedHeads();
    if (!finishedIds.isEmpty()) {
      advanceAndTake(finishedIds, 0);
    }
    sweepCursor =
        Codecs.STRINGS.value(group.runScript(group.buildScriptCall(SWEEP).arg(sweepCursor)));
    takeTimer.setDueInMillis(0);
  }

  /**
   * Returns false for a head that has waited so long that, after a pause of this JVM or a network
   * partition, another consumer may have delivered it and its successors.
   */
  boolean isClaimCurrent(ConsumedEntry entry) {
    Head head = heads.get(entry.id());
    return head == null
        || System.nanoTime() - head.claimedNanos() < options.claimAfter().toNanos() / 2;
  }

  void onDeliveryEnd(ConsumedEntry entry) {
    if (heads.containsKey(entry.id())) {
      headFinished.release();
    }
  }

  private static byte @Nullable [] findKey(ConsumedEntry entry) {
    StreamMessage message = entry.message();
    return message == null ? null : message.field(StreamSender.ORDERING_KEY_FIELD, Codec.BYTES);
  }

  private static Script loadScript(String name) {
    return Script.fromResource(KeyOrder.class, "group.lua", "order.lua", name);
  }
}
