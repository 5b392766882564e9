package io.keyway.redis.consumer;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.consumer.ConsumerGroup.Retry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads entries, and isolates one that makes its read fail. Confined to the consumer thread.
 *
 * <p>A failed read counts as no delivery: its entries are released to the retry set. Until that set
 * has no due entry, each is then taken in two steps, first its id and then its fields. If the first
 * step succeeds and the second fails repeatedly, the cause is the entry and not an outage.
 */
final class EntryReader {
  private static final int MAX_FAILED_READS = 3;
  private static final int MAX_TRACKED_ENTRIES = 1000;

  private final ConsumerGroup group;
  private final Map<String, Integer> failedReadCounts = new HashMap<>();
  private boolean isolating;

  EntryReader(ConsumerGroup group) {
    this.group = group;
  }

  List<ConsumedEntry> readNewEntries(int count, long waitMillis) {
    return isolateOnFailure(() -> group.readEntries(count, waitMillis));
  }

  Retry takeRetry() {
    if (!isolating) {
      return isolateOnFailure(() -> group.takeRetry(false));
    }
    Retry retry = group.takeRetry(true);
    ConsumedEntry entry = retry.entry();
    if (entry == null) {
      isolating = retry.waitMillis() == 0;
      return retry;
    }
    return new Retry(readFields(entry.id(), entry.deliveryCount()), retry.released(), 0);
  }

  private <T> T isolateOnFailure(Supplier<T> read) {
    try {
      return read.get();
    } catch (RuntimeException | OutOfMemoryError e) {
      isolating = true;
      throw e;
    }
  }

  private @Nullable ConsumedEntry readFields(String id, long deliveryCount) {
    try {
      ConsumedEntry entry = group.readEntry(id, deliveryCount);
      failedReadCounts.remove(id);
      return entry;
    } catch (RedisException | OutOfMemoryError e) {
      if (!isUnreadable(id, e)) {
        throw e;
      }
      failedReadCounts.remove(id);
      return ConsumedEntry.reject(id, deliveryCount, "the entry " + id + " could not be read", e);
    }
  }

  private boolean isUnreadable(String id, Throwable failure) {
    if (failure instanceof RedisException e) {
      if (e.reason() == Reason.LIMIT_EXCEEDED) {
        return true;
      } else if (!e.mayHaveRun() || e.reason() == Reason.SERVER_ERROR) {
        return false; // The server did not begin to send the entry.
      }
    }
    if (failedReadCounts.size() == MAX_TRACKED_ENTRIES) {
      failedReadCounts.clear(); // Other consumers have taken these entries.
    }
    return failedReadCounts.merge(id, 1, Integer::sum) >= MAX_FAILED_READS;
  }
}
