package io.keyway.redis.jca.work;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.eventloop.DaemonThreads;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkAdapter;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Submits tasks to the work manager for callers that can neither block nor handle a rejection.
 *
 * <p>A saturated work manager blocks or rejects, so a dedicated thread submits the tasks. It
 * retries a rejected task, and exits after {@link #IDLE_TIMEOUT} without a task.
 */
final class WorkStarter {
  static final String THREAD_NAME = "keyway-work-starter";

  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration RETRY_DELAY = Duration.ofMillis(20);

  private final WorkScheduler scheduler;

  // Guarded by this. Only the starter thread waits on the monitor.
  private final Queue<Attempt> queue = new ArrayDeque<>();
  private boolean shuttingDown;

  /** Whether {@link #thread} will poll the queue again. */
  private boolean threadActive;

  private @Nullable Thread thread;

  WorkStarter(WorkScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Runs {@code task} exactly once, on another thread. Never blocks. */
  void start(Runnable task) {
    enqueue(new Attempt(task, false));
  }

  /** Makes rejected tasks run on {@link #thread}: a stopping container may reject them all. */
  synchronized void beginShutdown() {
    shuttingDown = true;
    notifyAll();
  }

  /** Returns whether {@link #thread} exited by {@code deadlineNanos}, a nanoTime value. */
  boolean awaitExit(long deadlineNanos) throws InterruptedException {
    Thread latest;
    synchronized (this) {
      latest = thread;
    }
    return latest == null || latest.join(Duration.ofNanos(deadlineNanos - System.nanoTime()));
  }

  private synchronized void enqueue(Attempt attempt) {
    queue.add(attempt);
    notifyAll();
    if (!threadActive) {
      thread = DaemonThreads.create(THREAD_NAME, this::runLoop);
      thread.start();
      threadActive = true;
    }
  }

  private void runLoop() {
    for (Runnable step = awaitNextStep(); step != null; step = awaitNextStep()) {
      step.run();
    }
  }

  /** Waits for the next action, or returns null when the thread is to exit. */
  private synchronized @Nullable Runnable awaitNextStep() {
    long remainingNanos = IDLE_TIMEOUT.toNanos();
    while (queue.isEmpty() && !shuttingDown && remainingNanos > 0) {
      remainingNanos = awaitChange(remainingNanos);
    }
    Attempt attempt = queue.poll();
    if (attempt == null) {
      threadActive = false;
      return null;
    }
    remainingNanos = attempt.isRetry ? RETRY_DELAY.toNanos() : 0;
    while (!shuttingDown && remainingNanos > 0) {
      remainingNanos = awaitChange(remainingNanos);
    }
    return attempt.isRetry && shuttingDown ? attempt : attempt::schedule;
  }

  /** An interrupt only ends the wait early: the queued tasks must still be submitted. */
  private long awaitChange(long timeoutNanos) {
    long startNanos = System.nanoTime();
    try {
      NANOSECONDS.timedWait(this, timeoutNanos);
      return timeoutNanos - (System.nanoTime() - startNanos);
    } catch (InterruptedException _) {
      return 0;
    }
  }

  /** One attempt to start a task. A rejection may be thrown, reported to the listener, or both. */
  private final class Attempt extends WorkAdapter implements Work {
    private final Runnable task;
    private final boolean isRetry;
    private final AtomicBoolean claimed = new AtomicBoolean();

    Attempt(Runnable task, boolean isRetry) {
      this.task = task;
      this.isRetry = isRetry;
    }

    void schedule() {
      try {
        scheduler.schedule(this, this);
      } catch (WorkException | RuntimeException e) {
        retry();
      }
    }

    @Override
    public void run() {
      if (claimed.compareAndSet(false, true)) {
        task.run();
      }
    }

    @Override
    public void release() {
      // Nothing to cancel: the tasks terminate on their own.
    }

    @Override
    public void workRejected(WorkEvent event) {
      retry();
    }

    /** Work whose context could not be set up is reported as completed without having run. */
    @Override
    public void workCompleted(WorkEvent event) {
      retry();
    }

    private void retry() {
      if (claimed.compareAndSet(false, true)) {
        enqueue(new Attempt(task, true));
      }
    }
  }
}
