package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.util.Deadline;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The capacity of one socket's queue: {@code maxPendingCommands} and {@code maxPendingBytes}.
 *
 * <p>Both counts and a <i>sealed</i> bit share one word, so admission is one compare-and-set, and a
 * socket can close atomically when no request is admitted. Waiting callers queue at a fair lock,
 * and new callers cannot bypass the first waiter.
 *
 * <p>An asynchronous request cannot wait, so a shared queue has two further budgets for it. What is
 * charged to them does not count against the limits, so it cannot starve a waiter either.
 */
public final class QueueCapacity {
  /** What an admitted request is charged to. */
  public enum Budget {
    /** {@code maxPendingCommands} and {@code maxPendingBytes}. */
    REGULAR,
    /**
     * A further quarter of each limit. A thread may use it only while it would hold no more of the
     * queue than remains free of the reserve, so the last part is left to those that hold least.
     */
    RESERVE,
    /** For priority requests only, such as lock renewals. It does not depend on the settings. */
    PRIORITY
  }

  private static final long SEALED = Long.MIN_VALUE;
  private static final int RESERVE_DIVISOR = 4;
  private static final int MAX_PRIORITY_COMMANDS = 65_536;
  private static final int MAX_PRIORITY_BYTES = 32 * 1024 * 1024;

  /** A power of two. Threads whose ids are congruent modulo this count as one. */
  private static final int THREAD_BUCKETS = 256;

  private final int maxCommands;
  private final int maxBytes;

  /** The sealed bit, 31 bits of commands and 32 bits of bytes, of all budgets together. */
  private final AtomicLong used = new AtomicLong();

  private final ReentrantLock waiterLock = new ReentrantLock(true);
  private volatile @Nullable Thread firstWaiter;

  /** What each thread's asynchronous requests hold, packed. Null if the queue is not shared. */
  private final @Nullable AtomicLongArray usedByThread;

  // Parts of used. They change together with it, under the monitor.
  private volatile long reserveUsed;
  private volatile long priorityUsed;

  /** {@code shared} is false for the queue of a single connection, which needs no reserve. */
  public QueueCapacity(int maxCommands, int maxBytes, boolean shared) {
    this.maxCommands = maxCommands;
    this.maxBytes = maxBytes;
    this.usedByThread = shared ? new AtomicLongArray(THREAD_BUCKETS) : null;
  }

  /** Admits {@code request} without waiting. Returns its budget, or null if it does not fit. */
  public @Nullable Budget tryAcquire(Request request) {
    Budget budget =
        request.hasPriority() && tryAcquirePriority(request)
            ? Budget.PRIORITY
            : firstWaiter == null && acquireIfAvailable(request.size(), request.bytes())
                ? Budget.REGULAR
                : null;
    if (request.isBlocking() || usedByThread == null) {
      return budget;
    }
    int bucket = getThreadBucket(request);
    if (budget == null && tryAcquireReserve(request, usedByThread.get(bucket))) {
      budget = Budget.RESERVE;
    }
    if (budget != null) {
      usedByThread.addAndGet(bucket, pack(request));
    }
    return budget;
  }

  private static int getThreadBucket(Request request) {
    return request.submitterId() & (THREAD_BUCKETS - 1);
  }

  private synchronized boolean tryAcquirePriority(Request request) {
    long packed = priorityUsed;
    if (!fits(packed, request.size(), request.bytes(), MAX_PRIORITY_COMMANDS, MAX_PRIORITY_BYTES)
        || !addUnlessSealed(pack(request))) {
      return false;
    }
    priorityUsed = packed + pack(request);
    return true;
  }

  private synchronized boolean tryAcquireReserve(Request request, long threadUsed) {
    long packed = reserveUsed;
    long commands = unpackCommands(threadUsed) + 2L * request.size();
    long bytes = unpackBytes(threadUsed) + 2 * request.bytes();
    if (!fits(packed, commands, bytes, maxCommands / RESERVE_DIVISOR, maxBytes / RESERVE_DIVISOR)
        || !addUnlessSealed(pack(request))) {
      return false;
    }
    reserveUsed = packed + pack(request);
    return true;
  }

  private boolean addUnlessSealed(long amount) {
    return used.updateAndGet(packed -> packed < 0 ? packed : packed + amount) >= 0;
  }

  /** Waits for capacity. Returns false if the deadline passed or the queue was sealed. */
  boolean acquire(int commands, long bytes, Deadline deadline) throws InterruptedException {
    if (!waiterLock.tryLock(deadline.remainingNanos(), NANOSECONDS)) {
      return false;
    }
    try {
      firstWaiter = Thread.currentThread();
      while (!acquireIfAvailable(commands, bytes)) {
        if (isSealed() || deadline.remainingNanos() <= 0) {
          return false;
        }
        LockSupport.parkNanos(this, deadline.remainingNanos());
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
      return true;
    } finally {
      firstWaiter = null;
      waiterLock.unlock();
    }
  }

  private boolean acquireIfAvailable(int commands, long bytes) {
    if (tryAcquireRegular(commands, bytes)) {
      return true;
    }
    // Without the monitor, a concurrent change of another budget can make the queue appear full.
    synchronized (this) {
      return tryAcquireRegular(commands, bytes);
    }
  }

  private boolean tryAcquireRegular(int commands, long bytes) {
    while (true) {
      long packed = used.get();
      if (packed < 0
          || !fits(packed - reserveUsed - priorityUsed, commands, bytes, maxCommands, maxBytes)) {
        return false;
      }
      if (used.compareAndSet(packed, packed + pack(commands, bytes))) {
        return true;
      }
    }
  }

  private static boolean fits(
      long packed, long commands, long bytes, int maxCommands, int maxBytes) {
    return unpackCommands(packed) + commands <= maxCommands
        && unpackBytes(packed) + bytes <= maxBytes;
  }

  /** Releases what {@code request} was charged to {@code budget}. */
  public void release(Request request, Budget budget) {
    long amount = pack(request);
    if (!request.isBlocking() && usedByThread != null) {
      usedByThread.addAndGet(getThreadBucket(request), -amount);
    }
    if (budget == Budget.REGULAR) {
      used.addAndGet(-amount);
    } else {
      releaseExtraBudget(budget, amount);
    }
    LockSupport.unpark(firstWaiter);
  }

  private synchronized void releaseExtraBudget(Budget budget, long amount) {
    if (budget == Budget.RESERVE) {
      reserveUsed -= amount;
    } else {
      priorityUsed -= amount;
    }
    used.addAndGet(-amount);
  }

  private static long pack(Request request) {
    return pack(request.size(), request.bytes());
  }

  private static int unpackCommands(long packed) {
    return (int) ((packed & ~SEALED) >>> 32);
  }

  private static long unpackBytes(long packed) {
    return Integer.toUnsignedLong((int) packed);
  }

  private static long pack(long commands, long bytes) {
    return (commands << 32) + bytes;
  }

  /** Rejects further requests, and wakes waiters so that they select another socket. */
  public void seal() {
    used.updateAndGet(packed -> packed | SEALED);
    LockSupport.unpark(firstWaiter);
  }

  boolean sealIfUnused() {
    return used.compareAndSet(0, SEALED);
  }

  public boolean isSealed() {
    return used.get() < 0;
  }

  public int pendingCommands() {
    return unpackCommands(used.get());
  }

  @Override
  public String toString() {
    return "%s commands of maxPendingCommands=%s and %s bytes of maxPendingBytes=%s pending"
        .formatted(pendingCommands(), maxCommands, unpackBytes(used.get()), maxBytes);
  }
}
