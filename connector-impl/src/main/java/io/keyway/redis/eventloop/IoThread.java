package io.keyway.redis.eventloop;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.StackGuard;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.internal.PlatformDependent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An event loop's thread, with its siblings if {@code ioThreads} is above 1, and the executors and
 * registry that they share. Clients share it; only its creator stops it.
 */
public final class IoThread {
  private static final AtomicInteger NEXT_ID = new AtomicInteger();

  static {
    NettyCleanup.loadNetty();
  }

  /** A scheduled task. */
  public interface Timer {
    Timer NONE = () -> {};

    void cancel();
  }

  private final String name;
  private final IoLoop loop;
  private final AdaptiveSpinWait spinWait = new AdaptiveSpinWait();
  private final BlockingExecutors executors;
  private final SharedRegistry registry;

  /** The further I/O threads, which carry shared sockets and nothing else. */
  private final List<IoThread> siblings = new CopyOnWriteArrayList<>();

  /** Guarded by this. */
  private boolean stopping;

  public IoThread() {
    this("keyway-io-" + NEXT_ID.incrementAndGet());
  }

  private IoThread(String name) {
    this(name, new BlockingExecutors(name), new SharedRegistry());
  }

  private IoThread(String name, BlockingExecutors executors, SharedRegistry registry) {
    this.name = name;
    this.executors = executors;
    this.registry = registry;
    Thread loopThread = DaemonThreads.configure(new EventLoopThread(name, this::runLoop));
    loop = new IoLoop(loopThread);
    executors.trackThread(loopThread).start();
  }

  private void runLoop() {
    FastThreadLocalThread.runWithFastThreadLocal(loop::run); // Lets Netty recycle its objects.
    // Only now, since this loop closes their sockets.
    siblings.forEach(sibling -> sibling.loop.stop());
  }

  /** Returns the I/O thread at {@code index}, starting it if necessary. This one has index 0. */
  public synchronized IoThread getOrStartSibling(int index) {
    if (index == 0 || stopping) {
      return this;
    }
    while (siblings.size() < index) {
      siblings.add(new IoThread(name + "-" + (siblings.size() + 1), executors, registry));
    }
    return siblings.get(index - 1);
  }

  /**
   * Has Netty probe the platform now. It retains the failures of that probe permanently, and their
   * stack traces hold the class loader of whichever application is calling.
   */
  public static void probePlatform() {
    var _ = PlatformDependent.hasUnsafe();
  }

  /** Returns whether the current thread is the I/O thread of any client. */
  public static boolean isCurrent() {
    return Thread.currentThread() instanceof EventLoopThread;
  }

  /**
   * Starts every blocking operation. Throws on an I/O thread, where blocking would stall every
   * socket, and near the stack limit.
   */
  public static void checkMayBlock(String operation) {
    StackGuard.checkHeadroom();
    if (isCurrent()) {
      throw newBlockingFailure(operation).toException();
    }
  }

  /** Returns the refusal of a wait on an I/O thread. */
  public static Failure newBlockingFailure(String operation) {
    return new Failure(
        Reason.REFUSED,
        operation
            + " would block the I/O thread. In a callback, use the asynchronous form or hand the"
            + " work to another thread.");
  }

  /** Runs the task on the I/O thread. Returns false if that has exited and will not run it. */
  public boolean execute(Runnable task) {
    return loop.tryExecute(task);
  }

  /**
   * Runs the task on the I/O thread after a delay, unless that has exited by then. If the task
   * throws a {@link VirtualMachineError}, it runs again, as a {@link RetryableTask} does.
   */
  public Timer schedule(long delayNanos, Runnable task) {
    return LoopTimer.start(loop, delayNanos, task);
  }

  /** Returns a copy of the future that takes the fallback, on the I/O thread, if it is late. */
  public <T extends @Nullable Object> CompletableFuture<T> withTimeoutFallback(
      long delayNanos, CompletableFuture<T> future, Supplier<T> fallback) {
    CompletableFuture<T> copy = future.copy();
    Timer timer = schedule(delayNanos, () -> copy.complete(fallback.get()));
    var _ = copy.whenComplete((_, _) -> timer.cancel());
    return copy;
  }

  public SharedRegistry registry() {
    return registry;
  }

  public BlockingExecutors executors() {
    return executors;
  }

  /** Does blocking work on a helper thread, and completes the future on the I/O thread. */
  public <T> CompletableFuture<T> offload(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, executors.helperExecutor())
          .whenCompleteAsync((_, _) -> {}, loop);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(Failure.CLIENT_CLOSED.toException());
    }
  }

  /** Lets the threads exit once the tasks queued so far have run. */
  public synchronized void stop() {
    stopping = true;
    loop.stop();
    executors.shutDown();
  }

  /** Wakes the loops, for requests that this thread has enqueued and does not await yet. */
  public void wake() {
    loop.wake();
    siblings.forEach(IoThread::wake);
  }

  public AdaptiveSpinWait spinWait() {
    return spinWait;
  }

  public IoLoop loop() {
    return loop;
  }

  private static final class EventLoopThread extends Thread {
    EventLoopThread(String name, Runnable loop) {
      super(null, loop, name, 0, false);
    }
  }
}
