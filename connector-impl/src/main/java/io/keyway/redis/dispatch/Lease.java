package io.keyway.redis.dispatch;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.pool.LeasePool;
import io.keyway.redis.pool.LeaseState;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.QueueCapacity;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.transport.RequestSink;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection's exclusive socket, from acquisition to release.
 *
 * <p>It accepts requests before it has a socket, so that an asynchronous caller never waits. It
 * queues them until the pool has granted a socket and the connection's earlier requests on the
 * shared one have ended. If the pool refuses, the queued requests fail and the next one retries.
 * Once granted, the socket is never replaced: when it closes, the lease fails.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures are passed to the queued requests.
final class Lease implements RequestSink {
  /** A constant, because a literal allocates on first use and the heap may be full. */
  private static final String DISCARD_REASON = "its lease was discarded";

  private final Endpoint endpoint;
  private final LeasePool pool;
  private final InFlightCounter inFlight;
  private final QueueCapacity capacity;

  // Guarded by this.
  private final ArrayDeque<Request> pendingRequests = new ArrayDeque<>(2);
  private @Nullable CompletableFuture<Void> currentAcquisition;
  private @Nullable RedisSocket socket;
  private State state = State.OPEN;
  private LeaseState socketState = LeaseState.TRACKED;

  private enum State {
    OPEN,
    /** The connection is closed, but requests that it made may still be queued. */
    ENDING,
    RETURNED
  }

  Lease(Node node, InFlightCounter inFlight) {
    this.endpoint = node.endpoint();
    this.pool = node.leases();
    this.inFlight = inFlight;
    this.capacity = endpoint.newQueueCapacity(false);
    RetryableTask forwardTask = RetryableTask.of(this::forwardPendingRequests);
    inFlight.setSharedDrainListener(() -> endpoint.io().loop().executeOrRetry(forwardTask));
  }

  // Acquiring

  /** Asks the pool for the socket, unless that is done or under way. Call it with no lock held. */
  CompletableFuture<Void> acquire(long timeoutNanos) {
    return acquire(timeoutNanos, true);
  }

  /** Without {@code waitsForRelease}, it fails at once if {@code maxLeases} is reached. */
  CompletableFuture<Void> acquire(long timeoutNanos, boolean waitsForRelease) {
    CompletableFuture<Void> acquisition;
    synchronized (this) {
      if (currentAcquisition != null) {
        return currentAcquisition;
      }
      acquisition = new CompletableFuture<>();
      currentAcquisition = acquisition;
    }
    CompletableFuture<RedisSocket> grant =
        requestSocket(acquisition, timeoutNanos, waitsForRelease);
    if (!acquisition.isDone() || !grant.isDone()) {
      acquisition.whenComplete((result, failure) -> grant.cancel(false));
      cancelUnneededAcquisition();
    }
    return acquisition;
  }

  private CompletableFuture<RedisSocket> requestSocket(
      CompletableFuture<Void> acquisition, long timeoutNanos, boolean waitsForRelease) {
    CompletableFuture<RedisSocket> grant = null;
    try {
      grant = pool.acquire(Deadline.after(timeoutNanos), waitsForRelease);
      grant.whenComplete((granted, error) -> {
        if (error == null) {
          onGranted(granted);
          acquisition.complete(null);
        } else {
          onRefused(error);
          acquisition.completeExceptionally(error);
        }
      });
      return grant;
    } catch (Error e) {
      if (grant != null) {
        pool.abortAcquisition(grant, e);
      }
      synchronized (this) {
        currentAcquisition = null;
      }
      throw e;
    }
  }

  /** Acquires, and waits for it. */
  void await(long timeoutNanos) {
    Deadline deadline = Deadline.after(timeoutNanos);
    try {
      acquire(timeoutNanos).get(timeoutNanos, NANOSECONDS);
    } catch (ExecutionException e) {
      throw Failure.of(e.getCause() == null ? e : e.getCause()).toException();
    } catch (CancellationException e) {
      throw Failure.CONNECTION_CLOSED.toException();
    } catch (TimeoutException e) {
      throw pool.createTimeoutException(deadline);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RedisException(Reason.INTERRUPTED, false, "interrupted while waiting for a lease");
    }
  }

  private synchronized void onGranted(RedisSocket granted) {
    socket = granted;
    forwardPendingRequests();
  }

  private void onRefused(Throwable error) {
    List<Request> failed;
    synchronized (this) {
      currentAcquisition = null;
      failed = List.copyOf(pendingRequests);
      pendingRequests.clear();
    }
    failed.forEach(request -> request.fail(Failure.of(error)));
  }

  private void cancelUnneededAcquisition() {
    CompletableFuture<Void> toCancel;
    synchronized (this) {
      toCancel = state != State.OPEN && pendingRequests.isEmpty() ? currentAcquisition : null;
    }
    if (toCancel != null) {
      toCancel.cancel(false);
    }
  }

  /** Returns whether it has no socket, no acquisition in progress and no queued request. */
  synchronized boolean isUnused() {
    return currentAcquisition == null && pendingRequests.isEmpty();
  }

  // Using

  @Override
  public QueueCapacity capacity() {
    return capacity;
  }

  @Override
  public synchronized void enqueue(Request request) {
    request.setOwner(this);
    pendingRequests.add(request);
    forwardPendingRequests();
  }

  /** Forwards queued requests once the shared socket has none, and releases an ended lease. */
  private synchronized void forwardPendingRequests() {
    if (socket == null
        || state == State.RETURNED
        || (!pendingRequests.isEmpty() && inFlight.hasSharedRequests())) {
      return;
    }
    try {
      for (Request request; (request = pendingRequests.poll()) != null; ) {
        socket.enqueue(request);
      }
      if (state == State.ENDING) {
        state = State.RETURNED;
        socket.setPushHandler(null);
        pool.release(socket, inFlight.close(), socketState);
      }
    } catch (Error e) {
      socket.abort(e); // The pool frees the slot of a closed socket.
    }
  }

  @Override
  public void onAbandoned(Request request) {
    RedisSocket target;
    synchronized (this) {
      // It may have been forwarded to the socket concurrently with the cancellation.
      target = pendingRequests.remove(request) ? null : socket;
      forwardPendingRequests();
    }
    if (target != null) {
      target.onAbandoned(request);
    }
    cancelUnneededAcquisition();
  }

  @Override
  public synchronized String describe() {
    return socket != null
        ? endpoint.address().toString()
        : endpoint.address() + ", while waiting for a lease (maxLeases: " + pool + ")";
  }

  /** Passes the granted socket's pushes to the handler. */
  synchronized void onPush(Consumer<Reply> handler, Executor executor) {
    if (socket != null && state == State.OPEN) {
      socket.setPushHandler(new PushQueue(handler, executor, inFlight, this::closeSocket));
    }
  }

  // Ending

  synchronized boolean isOutdated() {
    return socket != null && !socket.isReusable();
  }

  /** Records what an admitted command may leave on the socket. */
  synchronized void recordSocketState(LeaseState next) {
    socketState = next.compareTo(socketState) > 0 ? next : socketState;
  }

  synchronized void closeSocket(String reason) {
    if (socket != null && state != State.RETURNED) {
      try {
        socket.close(Failure.connectionClosed(endpoint.address(), reason));
      } catch (Error e) {
        socket.abort(e);
      }
    }
  }

  void end(boolean discard) {
    synchronized (this) {
      state = State.ENDING;
      if (discard) {
        socketState = LeaseState.UNUSABLE;
        closeSocket(DISCARD_REASON);
      }
      forwardPendingRequests();
    }
    cancelUnneededAcquisition();
  }
}
