package io.keyway.redis.consumer;

import io.keyway.redis.RedisException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Buffers delivery results until they are flushed to the server. All buffered successes go in one
 * XACK. Flushing a result is idempotent, so it stays buffered until a flush has succeeded.
 */
final class AckBuffer {
  private record FailedDelivery(ConsumedEntry entry, DeliveryFailure failure) {}

  private final Queue<String> succeeded = new ConcurrentLinkedQueue<>();
  private final Queue<FailedDelivery> failed = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean failureFlushed = new AtomicBoolean();

  /** Held by the flushing thread, the only one that removes from the queues. */
  private final ReentrantLock flushLock = new ReentrantLock();

  private final ConsumerGroup group;

  AckBuffer(ConsumerGroup group) {
    this.group = group;
  }

  void addSuccess(ConsumedEntry entry) {
    succeeded.add(entry.id());
  }

  void addFailure(ConsumedEntry entry, Throwable failure) {
    failed.add(new FailedDelivery(entry, DeliveryFailure.of(failure)));
  }

  /** Returns the ids of the entries whose result is not flushed yet. */
  List<String> listUnflushedIds() {
    List<String> ids = new ArrayList<>(succeeded);
    failed.forEach(each -> ids.add(each.entry().id()));
    return ids;
  }

  /** Returns whether an entry has been scheduled for a retry since the last call. */
  boolean getAndClearFailureFlushed() {
    return failureFlushed.getAndSet(false);
  }

  /** Sends all buffered results to the server, or throws. */
  void flush() {
    flushLock.lock();
    flushAndUnlock();
  }

  /** Flushes unless another thread is flushing. After a failure, {@link #flush} retries. */
  void tryFlush() {
    try {
      while (!(succeeded.isEmpty() && failed.isEmpty()) && flushLock.tryLock()) {
        flushAndUnlock();
      }
    } catch (RedisException _) {
      // The consumer thread retries with backoff and logs the outage.
    }
  }

  private void flushAndUnlock() {
    try {
      List<String> ids = new ArrayList<>(succeeded);
      if (!ids.isEmpty()) {
        group.acknowledge(ids);
        ids.forEach(_ -> succeeded.remove());
      }
      for (FailedDelivery next : List.copyOf(failed)) {
        group.recordFailure(next.entry(), next.failure());
        failed.remove();
        failureFlushed.set(true);
      }
    } finally {
      flushLock.unlock();
    }
  }
}
