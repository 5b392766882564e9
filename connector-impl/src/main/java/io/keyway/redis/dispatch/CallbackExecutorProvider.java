package io.keyway.redis.dispatch;

import java.util.concurrent.Executor;

/** Decides where user code runs: the completion of futures, push handlers and listeners. */
@FunctionalInterface
public interface CallbackExecutorProvider {
  /**
   * Called on the application's thread as it starts something asynchronous. The executor is called
   * later on the I/O loop, and must neither block, reject nor drop.
   *
   * @throws io.keyway.redis.RedisException if the caller's callbacks are too far behind
   */
  Executor forCaller();

  /** One call's executor, on a bounded thread pool whose threads may be waiting for that call. */
  interface BoundedExecutor extends Executor {
    /** Records that this thread will wait for the call. Returns whether it is in a callback. */
    boolean recordWait();

    /** Returns whether callbacks have been queued for long with no thread available. */
    boolean isStalled();
  }
}
