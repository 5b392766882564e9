package io.keyway.redis.transport;

import io.keyway.redis.eventloop.IoThread;

/** The socket or queue that currently holds a request. Its methods are thread-safe. */
public interface RequestOwner {
  /** Returns the capacity that this owner's requests count against. */
  QueueCapacity capacity();

  /** Called when a request's deadline has passed, before it is abandoned. */
  default void onTimeout() {}

  /** Called after a request's caller has abandoned it. */
  void onAbandoned(Request request);

  /** Names the server and says what a request here is waiting for. */
  String describe();

  /** Returns the I/O thread that writes the request, if this owner is bound to one. */
  default IoThread ioThreadOrDefault(IoThread defaultThread) {
    return defaultThread;
  }
}
