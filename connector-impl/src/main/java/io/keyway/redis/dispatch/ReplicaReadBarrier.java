package io.keyway.redis.dispatch;

import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.transport.QueueCapacity;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.transport.RequestOwner;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Delays one connection's writes until its earlier asynchronous reads on a replica have ended.
 * Otherwise a write could be replicated before the replica has run those reads. Later requests for
 * the primary queue behind the delayed ones. All of them already hold capacity on their socket.
 */
final class ReplicaReadBarrier {
  private final IoThread io;
  private final RetryableTask forwardTask = RetryableTask.of(this::forwardDelayed);

  /** Lock-free, because reads end on any thread, which may hold other locks. */
  private final AtomicInteger pendingReadCount = new AtomicInteger();

  /** Oldest first. Guarded by this. */
  private final SequencedMap<Request, RedisSocket> delayed = new LinkedHashMap<>();

  /** Set before {@link #pendingReadCount} is read, so the last read's end cannot be missed. */
  private volatile boolean mayDelay;

  ReplicaReadBarrier(IoThread io) {
    this.io = io;
  }

  void recordReadStart() {
    pendingReadCount.incrementAndGet();
  }

  void recordReadEnd() {
    if (pendingReadCount.decrementAndGet() != 0 || !mayDelay) {
      return;
    }
    try {
      if (!io.execute(forwardTask)) {
        forwardDelayed(); // The client has closed, so this only fails the requests.
      }
    } catch (VirtualMachineError _) {
      io.loop().retryLater(forwardTask);
    }
  }

  /** Enqueues a request on the primary's socket, now or later. No replica read follows a write. */
  synchronized void enqueue(Request request, RedisSocket socket, boolean writes) {
    if (writes) {
      mayDelay = true;
    }
    if (delayed.isEmpty() && (!writes || pendingReadCount.get() == 0)) {
      socket.enqueue(request);
    } else {
      request.setOwner(new DelayedOwner(socket));
      delayed.put(request, socket);
    }
  }

  synchronized boolean hasDelayedRequests() {
    return !delayed.isEmpty();
  }

  private synchronized void forwardDelayed() {
    while (pendingReadCount.get() == 0 && !delayed.isEmpty()) {
      Map.Entry<Request, RedisSocket> oldest = delayed.pollFirstEntry();
      oldest.getValue().enqueue(oldest.getKey());
    }
  }

  private final class DelayedOwner implements RequestOwner {
    private final RedisSocket socket;

    DelayedOwner(RedisSocket socket) {
      this.socket = socket;
    }

    @Override
    public QueueCapacity capacity() {
      return socket.capacity();
    }

    @Override
    public void onAbandoned(Request request) {
      synchronized (ReplicaReadBarrier.this) {
        delayed.remove(request);
      }
      socket.onAbandoned(request); // It may have been forwarded concurrently.
    }

    @Override
    public String describe() {
      return socket.describe() + ", behind this connection's earlier reads on a replica";
    }
  }
}
