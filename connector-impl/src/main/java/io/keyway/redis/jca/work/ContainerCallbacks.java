package io.keyway.redis.jca.work;

import static io.keyway.redis.RedisException.Reason.QUEUE_FULL;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.RedisException;
import io.keyway.redis.dispatch.CallbackExecutorProvider;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs application callbacks on the container's threads.
 *
 * <p>An application is identified by its context class loader. Each has an {@link ApplicationQueue}
 * with up to {@link #MAX_WORKERS} workers, so blocking callbacks exhaust only their own
 * application's workers. A queue exists only while it has a worker, so an idle application's class
 * loader is not retained.
 *
 * <p>A callback may wait for another, which would deadlock if that one were queued behind the
 * waiting callbacks. So an <i>awaited</i> callback has priority, and may use one of {@link
 * #RESERVE_WORKERS} extra workers. A callback is awaited once another waits for its future, and
 * also while the callback that made its call is running, because a wait through {@code allOf} or a
 * latch cannot be detected.
 *
 * <p>A worker returns its thread to the container after {@link #WORKER_LIFETIME}, even under load.
 * Until then it waits for further callbacks, so most need no work manager submission.
 */
public final class ContainerCallbacks implements CallbackExecutorProvider {
  public static final int MAX_WORKERS = 8;
  static final int RESERVE_WORKERS = 8;

  /** New calls are refused beyond this. Calls already in flight still add their callbacks. */
  static final int MAX_BACKLOG = 8192;

  private static final Duration WORKER_LIFETIME = Duration.ofMillis(100);
  private static final Duration STALL_THRESHOLD = Duration.ofSeconds(5);
  private static final System.Logger LOG = SafeLogger.getLogger(ContainerCallbacks.class.getName());

  /** The job running on this thread. Static, because an application may use several adapters. */
  private static final ScopedValue<Job> CURRENT_JOB = ScopedValue.newInstance();

  private final WorkStarter starter;

  /** Guards each queue's state and changes to {@link #queues}. Never held while a callback runs. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition queueRemoved = lock.newCondition();
  private final Map<ClassLoader, ApplicationQueue> queues = new ConcurrentHashMap<>();

  public ContainerCallbacks(WorkScheduler scheduler) {
    this.starter = new WorkStarter(scheduler);
  }

  @Override
  public Executor forCaller() {
    ClassLoader application =
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), getClass().getClassLoader());
    ApplicationQueue queue = queues.get(application);
    if (queue != null && queue.backlogSize >= MAX_BACKLOG) {
      throw new RedisException(
          QUEUE_FULL,
          false,
          MAX_BACKLOG
              + " callbacks of this application are waiting to run. Make fewer asynchronous calls"
              + " at once, or move slow work out of the callbacks.");
    }
    return new CallExecutor(application, CURRENT_JOB.isBound() ? CURRENT_JOB.get() : null);
  }

  /** Returns an executor of container threads with no limit, for callers that enforce their own. */
  public Executor unboundedExecutor() {
    return starter::start;
  }

  /** After this call, callbacks run even if the work manager rejects them. */
  public void beginShutdown() {
    starter.beginShutdown();
  }

  /**
   * Waits for the accepted callbacks to finish and for their threads to be released.
   *
   * @param deadlineNanos a {@link System#nanoTime()} value
   * @return a description of each task that was unfinished at the deadline
   */
  public List<String> awaitIdle(long deadlineNanos) {
    List<String> unfinished = new ArrayList<>();
    try {
      awaitQueuesRemoved(deadlineNanos, unfinished);
      if (!starter.awaitExit(deadlineNanos)) {
        unfinished.add("the thread " + WorkStarter.THREAD_NAME);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      unfinished.add("the wait for callbacks, which was interrupted");
    }
    return unfinished;
  }

  private void awaitQueuesRemoved(long deadlineNanos, List<String> unfinished)
      throws InterruptedException {
    lock.lock();
    try {
      long remainingNanos = deadlineNanos - System.nanoTime();
      while (!queues.isEmpty() && remainingNanos > 0) {
        remainingNanos = queueRemoved.awaitNanos(remainingNanos);
      }
      queues.values().forEach(queue -> unfinished.add(queue.describe()));
    } finally {
      lock.unlock();
    }
  }

  /** The executor of one asynchronous call, push handler or subscription. */
  private final class CallExecutor implements CallbackExecutorProvider.BoundedExecutor {
    private final ClassLoader application;
    private final @Nullable Job parentJob;

    /** A callback that waits for this call, or for an earlier one of its chain. */
    private volatile @Nullable Job waiter;

    CallExecutor(ClassLoader application, @Nullable Job parentJob) {
      this.application = application;
      this.parentJob = parentJob;
      CallExecutor previous = parentJob == null ? null : parentJob.call;
      this.waiter = previous == null ? null : previous.findWaitingJob();
    }

    /** Returns a running callback that may be waiting for this call. */
    @Nullable Job findWaitingJob() {
      Job waiting = waiter;
      if (waiting != null && !waiting.isDone()) {
        return waiting;
      }
      return parentJob != null && !parentJob.isDone() ? parentJob : null;
    }

    @Override
    public void execute(Runnable callback) {
      lock.lock();
      try {
        queues.computeIfAbsent(application, ApplicationQueue::new).add(new Job(this, callback));
      } finally {
        lock.unlock();
      }
    }

    @Override
    public boolean recordWait() {
      if (!CURRENT_JOB.isBound()) {
        return false;
      }
      lock.lock();
      try {
        waiter = CURRENT_JOB.get();
        ApplicationQueue queue = queues.get(application);
        if (queue != null) {
          queue.prioritizeJobsOf(this);
        }
        return true;
      } finally {
        lock.unlock();
      }
    }

    @Override
    public boolean isStalled() {
      ApplicationQueue queue = queues.get(application);
      return queue != null
          && queue.backlogSize > 0
          && System.nanoTime() - queue.lastProgressNanos > STALL_THRESHOLD.toNanos();
    }
  }

  /**
   * One callback. Clears its references after running, or a chain of calls would retain every
   * earlier job.
   */
  private static final class Job {
    private volatile @Nullable CallExecutor call;
    private @Nullable Runnable callback;

    Job(CallExecutor call, Runnable callback) {
      this.call = call;
      this.callback = callback;
    }

    boolean isDone() {
      return call == null;
    }

    void run() {
      try {
        ScopedValue.where(CURRENT_JOB, this).run(requireNonNull(callback));
      } catch (Throwable e) {
        LOG.log(Level.WARNING, "an application's Redis callback failed", e);
      } finally {
        callback = null;
        call = null;
      }
      // Clear the interrupt flag, which would otherwise fail the next callback's calls.
      Thread.interrupted();
    }
  }

  private final class ApplicationQueue {
    private final ClassLoader application;
    private final Queue<Job> normalJobs = new ArrayDeque<>();
    private final Queue<Job> awaitedJobs = new ArrayDeque<>();
    private final Condition jobAvailable = lock.newCondition();

    /** The size of both queues, for callers that do not hold the lock. */
    private volatile int backlogSize;

    /** When the backlog became non-empty, or a worker last took a job. */
    private volatile long lastProgressNanos;

    /** Started workers, excluding one that is only {@linkplain #workerRequested requested}. */
    private int workerCount;

    private int idleWorkerCount;
    private int runningJobCount;

    /** Whether a worker has been submitted to {@link #starter} and has not started yet. */
    private boolean workerRequested;

    ApplicationQueue(ClassLoader application) {
      this.application = application;
    }

    void add(Job job) {
      if (backlogSize == 0) {
        lastProgressNanos = System.nanoTime();
      }
      (requireNonNull(job.call).findWaitingJob() != null ? awaitedJobs : normalJobs).add(job);
      ensureWorker();
    }

    void prioritizeJobsOf(CallExecutor call) {
      for (Iterator<Job> jobs = normalJobs.iterator(); jobs.hasNext(); ) {
        Job job = jobs.next();
        if (job.call == call) {
          jobs.remove();
          awaitedJobs.add(job);
        }
      }
      ensureWorker();
    }

    private boolean hasRunnableJob() {
      return !awaitedJobs.isEmpty() || (!normalJobs.isEmpty() && runningJobCount < MAX_WORKERS);
    }

    /** Signals an idle worker for the next runnable job, or starts one if below the limit. */
    private void ensureWorker() {
      backlogSize = normalJobs.size() + awaitedJobs.size();
      if (!hasRunnableJob()) {
        return;
      }
      if (idleWorkerCount > 0) {
        jobAvailable.signal();
      } else if (!workerRequested && workerCount < MAX_WORKERS + RESERVE_WORKERS) {
        workerRequested = true;
        starter.start(this::runWorker);
      }
    }

    private void runWorker() {
      long expiryNanos = registerWorker();
      Thread thread = Thread.currentThread();
      ClassLoader originalLoader = thread.getContextClassLoader();
      try {
        for (Job job = takeJob(expiryNanos, false); job != null; job = takeJob(expiryNanos, true)) {
          thread.setContextClassLoader(application);
          job.run();
        }
      } catch (InterruptedException e) {
        thread.interrupt();
      } finally {
        thread.setContextClassLoader(originalLoader);
        deregisterWorker();
      }
    }

    private long registerWorker() {
      lock.lock();
      try {
        workerRequested = false;
        workerCount++;
        return System.nanoTime() + WORKER_LIFETIME.toNanos();
      } finally {
        lock.unlock();
      }
    }

    /** Returns the next job, or null once {@code expiryNanos} has passed. */
    private @Nullable Job takeJob(long expiryNanos, boolean previousJobFinished)
        throws InterruptedException {
      lock.lock();
      try {
        runningJobCount -= previousJobFinished ? 1 : 0;
        long remainingNanos = expiryNanos - System.nanoTime();
        while (!hasRunnableJob() && remainingNanos > 0) {
          idleWorkerCount++;
          try {
            remainingNanos = jobAvailable.awaitNanos(remainingNanos);
          } finally {
            idleWorkerCount--;
          }
        }
        Job job = null;
        if (remainingNanos > 0) {
          job = (awaitedJobs.isEmpty() ? normalJobs : awaitedJobs).remove();
          runningJobCount++;
          lastProgressNanos = System.nanoTime();
        }
        ensureWorker();
        return job;
      } finally {
        lock.unlock();
      }
    }

    private void deregisterWorker() {
      lock.lock();
      try {
        workerCount--;
        ensureWorker();
        if (workerCount == 0 && !workerRequested) {
          queues.remove(application);
          queueRemoved.signalAll();
        }
      } finally {
        lock.unlock();
      }
    }

    String describe() {
      return "callbacks of %s (%d running, %d waiting)"
          .formatted(
              requireNonNullElse(application.getName(), application), runningJobCount, backlogSize);
    }
  }
}
