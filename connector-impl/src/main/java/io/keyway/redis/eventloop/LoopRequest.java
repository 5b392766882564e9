package io.keyway.redis.eventloop;

/** The part of a request that {@link IoLoop} uses. */
public interface LoopRequest {
  boolean isDone();

  /** Returns whether a caller thread waits for this request, and so could borrow the loop. */
  boolean isBlocking();

  /** Completes the request with its stored replies and notifies its caller, unless it is done. */
  void succeed();
}
