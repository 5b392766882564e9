package io.keyway.redis.spi;

import org.jspecify.annotations.Nullable;

/**
 * Is notified of the start and end of each call, for tracing and metrics. A call is a command, a
 * pipeline's sync, a MULTI..EXEC block, or a {@code watch()} with all its attempts.
 *
 * <p>A listener must be thread-safe and must not block. What it throws is logged, and does not
 * affect the call.
 */
@FunctionalInterface
public interface CallListener {
  /**
   * Called on the caller's thread, before anything is sent.
   *
   * @param operationName such as {@code GET}, {@code PIPELINE} or {@code MULTI SET}. It contains no
   *     key or value.
   * @param batchSize the number of commands in a pipeline or block, and otherwise 1
   * @param blocking whether the call ends on this thread, after any call that starts inside it
   * @return the receiver of this call's outcome
   */
  Completion onStart(String operationName, int batchSize, boolean blocking);

  /** Receives the outcome of one call. */
  @FunctionalInterface
  interface Completion {
    /**
     * Called once, before the caller can see the outcome. For an asynchronous call it runs on the
     * thread that completes or cancels the future, before the future's callbacks.
     *
     * @param failure null on success. An error reply to a single raw command is passed as a {@code
     *     SERVER_ERROR}, although the caller gets it as a reply. Messages can quote keys and
     *     values.
     */
    void onEnd(@Nullable Throwable failure);
  }
}
