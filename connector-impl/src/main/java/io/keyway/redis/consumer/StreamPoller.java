package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The loop body of a stream's consumer thread: reads entries when a worker is idle, and runs the
 * group's periodic maintenance.
 *
 * <p>An owned entry is in the {@link WorkQueue}, then in the {@link AckBuffer}, and briefly in
 * both. Any other entry that is pending for this consumer was shed, or came in a lost reply. {@link
 * #renewOwnedEntries} releases those before the next read, which preserves their order.
 */
final class StreamPoller {
  private static final System.Logger LOG = SafeLogger.getLogger(StreamPoller.class.getName());

  /** The poll interval for retries and delayed messages, and so the longest blocking read. */
  private static final long POLL_INTERVAL_NANOS = MILLISECONDS.toNanos(200);

  /** How long an acknowledgement waits for the rest of its batch. */
  private static final long ACK_LINGER_NANOS = MILLISECONDS.toNanos(20);

  private static final long MAX_MAINTENANCE_INTERVAL_NANOS = SECONDS.toNanos(1);

  /** Lets the other groups of a deployment join before typed messages are first trimmed. */
  private static final long TRIM_GRACE_NANOS = SECONDS.toNanos(5);

  private final StreamOptions options;
  private final ConsumerGroup group;
  private final WorkQueue queue;
  private final AckBuffer ackBuffer;
  private final EntryReader reader;
  private final BatchSizer batchSizer;
  private final long maintenanceIntervalNanos;
  private final IntervalTimer maintenanceTimer;
  private final IntervalTimer retryTimer = new IntervalTimer(POLL_INTERVAL_NANOS);
  private final IntervalTimer delayedTimer = new IntervalTimer(POLL_INTERVAL_NANOS);

  /** Null unless the entries are typed messages. */
  private final @Nullable KeyOrder keyOrder;

  private final ExpiryCheck expiryCheck = new ExpiryCheck();
  private Deadline trimGraceDeadline = Deadline.after(0);

  /** The id at which the group is created if it does not exist. */
  private String startAt;

  /** A renewal after this deadline indicates an outage, which may have hit other consumers too. */
  private Deadline renewalDeadline;

  /** After such an outage, other consumers' entries are not reclaimed before this deadline. */
  private Deadline reclaimGraceDeadline = Deadline.after(0);

  /** How many failed entries may still be retried before new entries are read. */
  private int remainingRetryCount;

  private boolean joinedBefore;
  private boolean joined;
  private boolean renewalDue;
  private boolean moveFailureLogged;

  StreamPoller(StreamOptions options, ConsumerGroup group, WorkQueue queue, AckBuffer ackBuffer) {
    this.options = options;
    this.group = group;
    this.queue = queue;
    this.ackBuffer = ackBuffer;
    this.reader = new EntryReader(group);
    this.batchSizer = new BatchSizer(options.batchSize());
    this.maintenanceIntervalNanos =
        Math.min(options.claimAfter().toNanos() / 4, MAX_MAINTENANCE_INTERVAL_NANOS);
    this.maintenanceTimer = new IntervalTimer(maintenanceIntervalNanos);
    this.keyOrder =
        options.typed() ? new KeyOrder(group, reader, options, this::listOwnedIds) : null;
    this.startAt = options.startAt();
    this.renewalDeadline = newRenewalDeadline();
  }

  void runIteration() throws InterruptedException {
    try {
      boolean joining = !joined;
      if (joining) {
        joinGroup();
      }
      runMaintenance();
      fetchEntries(!joining); // A deployment waits for the first iteration.
    } catch (RuntimeException | OutOfMemoryError e) {
      resetAfterFailure();
      throw e;
    }
  }

  private void joinGroup() {
    String position = group.createIfAbsent(startAt, joinedBefore);
    if (startAt.equals("$") || position.equals("0-0")) {
      startAt = position; // A recreated group must not skip the entries added since.
    }
    trimGraceDeadline = Deadline.after(options.typed() ? TRIM_GRACE_NANOS : 0);
    joined = true;
    joinedBefore = true;
  }

  private void resetAfterFailure() {
    joined = false;
    renewalDue = true;
    batchSizer.reset();
  }

  private void runMaintenance() {
    ackBuffer.flush();
    boolean maintenanceDue = maintenanceTimer.isDue();
    if (maintenanceDue) {
      queue.shedOlderThan(maintenanceIntervalNanos);
    }
    if (queue.getAndClearShed() || renewalDue || maintenanceDue) {
      renewOwnedEntries();
    }
    if (maintenanceDue) {
      if (reclaimGraceDeadline.remainingNanos() <= 0) {
        group.reclaimIdleEntries();
      }
      if (keyOrder != null) {
        expiryCheck.setServerTime(group.fetchServerTimeMillis());
        keyOrder.sweepKeys();
      }
      if (options.trimAcknowledged() && trimGraceDeadline.remainingNanos() <= 0) {
        group.trimAcknowledged();
      }
      maintenanceTimer.restart();
    }
    if (delayedTimer.isDue()) {
      moveDelayedMessages();
    }
  }

  private List<String> listOwnedIds() {
    List<String> ownedIds = queue.listIds();
    ownedIds.addAll(ackBuffer.listUnflushedIds()); // Last: entries move from queue to buffer.
    return ownedIds;
  }

  private void renewOwnedEntries() {
    group.renewAndReleaseOthers(listOwnedIds());
    renewalDue = false;
    retryTimer.setDueInMillis(0);
    if (renewalDeadline.remainingNanos() < 0) {
      reclaimGraceDeadline = Deadline.after(options.claimAfter());
    }
    renewalDeadline = newRenewalDeadline();
  }

  private Deadline newRenewalDeadline() {
    return Deadline.after(options.claimAfter().dividedBy(2));
  }

  /** An ACL or a key of the wrong type can make this fail, which must not stop consumption. */
  private void moveDelayedMessages() {
    try {
      delayedTimer.setDueInMillis(group.moveDue() ? 0 : Long.MAX_VALUE);
      moveFailureLogged = false;
    } catch (RedisException e) {
      if (e.reason() != Reason.SERVER_ERROR) {
        throw e;
      }
      if (!moveFailureLogged) {
        LOG.log(
            Level.WARNING,
            "Cannot move delayed messages into " + options.stream() + ": " + e.getMessage());
      }
      moveFailureLogged = true;
      delayedTimer.restart();
    }
  }

  private void fetchEntries(boolean mayBlock) throws InterruptedException {
    int idleWorkers = queue.awaitCapacity(delayedTimer.isDue() ? 0 : ACK_LINGER_NANOS);
    if (idleWorkers == 0) {
      return;
    }
    int count = batchSizer.computeNextSize(idleWorkers);
    ackBuffer.flush();
    if (ackBuffer.getAndClearFailureFlushed() || retryTimer.isDue()) {
      ConsumerGroup.Retry retry = reader.takeRetry();
      retryTimer.setDueInMillis(retry.waitMillis());
      if (retry.entry() != null) {
        List<ConsumedEntry> retried = List.of(retry.entry());
        queue.offer(keyOrder == null ? retried : keyOrder.admitEntries(retried));
      }
      boolean retriesExhausted =
          retry.entry() != null && !retry.released() && --remainingRetryCount <= 0;
      if (retry.waitMillis() == 0 && !retriesExhausted) {
        return;
      }
    }
    long blockMillis =
        mayBlock ? Math.min(retryTimer.getRemainingMillis(), delayedTimer.getRemainingMillis()) : 0;
    List<ConsumedEntry> batch =
        keyOrder == null
            ? reader.readNewEntries(count, blockMillis)
            : keyOrder.fetchEntries(count, blockMillis);
    remainingRetryCount = batch.size(); // Retries and new entries get equal shares.
    batchSizer.recordBatch(batch);
    queue.offer(batch);
  }

  // Called by workers

  boolean isClaimCurrent(ConsumedEntry entry) {
    return keyOrder == null || keyOrder.isClaimCurrent(entry);
  }

  boolean isExpired(ConsumedEntry entry) {
    return options.typed() && expiryCheck.isExpired(entry);
  }

  void recordDeliveryTime(long durationNanos) {
    batchSizer.recordDelivery(durationNanos);
  }

  void onDeliveryEnd(ConsumedEntry entry) {
    if (keyOrder != null) {
      keyOrder.onDeliveryEnd(entry);
    }
  }

  /** Renews the running entries until {@code deadline}. Returns whether they ended by then. */
  boolean drainAndCleanUp(Deadline deadline) throws InterruptedException {
    boolean ended = queue.awaitNoWorkers(0);
    while (!ended && deadline.remainingNanos() > 0) {
      try {
        ackBuffer.flush();
        renewOwnedEntries();
      } catch (RedisException e) {
        LOG.log(Level.DEBUG, "Cannot renew entries; still waiting for running deliveries", e);
      }
      ended = queue.awaitNoWorkers(Math.min(maintenanceIntervalNanos, deadline.remainingNanos()));
    }
    ackBuffer.flush();
    renewOwnedEntries();
    group.removeConsumer();
    return ended;
  }
}
