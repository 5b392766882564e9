package io.keyway.redis.transport;

/** Accepts requests: a socket, or a queue that waits for one. */
public interface RequestSink extends RequestOwner {
  /** Accepts a request that was admitted to {@link #capacity()}, and guarantees its completion. */
  void enqueue(Request request);
}
