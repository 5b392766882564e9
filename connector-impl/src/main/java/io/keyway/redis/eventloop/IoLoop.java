package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.util.SafeLogger;
import io.netty.buffer.ByteBuf;
import io.netty.channel.IoHandlerContext;
import io.netty.util.ReferenceCountUtil;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A Netty event loop that an uncontended blocking caller can borrow.
 *
 * <p>An iteration writes the queued requests, selects, reads, and only then unparks the callers
 * whose replies arrived, so many callers share one write and one read. A single caller has nothing
 * to batch, and two context switches per call would cost a third of its throughput. So after a
 * series of uncontended calls the loop thread releases the loop, and callers run the iteration
 * themselves. {@link #owner} is the loop thread, a borrower, or null:
 *
 * <ul>
 *   <li>"On the loop" means being the owner. That reference publishes the fields of the loop and
 *       its sockets from one owner to the next.
 *   <li>Tasks and timers run only on the loop thread. User code is always a task, so it never runs
 *       on another caller's thread.
 *   <li>A thread checks for work after releasing the loop, and checks the owner after adding work,
 *       so one of the two signals the loop thread.
 *   <li>The loop thread reclaims the loop after {@link #IDLE_PARK_NANOS} without a borrower, so it
 *       detects pushes and closed sockets promptly.
 * </ul>
 *
 * <p>The loop's own bookkeeping loses nothing when an allocation fails. After a {@link
 * VirtualMachineError} the loop thread waits for free heap, and runs each failed {@link
 * RetryableTask} again.
 */
public final class IoLoop extends AbstractIoLoop {
  private static final System.Logger LOG = SafeLogger.getLogger(IoLoop.class.getName());

  public static final int SCRATCH_BYTES = 256 * 1024;
  private static final int MAX_TASKS_PER_ITERATION = 1024;

  private static final int WAKES_PER_FLUSH = 4;
  private static final long IDLE_PARK_NANOS = MILLISECONDS.toNanos(1);

  /** A reply that takes longer than this gains nothing from a saved thread switch. */
  private static final long BORROW_TIMEOUT_NANOS = MILLISECONDS.toNanos(1);

  private static final long MAX_SELECT_NANOS = SECONDS.toNanos(60);

  private final Thread loopThread;
  private final AtomicReference<@Nullable Thread> owner;
  private final AtomicBoolean signalled = new AtomicBoolean();
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> flushes = new ConcurrentLinkedQueue<>();
  private final RetryQueue retries = new RetryQueue();
  private final LoadMonitor load = new LoadMonitor(System.nanoTime());
  final DeferredTimers deferredTimers = new DeferredTimers(this);
  private final RetryableTask stopTask = RetryableTask.of(() -> this.stopped = true);
  private volatile boolean selecting;

  private volatile boolean terminated;

  /** Written by borrowers only, who exclude each other. */
  private volatile int borrowCount;

  // On the loop.
  public final byte[] scratch = new byte[SCRATCH_BYTES];
  private final List<LoopRequest> answered = new ArrayList<>();
  private final AdaptiveSpinWait spinWait = new AdaptiveSpinWait();
  private final SelectContext selectContext = new SelectContext();
  private int inFlight;
  private @Nullable ByteBuf reusableBuffer;
  private long borrowDeadlineNanos;
  private boolean stopped;

  IoLoop(Thread loopThread) {
    this.loopThread = loopThread;
    this.owner = new AtomicReference<>(loopThread);
  }

  @Override
  public boolean inEventLoop(Thread thread) {
    return owner.get() == thread;
  }

  @Override
  public boolean isTerminated() {
    return terminated;
  }

  @Override
  public void execute(Runnable task) {
    tryExecute(task);
  }

  /** Queues a task for the loop thread. Returns false if that thread has exited. */
  boolean tryExecute(Runnable task) {
    tasks.add(task);
    if (terminated && tasks.remove(task)) {
      return false;
    }
    wake();
    return true;
  }

  /** As {@link #execute}, but also succeeds when the heap is full. */
  public void executeOrRetry(RetryableTask task) {
    try {
      execute(task);
    } catch (VirtualMachineError _) {
      retryLater(task);
    }
  }

  /** Runs {@code task} on the loop thread once there is free heap. It allocates nothing. */
  public void retryLater(RetryableTask task) {
    retries.add(task);
    wake();
  }

  /**
   * Runs {@code task} on the current thread, and returns whether it succeeded. It never throws: a
   * failure is logged, and may be retried if {@code task} is a {@link RetryableTask}.
   */
  public boolean runSafely(Runnable task) {
    try {
      task.run();
      return true;
    } catch (VirtualMachineError e) {
      if (task instanceof RetryableTask retryable) {
        retryLater(retryable);
      }
      retries.requestRecovery();
      logFailure(e);
    } catch (Throwable e) {
      logFailure(e);
    }
    return false;
  }

  private static void logFailure(Throwable failure) {
    try {
      LOG.log(Level.WARNING, "A task on the I/O loop failed", failure);
    } catch (VirtualMachineError _) {
      // Resolving the message constant allocates.
    }
  }

  /**
   * Queues a flush for the next iteration, also when the heap is full. Call {@link #wake} or {@link
   * #borrowOrWake} afterwards.
   */
  public void scheduleFlush(RetryableTask flush) {
    try {
      flushes.add(flush);
    } catch (VirtualMachineError _) {
      retryLater(flush);
    }
  }

  public void wake() {
    if (owner.get() == null) {
      signalLoopThread();
    } else if (selecting) {
      selector.wakeup();
    }
  }

  /** Ends the loop once the tasks queued so far, and those that they queue, have run. */
  void stop() {
    executeOrRetry(stopTask);
  }

  /** Records the minimum round-trip time of the socket that was just read. */
  public void recordRoundTrip(long nanos) {
    load.recordRoundTrip(nanos);
  }

  /** Returns whether a waiting thread should yield before it parks. */
  public boolean isSaturated() {
    return load.isSaturated();
  }

  /**
   * Returns an empty direct buffer for one read or write, which the recipient releases. Normally it
   * is always the same one: the allocator would create a thread cache for each borrower.
   */
  public ByteBuf acquireBuffer(int minCapacity) {
    if (reusableBuffer == null) {
      reusableBuffer = Buffers.ALLOCATOR.directBuffer(SCRATCH_BYTES, SCRATCH_BYTES);
    }
    return reusableBuffer.refCnt() == 1
        ? reusableBuffer.clear().retain()
        : Buffers.ALLOCATOR.directBuffer(minCapacity);
  }

  /** Adjusts the count of requests that are written and not yet answered. */
  public void addInFlight(int change) {
    inFlight += change;
  }

  /** Completes the request at the end of this iteration, after all input has been decoded. */
  public void completeAfterIteration(LoopRequest request) {
    answered.add(request);
  }

  // Loop thread

  void run() {
    selector.initialize();
    Runnable iteration = this::runLoopThreadIteration;
    try {
      while (!stopped) {
        runSafely(iteration);
      }
    } finally {
      shutDown();
    }
  }

  private void runLoopThreadIteration() {
    recoverIfNeeded();
    flushAndSelect();
    if (recordLoad() && load.isMostlyUncontended()) {
      // Release first, or the caller's next call could find the loop still owned.
      LoopRequest request = answered.removeLast();
      owner.set(null);
      request.succeed();
      parkUntilSignalled();
    }
    completeAnswered();
    runTasks();
  }

  /** Returns whether this iteration answered one blocking request, with no other in flight. */
  private boolean recordLoad() {
    if (answered.isEmpty()) {
      return false;
    }
    boolean uncontended = answered.size() == 1 && inFlight == 0 && answered.getFirst().isBlocking();
    load.recordIteration(answered.size(), uncontended, System.nanoTime());
    return uncontended;
  }

  private void parkUntilSignalled() {
    boolean needed = hasWork();
    boolean idle = false;
    while (!needed || !owner.compareAndSet(null, loopThread)) {
      int previousBorrowCount = borrowCount;
      Thread.interrupted(); // A callback may have set the flag, which would defeat parking.
      LockSupport.parkNanos(this, IDLE_PARK_NANOS);
      needed = signalled.getAndSet(false);
      idle = !needed && borrowCount == previousBorrowCount;
      needed |= idle;
    }
    if (idle) {
      load.recordIdle();
    }
  }

  private void recoverIfNeeded() {
    if (retries.isRecoveryNeeded()) {
      completeAnswered();
      retries.recover(this);
    }
  }

  private void runTasks() {
    Runnable task;
    for (int i = 0; i < MAX_TASKS_PER_ITERATION && (task = tasks.poll()) != null; i++) {
      runSafely(task);
      recoverIfNeeded();
    }
    if (hasScheduledTasks()) {
      for (long nowNanos = ticker().nanoTime(); (task = pollScheduledTask(nowNanos)) != null; ) {
        runSafely(task);
        recoverIfNeeded();
      }
    }
  }

  private void runRemainingTasks() {
    while (!tasks.isEmpty() || retries.isRecoveryNeeded()) {
      recoverIfNeeded();
      runTasks();
    }
  }

  private void shutDown() {
    selector.prepareToDestroy();
    completeAnswered();
    runRemainingTasks();
    terminated = true;
    runRemainingTasks();
    flushes.clear();
    cancelScheduledTasks();
    selector.destroy();
    ReferenceCountUtil.release(reusableBuffer);

    NettyCleanup.removeThreadLocals();
  }

  // Borrowed

  /** Starts I/O for a blocking request: on this thread if the loop is free, else on the owner. */
  public void borrowOrWake(LoopRequest request) {
    if (owner.get() == null
        && !request.isDone()
        && !needsLoopThread()
        && mayBorrow(Thread.currentThread())
        && owner.compareAndSet(null, Thread.currentThread())) {
      runBorrowed(request);
    } else if (!flushes.isEmpty()) {
      wake();
    }
  }

  /**
   * A virtual thread could be left unscheduled while it holds the loop. A thread with Netty
   * thread-locals of its own would lose them afterwards.
   */
  private static boolean mayBorrow(Thread thread) {
    return !thread.isVirtual() && !NettyCleanup.hasThreadLocals();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  private void runBorrowed(LoopRequest request) {
    boolean unfinished = true;
    try {
      borrowCount++;
      borrowDeadlineNanos = System.nanoTime() + BORROW_TIMEOUT_NANOS;
      do {
        flushAndSelect();
        recordLoad();
        completeAnswered();
      } while (!request.isDone() && !needsLoopThread() && mayKeepBorrowing());
      unfinished = inFlight > 0 || hasScheduledTasks();
    } finally {
      owner.set(null);
      if (unfinished || hasWork()) {
        signalLoopThread();
      }
      NettyCleanup.removeThreadLocals();
    }
  }

  private boolean mayKeepBorrowing() {
    return System.nanoTime() - borrowDeadlineNanos < 0 && !Thread.currentThread().isInterrupted();
  }

  private void signalLoopThread() {
    signalled.set(true);
    LockSupport.unpark(loopThread);
  }

  // Any owner

  private void flushAndSelect() {
    flush();
    if (!inEventLoop(loopThread) || !isSaturated() || !spinWait.spinUntil(IoLoop::poll, this)) {
      selecting = true;
      // A borrower that failed may have left answered requests.
      selectContext.run(!hasWork() && answered.isEmpty());
      selecting = false;
    }
  }

  /** Selects without blocking. Returns whether there was I/O or there is queued work. */
  private boolean poll() {
    return selectContext.run(false) || hasWork() || hasScheduledTasks();
  }

  private void flush() {
    // Only the flushes queued so far: a long write requeues itself and must not starve reads.
    for (int i = flushes.size(); i > 0; i--) {
      runSafely(flushes.remove());
    }
  }

  private void completeAnswered() {
    for (int i = 0; i < answered.size(); i++) {
      try {
        answered.get(i).succeed();
      } catch (Throwable e) {
        logFailure(e);
      }
      // Flush every WAKES_PER_FLUSH unparks, so new requests do not wait for the remaining ones.
      if ((i + 1) % WAKES_PER_FLUSH == 0 && !isSaturated()) {
        flush();
      }
    }
    answered.clear();
  }

  private boolean needsLoopThread() {
    return !tasks.isEmpty() || retries.isRecoveryNeeded();
  }

  private boolean hasWork() {
    return needsLoopThread() || !flushes.isEmpty();
  }

  /** Tells Netty's selector how long the present owner may block. */
  private final class SelectContext implements IoHandlerContext {
    private boolean blocking;

    /** Returns whether any channel was ready. */
    boolean run(boolean wait) {
      blocking = wait;
      return selector.run(this) > 0;
    }

    @Override
    public boolean canBlock() {
      // False before a select makes Netty repeat the last wake-up, so a poll uses a zero delay
      // instead. False after a select keeps Netty from clearing the interrupt that ended it.
      return !blocking || (!hasWork() && (inEventLoop(loopThread) || mayKeepBorrowing()));
    }

    @Override
    public long delayNanos(long currentTimeNanos) {
      if (!blocking || !inEventLoop(loopThread)) {
        return blocking ? BORROW_TIMEOUT_NANOS : 0;
      }

      long nextTimerNanos = nextScheduledTaskNano();
      // Netty rounds to the nearest millisecond, and would spin through the last half of one.
      return nextTimerNanos < 0
          ? MAX_SELECT_NANOS
          : Math.min(nextTimerNanos, MAX_SELECT_NANOS) + IDLE_PARK_NANOS / 2 - 1;
    }

    @Override
    public long deadlineNanos() {
      return nextScheduledTaskDeadlineNanos();
    }
  }
}
