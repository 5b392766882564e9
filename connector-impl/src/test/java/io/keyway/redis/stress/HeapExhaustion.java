package io.keyway.redis.stress;

import java.util.concurrent.locks.LockSupport;

/** Fills the heap of a {@link ChildJvm}. After {@link #prepare}, its methods need no free heap. */
final class HeapExhaustion {
  private static final long FULL_HEAP_NANOS = 1_000_000_000;
  private static final long POLL_INTERVAL_NANOS = 5_000_000;

  /** A linked list of arrays. */
  private static volatile Object[] retained;

  private static volatile boolean filling;
  private static volatile boolean allocationFailed;

  private HeapExhaustion() {}

  /** Resolves the classes that the other methods use, which allocates. */
  static void prepare() {
    var _ = isCauseOf(new IllegalStateException());
    LockSupport.parkNanos(System.nanoTime() % 2);
  }

  /**
   * Fills the heap, and frees it a second after the first failed allocation. Another thread does
   * the allocating, since it can wait much longer than that behind other threads' collections.
   */
  static void fillHeap() throws InterruptedException {
    allocationFailed = false;
    filling = true;
    Thread filler = Thread.ofPlatform().daemon().start(HeapExhaustion::allocateWhileFilling);
    while (!allocationFailed) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
    for (long start = System.nanoTime(); System.nanoTime() - start < FULL_HEAP_NANOS; ) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
    filling = false;
    retained = null;
    filler.join();
  }

  /** Takes whatever other threads free, in ever smaller arrays. */
  private static void allocateWhileFilling() {
    for (int length = 16 * 1024; filling; ) {
      try {
        Object[] node = new Object[length];
        node[0] = retained;
        retained = node;
      } catch (OutOfMemoryError _) {
        allocationFailed = true;
        length = length / 128 + 1;
      }
    }
    retained = null;
  }

  /** Keeps a failed thread from causing one full collection after another. */
  static void awaitFreeHeap() {
    while (filling) {
      var _ = Thread.interrupted();
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
  }

  /** Returns whether {@code thrown} or one of its causes is an {@link OutOfMemoryError}. */
  static boolean isCauseOf(Throwable thrown) {
    return thrown != null && (thrown instanceof OutOfMemoryError || isCauseOf(thrown.getCause()));
  }
}
