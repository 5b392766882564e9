package io.keyway.redis.dispatch;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.eventloop.IoThread;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A future that rejects a wait that would deadlock: any wait on the I/O thread, and in a container
 * the wait of a callback whose application has no thread left. The futures derived from it do the
 * same.
 */
public class GuardedFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  /** The executor that completes the call. Set before this future is published. */
  @Nullable Executor completionExecutor;

  public GuardedFuture(@Nullable Executor completionExecutor) {
    this.completionExecutor = completionExecutor;
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new GuardedFuture<>(completionExecutor);
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    if (beginWait()) {
      awaitInCallback();
    }
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    beginWait();
    return super.get(timeout, unit);
  }

  @Override
  public T join() {
    boolean interrupted = false;
    try {
      while (beginWait()) {
        try {
          awaitInCallback();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      return super.join();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns whether the current thread has to wait, and is running a container's callback. */
  private boolean beginWait() {
    checkNotOnIoThread();
    return !isDone()
        && completionExecutor instanceof CallbackExecutorProvider.BoundedExecutor executor
        && executor.recordWait();
  }

  private void awaitInCallback() throws InterruptedException {
    while (!isDone()) {
      try {
        super.get(1, TimeUnit.SECONDS);
      } catch (ExecutionException | CancellationException e) {
        return;
      } catch (TimeoutException e) {
        if (completionExecutor instanceof CallbackExecutorProvider.BoundedExecutor executor
            && executor.isStalled()) {
          throw new RedisException(
              Reason.REFUSED,
              true,
              "this callback waits for a future, but all the threads that could complete it are in blocked callbacks. Use thenCompose, or the blocking form of the call.");
        }
      }
    }
  }

  private void checkNotOnIoThread() {
    if (!isDone() && IoThread.isCurrent()) {
      // Only the wait is refused. The call continues, so mayHaveRun must be true.
      throw IoThread.newBlockingFailure("waiting for a future").withMayHaveRun(true).toException();
    }
  }
}
