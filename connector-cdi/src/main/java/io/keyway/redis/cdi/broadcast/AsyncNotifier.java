package io.keyway.redis.cdi.broadcast;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Bounds the events that await asynchronous observers. The container queues them without a limit,
 * and they have left the subscription's bounded backlog. It is thread-safe.
 */
final class AsyncNotifier {
  private static final System.Logger LOG = System.getLogger(AsyncNotifier.class.getName());

  // A subscription's default limits: 16 MiB and 65,536 messages.
  private static final int MAX_PENDING_BYTES = 16 << 20;
  private static final int MIN_EVENT_BYTES = MAX_PENDING_BYTES / 65_536;

  private final Semaphore freeBytes = new Semaphore(MAX_PENDING_BYTES);
  private final AtomicLong droppedCount = new AtomicLong();

  /** Calls {@code fireAsync}, or drops the event if {@code payloadBytes} would exceed the limit. */
  void submitEvent(int payloadBytes, Supplier<CompletionStage<?>> fireAsync) {
    int reservedBytes = Math.clamp(payloadBytes, MIN_EVENT_BYTES, MAX_PENDING_BYTES);
    if (!freeBytes.tryAcquire(reservedBytes)) {
      recordDroppedEvent();
      return;
    }
    CompletionStage<?> notification;
    try {
      notification = fireAsync.get();
    } catch (RuntimeException | Error e) {
      freeBytes.release(reservedBytes);
      throw e;
    }
    var _ =
        notification.whenComplete((_, failure) -> {
          freeBytes.release(reservedBytes);
          if (failure != null) {
            LOG.log(Level.WARNING, "An asynchronous observer of a broadcast event failed", failure);
          }
        });
  }

  /** Logs only when the count is a power of two, so that an overload does not flood the log. */
  private void recordDroppedEvent() {
    long count = droppedCount.incrementAndGet();
    if (Long.bitCount(count) == 1) {
      LOG.log(
          Level.WARNING,
          "Asynchronous observers are too far behind. Broadcast events dropped so far: " + count);
    }
  }
}
