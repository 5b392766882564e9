package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.util.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/**
 * Thread pools for work that must not block the event loop: name resolution, reading secrets, and
 * listeners outside a container. Tracks their threads and the loop threads for {@link #awaitExit}.
 */
public final class BlockingExecutors {
  private static final int MAX_HELPER_THREADS = 4;
  private static final int MAX_CALLBACK_THREADS = 8;
  private static final int KEEP_ALIVE_SECONDS = 5;

  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final ThreadPoolExecutor helperExecutor;
  private final ExecutorService listenerExecutor;
  private final ExecutorService callbackExecutor;
  private final ExecutorService secretExecutor;

  BlockingExecutors(String namePrefix) {
    helperExecutor = newBoundedPool(namePrefix + "-helper", MAX_HELPER_THREADS);
    callbackExecutor = newBoundedPool(namePrefix + "-listener", MAX_CALLBACK_THREADS);
    // Bounded by their users: one task per subscription, a few per RefreshingValue.
    listenerExecutor = newCachedPool(namePrefix + "-listener");
    secretExecutor = newCachedPool(namePrefix + "-secrets");
  }

  private ThreadPoolExecutor newBoundedPool(String threadName, int maxThreads) {
    var pool =
        new ThreadPoolExecutor(
            maxThreads,
            maxThreads,
            KEEP_ALIVE_SECONDS,
            SECONDS,
            new LinkedBlockingQueue<>(),
            newThreadFactory(threadName));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private ExecutorService newCachedPool(String threadName) {
    return new ThreadPoolExecutor(
        0,
        Integer.MAX_VALUE,
        KEEP_ALIVE_SECONDS,
        SECONDS,
        new SynchronousQueue<>(),
        newThreadFactory(threadName));
  }

  private ThreadFactory newThreadFactory(String threadName) {
    return task -> trackThread(DaemonThreads.create(threadName, task));
  }

  Thread trackThread(Thread thread) {
    threads.removeIf(tracked -> tracked.getState() == Thread.State.TERMINATED);
    threads.add(thread);
    return thread;
  }

  Executor helperExecutor() {
    return helperExecutor;
  }

  /** Returns the executor on which user code may block. */
  public Executor listenerExecutor() {
    return listenerExecutor;
  }

  /** Returns a bounded pool for extensions' callbacks, such as the actions of lost locks. */
  public Executor callbackExecutor() {
    return callbackExecutor;
  }

  /** Returns a separate pool, so that a hung read of a secret delays no name resolution. */
  public ExecutorService secretExecutor() {
    return secretExecutor;
  }

  /**
   * Runs {@code work} on a new thread and waits for it. Netty retains some exceptions permanently,
   * such as that of its Bouncy Castle lookup, and their stack traces would pin the caller's
   * classes.
   */
  public <T> T callOnNewThread(Supplier<T> work) {
    Executor executor = task -> helperExecutor.getThreadFactory().newThread(task).start();
    try {
      return CompletableFuture.supplyAsync(work, executor).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /** Returns whether {@link #awaitExit} would wait for the current thread. */
  public boolean ownsCurrentThread() {
    return threads.contains(Thread.currentThread());
  }

  /** Interrupts name resolution and reads of secrets, and lets running listeners finish. */
  void shutDown() {
    helperExecutor.shutdownNow();
    secretExecutor.shutdownNow();
    listenerExecutor.shutdown();
    callbackExecutor.shutdown();
  }

  /** Joins all threads uninterruptibly. Returns the stack trace of each that is still alive. */
  public List<String> awaitExit(Deadline deadline) {
    List<String> stuck = new ArrayList<>();
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive() && deadline.remainingNanos() > 0) {
        try {
          NANOSECONDS.timedJoin(thread, deadline.remainingNanos());
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (thread.isAlive()) {
        stuck.add("thread " + thread.getName() + " at " + List.of(thread.getStackTrace()));
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return stuck;
  }
}
