package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes entries from the consumer thread to at most {@code concurrency} workers.
 *
 * <p>An entry is <i>waiting</i> from {@link #offer} and <i>running</i> from {@link #take} to {@link
 * #markDone}. A waiting entry can be <i>shed</i>: removed here, for the consumer thread to release
 * to the group. Until that thread calls {@link #getAndClearShed}, the free capacity is zero,
 * because newer entries would overtake the shed ones.
 */
final class WorkQueue {
  /** The delay before a worker is started after one found the bean unavailable. */
  private static final long UNAVAILABLE_DELAY_NANOS = MILLISECONDS.toNanos(250);

  private final int concurrency;
  private final Runnable startWorker;

  /** Guards all fields below. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition entryAvailable = lock.newCondition();
  private final Condition capacityChanged = lock.newCondition();
  private final ArrayDeque<ConsumedEntry> waiting = new ArrayDeque<>();
  private final Set<ConsumedEntry> running = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Running workers, plus those that were submitted and have not started. */
  private int workerCount;

  private long nextWorkerStartNanos = System.nanoTime();
  private long lastOfferNanos;
  private boolean shed;
  private boolean paused;
  private boolean stopped;

  /** {@code startWorker} must not block. Each worker finally calls {@link #onWorkerExit}. */
  WorkQueue(int concurrency, Runnable startWorker) {
    this.concurrency = concurrency;
    this.startWorker = startWorker;
  }

  // Called by the consumer thread

  /** Waits up to {@code nanos} for free capacity, and returns the number of idle workers. */
  int awaitCapacity(long nanos) throws InterruptedException {
    lock.lock();
    try {
      ensureWorkers();
      while (getFreeCapacity() == 0 && !shed && nanos > 0) {
        nanos = capacityChanged.awaitNanos(nanos);
      }
      return getFreeCapacity();
    } finally {
      lock.unlock();
    }
  }

  private int getFreeCapacity() {
    return paused || stopped || shed || !waiting.isEmpty() ? 0 : concurrency - running.size();
  }

  void offer(List<ConsumedEntry> entries) {
    runLocked(() -> {
      waiting.addAll(entries);
      lastOfferNanos = System.nanoTime();
      shedIf(paused || stopped);
      for (int i = Math.min(waiting.size(), workerCount); i > 0; i--) {
        entryAvailable.signal();
      }
      ensureWorkers();
    });
  }

  private void ensureWorkers() {
    int requiredCount = Math.min(concurrency, waiting.size() + running.size());
    while (workerCount < requiredCount && System.nanoTime() - nextWorkerStartNanos >= 0) {
      startWorker.run();
      workerCount++;
    }
  }

  /** Sheds waiting entries older than {@code nanos}, so that other consumers can take them. */
  void shedOlderThan(long nanos) {
    runLocked(() -> shedIf(System.nanoTime() - lastOfferNanos >= nanos));
  }

  private void shedIf(boolean condition) {
    if (condition && !waiting.isEmpty()) {
      waiting.clear();
      shed = true;
    }
  }

  /** Returns whether entries have been shed since the last call. */
  boolean getAndClearShed() {
    return getLocked(() -> {
      boolean wasShed = shed;
      shed = false;
      return wasShed;
    });
  }

  /** Returns the ids of the waiting and the running entries. */
  List<String> listIds() {
    return getLocked(() -> {
      List<String> ids = new ArrayList<>();
      waiting.forEach(entry -> ids.add(entry.id()));
      running.forEach(entry -> ids.add(entry.id()));
      return ids;
    });
  }

  /** Waits up to {@code nanos}, and returns whether all workers have exited. */
  boolean awaitNoWorkers(long nanos) throws InterruptedException {
    lock.lock();
    try {
      while (workerCount > 0 && nanos > 0) {
        nanos = capacityChanged.awaitNanos(nanos);
      }
      return workerCount == 0;
    } finally {
      lock.unlock();
    }
  }

  // Called by workers

  /** Returns the next entry, or null once stopped or past {@code sliceEndNanos} (a nanoTime). */
  @Nullable ConsumedEntry take(long sliceEndNanos) throws InterruptedException {
    lock.lock();
    try {
      long remainingNanos = sliceEndNanos - System.nanoTime();
      while (waiting.isEmpty() && !stopped && remainingNanos > 0) {
        remainingNanos = entryAvailable.awaitNanos(remainingNanos);
      }
      ConsumedEntry entry = remainingNanos > 0 ? waiting.poll() : null;
      if (entry != null) {
        running.add(entry);
        signalCapacity();
      }
      return entry;
    } finally {
      lock.unlock();
    }
  }

  boolean hasWaiting() {
    return getLocked(() -> !waiting.isEmpty());
  }

  void markDone(ConsumedEntry entry) {
    runLocked(() -> {
      running.remove(entry);
      signalCapacity();
    });
  }

  /** Sheds a running entry whose delivery never began, and the waiting ones that follow it. */
  void shedRunning(ConsumedEntry entry) {
    runLocked(() -> {
      running.remove(entry);
      waiting.clear();
      shed = true;
    });
  }

  private void signalCapacity() {
    if (getFreeCapacity() > 0) {
      capacityChanged.signal();
    }
  }

  void onWorkerExit(boolean beanAvailable) {
    runLocked(() -> {
      workerCount--;
      if (!beanAvailable) {
        nextWorkerStartNanos = System.nanoTime() + UNAVAILABLE_DELAY_NANOS;
      }
      entryAvailable.signal(); // The exiting worker may have consumed a signal as it timed out.
      ensureWorkers();
      capacityChanged.signal();
    });
  }

  // Pausing and stopping

  void setPaused(boolean paused) {
    runLocked(() -> {
      this.paused = paused;
      shedIf(paused);
      capacityChanged.signal();
    });
  }

  boolean isPaused() {
    return getLocked(() -> paused);
  }

  boolean isStopped() {
    return getLocked(() -> stopped);
  }

  void stop() {
    runLocked(() -> {
      stopped = true;
      shedIf(true);
      entryAvailable.signalAll();
    });
  }

  private void runLocked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  private <T> T getLocked(Supplier<T> getter) {
    lock.lock();
    try {
      return getter.get();
    } finally {
      lock.unlock();
    }
  }
}
