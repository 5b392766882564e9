package io.keyway.redis.transport;

import java.util.Collection;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A socket's multi-producer request queue: one compare-and-set and no allocation per add. */
final class SubmissionQueue {
  /** The newest request, linked to those before it. */
  private final AtomicReference<@Nullable Request> newest = new AtomicReference<>();

  /** The oldest of the requests that a failed {@link #drainTo} left. Confined to the loop. */
  private @Nullable Request undrained;

  /** Returns whether the queue was empty, in which case the caller must schedule a flush. */
  boolean add(Request request) {
    Request previous;
    do {
      previous = newest.get();
      request.next = previous;
    } while (!newest.compareAndSet(previous, request));
    return previous == null;
  }

  boolean isEmpty() {
    return newest.get() == null;
  }

  /** Takes out all requests, oldest first, on the loop. If {@code target} throws, none is lost. */
  void drainTo(Collection<Request> target) {
    moveUndrained(target);
    Request oldest = null;
    for (Request request = newest.getAndSet(null); request != null; ) {
      Request before = request.next;
      request.next = oldest;
      oldest = request;
      request = before;
    }
    undrained = oldest;
    moveUndrained(target);
  }

  private void moveUndrained(Collection<Request> target) {
    for (Request request; (request = undrained) != null; ) {
      target.add(request);
      undrained = request.next;
      request.next = null;
    }
  }
}
