package io.keyway.redis.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A pool of sockets that are each leased to one borrower at a time.
 *
 * <pre>
 * connecting ---&gt; idle ---&gt; leased ---&gt; returning --(RESET and handshake checked)--&gt; idle
 * </pre>
 *
 * <p>A socket can close in any state. It counts against {@code maxLeases} until it has, and {@link
 * #onClosed} is the only place that frees a slot in use, so none is lost or freed twice. Sockets
 * open only for a waiter; nothing retries in the background.
 *
 * <p>The monitor guards all state. Futures are completed outside it, because what depends on them
 * takes the borrower's own lock.
 */
// The ignored futures are events that cannot fail, and waiters are compared by identity.
@SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
public final class LeasePool {
  /**
   * How long a waiter waits for a socket that is being reset, which is cheaper than connecting.
   * After that the reset may be stalled, and another socket opens if {@code maxLeases} allows.
   */
  private static final long RESET_WAIT_NANOS = MILLISECONDS.toNanos(250);

  private final Endpoint endpoint;
  private final IoThread io;
  private final int maxLeases;
  private final int maxWaiters;
  private final long resetTimeoutNanos;
  private final LeaseLeakDetector leakDetector;

  private final Set<RedisSocket> sockets = new HashSet<>();
  private final Set<RedisSocket> connecting = new HashSet<>();

  /** The most recently used first, so that a light load keeps few sockets warm. */
  private final SequencedSet<RedisSocket> idle = new LinkedHashSet<>();

  /** Oldest first. */
  private final Map<RedisSocket, LeaseRequest> leased = new LinkedHashMap<>();

  private final Map<RedisSocket, PendingReturn> returning = new LinkedHashMap<>();
  private final SequencedSet<LeaseRequest> waiters = new LinkedHashSet<>();
  private boolean closed;

  private long refusals;
  private long resets;
  private long discards;
  private long returnFailures;
  private @Nullable ReturnFailure lastReturnFailure;

  private record PendingReturn(
      long startNanos, IoThread.Timer timeout, CompletableFuture<?> borrowerFinished) {}

  LeasePool(Endpoint endpoint) {
    this.endpoint = endpoint;
    this.io = endpoint.io();
    this.maxLeases = endpoint.settings().get(Setting.MAX_LEASES);
    this.maxWaiters = endpoint.settings().get(Setting.MAX_WAITERS);
    this.resetTimeoutNanos = Deadline.nanos(endpoint.settings().get(Setting.RESET_TIMEOUT));
    this.leakDetector = new LeaseLeakDetector(endpoint, this, leased);
  }

  // Acquiring

  /**
   * Requests a socket, in FIFO order. The recipient must {@link #release} or {@link #discard} it.
   * Completing the future in any other way removes the request from the queue.
   */
  public CompletableFuture<RedisSocket> acquire(Deadline deadline) {
    return acquire(deadline, true);
  }

  /** Without {@code waitsForRelease}, it fails at once if {@code maxLeases} is reached. */
  public CompletableFuture<RedisSocket> acquire(Deadline deadline, boolean waitsForRelease) {
    LeaseRequest waiter = leakDetector.createRequest(deadline.start());
    try {
      RedisSocket socket = leaseOrEnqueue(waiter, waitsForRelease);
      if (socket != null) {
        waiter.complete(socket);
        return waiter;
      }
      waiter.whenComplete(
          (_, failure) -> removeWaiter(waiter, failure != null && deadline.remainingNanos() <= 0));
      scheduleWaiterCheck(waiter, deadline);
      serveWaiters();
      return waiter;
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    } catch (Error e) {
      abortAcquisition(waiter, e);
      throw e;
    }
  }

  /**
   * Withdraws a future of {@link #acquire} that has no recipient because of {@code cause}, and
   * closes any socket granted to it. Needs no free heap.
   */
  public synchronized void abortAcquisition(CompletableFuture<RedisSocket> grant, Error cause) {
    if (grant instanceof LeaseRequest waiter) {
      waiters.remove(waiter);
      if (waiter.grantedSocket != null) {
        waiter.grantedSocket.abort(cause);
      }
    }
  }

  private synchronized @Nullable RedisSocket leaseOrEnqueue(
      LeaseRequest waiter, boolean waitsForRelease) {
    if (closed) {
      throw Failure.CLIENT_CLOSED.toException();
    }
    if (!waitsForRelease && leased.size() + waiters.size() >= maxLeases) {
      throw newExhaustedException("");
    }
    RedisSocket socket = waiters.isEmpty() ? leaseIdle(waiter) : null;
    if (socket != null) {
      return socket;
    }
    if (leased.isEmpty() && returning.isEmpty()) {
      endpoint.checkNotProbing();
    }
    if (waiters.size() >= maxWaiters) {
      refusals++;
      throw newExhaustedException(": maxWaiters (" + maxWaiters + ") is reached");
    }
    waiters.add(waiter);
    return null;
  }

  private @Nullable RedisSocket leaseIdle(LeaseRequest borrower) {
    long nowNanos = System.nanoTime();
    while (!idle.isEmpty()) {
      RedisSocket socket = idle.removeFirst();
      try {
        if (socket.isHealthy(nowNanos)) {
          borrower.grantedAtNanos = nowNanos;
          borrower.grantedSocket = socket;
          leased.put(socket, borrower);
          leakDetector.onLeaseGranted();
          return socket;
        }
        socket.close(
            Failure.connectionClosed(
                endpoint.address(), "it was unhealthy or exceeded maxIdleTime"));
      } catch (Error e) {
        socket.abort(e);
        throw e;
      }
    }
    return null;
  }

  private synchronized void removeWaiter(LeaseRequest waiter, boolean timedOut) {
    waiters.remove(waiter);
    refusals += timedOut ? 1 : 0;
  }

  private void scheduleWaiterCheck(LeaseRequest waiter, Deadline deadline) {
    IoThread.Timer timer =
        io.schedule(
            Math.min(RESET_WAIT_NANOS, deadline.remainingNanos()),
            () -> {
              if (deadline.remainingNanos() <= 0) {
                waiter.completeExceptionally(createTimeoutException(deadline));
              } else if (!waiter.isDone()) {
                scheduleWaiterCheck(waiter, deadline);
                serveWaiters();
              }
            });
    waiter.whenComplete((_, _) -> timer.cancel());
  }

  /** Serves waiters from idle sockets, and opens sockets for those who remain. */
  private void serveWaiters() {
    while (true) {
      LeaseRequest waiter;
      RedisSocket socket;
      synchronized (this) {
        waiter = waiters.isEmpty() ? null : waiters.getFirst();
        socket = waiter == null ? null : leaseIdle(waiter);
        if (waiter == null || socket == null) {
          break;
        }
        waiters.remove(waiter);
      }
      if (!waiter.complete(socket)) {
        makeIdle(socket); // The waiter was cancelled or timed out concurrently.
      }
    }
    openForWaiters();
    stopAwaitingBorrowersIfFull();
  }

  /**
   * In a container a callback may block, and must not keep a socket from other applications. It
   * cannot reach that socket any more, as its connection is closed.
   */
  private void stopAwaitingBorrowersIfFull() {
    List<PendingReturn> pendingReturns;
    synchronized (this) {
      if (waiters.isEmpty() || sockets.size() < maxLeases) {
        return;
      }
      pendingReturns = List.copyOf(returning.values());
    }
    pendingReturns.forEach(each -> each.borrowerFinished().complete(null));
  }

  private synchronized void makeIdle(RedisSocket socket) {
    connecting.remove(socket);
    leased.remove(socket);
    try {
      if (!socket.isClosed()) {
        idle.addFirst(socket);
      }
    } catch (Error e) {
      socket.abort(e);
    }
  }

  private void openForWaiters() {
    try {
      for (RedisSocket opened; (opened = openIfNeeded()) != null; ) {
        watchNewSocket(opened);
      }
    } catch (RedisException e) {
      failWaitersIfNoneConnecting(Failure.of(e));
    }
  }

  private void watchNewSocket(RedisSocket socket) {
    try {
      socket.whenClosed(cause -> onClosed(socket, cause));
      socket.whenReady(() -> {
        makeIdle(socket);
        serveWaiters();
      });
    } catch (Error e) {
      abortNewSocket(socket, e);
      throw e;
    }
  }

  /** Frees the slot of a socket for which {@link #onClosed} may never be called. */
  private synchronized void abortNewSocket(RedisSocket socket, Error cause) {
    sockets.remove(socket);
    connecting.remove(socket);
    socket.abort(cause);
  }

  private synchronized @Nullable RedisSocket openIfNeeded() {
    if (waiters.isEmpty() || sockets.size() >= maxLeases) {
      return null;
    }
    long nowNanos = System.nanoTime();
    long expectedReturnCount =
        returning.values().stream().filter(r -> nowNanos - r.startNanos < RESET_WAIT_NANOS).count();
    if (waiters.size() <= idle.size() + connecting.size() + expectedReturnCount) {
      return null;
    }
    RedisSocket socket = endpoint.openForCalls(io);
    try {
      socket.trackBorrowerState();
      sockets.add(socket);
      connecting.add(socket);
    } catch (Error e) {
      abortNewSocket(socket, e);
      throw e;
    }
    return socket;
  }

  private void failWaitersIfNoneConnecting(Failure failure) {
    synchronized (this) {
      if (!connecting.isEmpty()) {
        return;
      }
    }
    failWaiters(failure);
  }

  private void failWaiters(Failure failure) {
    List<LeaseRequest> failed;
    synchronized (this) {
      failed = List.copyOf(waiters);
      waiters.clear();
    }
    failed.forEach(waiter -> waiter.completeExceptionally(failure.toException()));
  }

  // Returning

  /**
   * Releases a socket without blocking. Once the borrower is finished and all replies are in, it is
   * reset and reused; or closed, if {@code state} forbids that or any of it fails. On a server
   * without RESET it is reused if it provably has no state. The borrower is waited for only while
   * no waiter depends on the socket.
   */
  public void release(RedisSocket socket, CompletableFuture<?> finished, LeaseState state) {
    CompletableFuture<?> borrowerFinished = finished.copy();
    if (!beginReturn(socket, borrowerFinished)) {
      return;
    }
    borrowerFinished.thenRun(() ->
        socket.whenIdle(() -> {
          boolean reusable = state != LeaseState.UNUSABLE && socket.isReusable();
          if (reusable && socket.canReset()) {
            socket.reset(() -> reuse(socket, true));
          } else if (reusable && state == LeaseState.TRACKED && socket.canSkipReset()) {
            reuse(socket, false);
          } else {
            endReturn(socket);
            discard(socket);
          }
        }));
    if (!borrowerFinished.isDone()) {
      stopAwaitingBorrowersIfFull();
    }
  }

  private synchronized boolean beginReturn(
      RedisSocket socket, CompletableFuture<?> borrowerFinished) {
    if (socket.isClosed()) {
      discard(socket);
      return false;
    }
    leased.remove(socket);
    Runnable onTimeout =
        () -> {
          String timeout = Deadline.format(resetTimeoutNanos);
          socket.closeUnresponsive(
              new Failure(
                  Reason.TIMEOUT,
                  "cannot reset %s within resetTimeout (%s)"
                      .formatted(endpoint.address(), timeout)));
        };
    returning.put(
        socket,
        new PendingReturn(
            System.nanoTime(), io.schedule(resetTimeoutNanos, onTimeout), borrowerFinished));
    return true;
  }

  private synchronized boolean endReturn(RedisSocket socket) {
    PendingReturn ended = returning.remove(socket);
    if (ended != null) {
      ended.timeout().cancel();
    }
    return ended != null;
  }

  private void reuse(RedisSocket socket, boolean wasReset) {
    synchronized (this) {
      endReturn(socket);
      resets += wasReset ? 1 : 0;
      makeIdle(socket);
    }
    serveWaiters();
  }

  /** Ends the lease and closes the socket immediately. */
  public synchronized void discard(RedisSocket socket) {
    leased.remove(socket);
    discards += closed ? 0 : 1;
    socket.close(Failure.connectionClosed(endpoint.address(), "its lease was discarded"));
  }

  private void onClosed(RedisSocket socket, Failure cause) {
    boolean neverConnected;
    synchronized (this) {
      sockets.remove(socket);
      idle.remove(socket);
      leased.remove(socket);
      neverConnected = connecting.remove(socket);
      if (endReturn(socket) && !closed) {
        discards++;
        returnFailures += returnFailures == Long.MAX_VALUE ? 0 : 1;
        lastReturnFailure = new ReturnFailure(cause.withoutCause(), System.nanoTime());
      }
    }
    if (neverConnected) {
      failWaitersIfNoneConnecting(cause);
    } else {
      serveWaiters();
    }
  }

  /** Fails the waiters and rejects new requests. The endpoint closes the sockets. */
  void close() {
    synchronized (this) {
      closed = true;
    }
    failWaiters(Failure.CLIENT_CLOSED);
  }

  // Reporting

  public synchronized PoolCounts counts() {
    return new PoolCounts(
        sockets.size(),
        leased.size(),
        idle.size(),
        waiters.size(),
        refusals,
        leakDetector.getLongLeaseCount(),
        resets,
        discards,
        returnFailures,
        lastReturnFailure);
  }

  /** Returns the exception for a waiter whose {@code deadline} has expired. */
  public RedisException createTimeoutException(Deadline deadline) {
    return newExhaustedException(" within " + deadline);
  }

  private RedisException newExhaustedException(String detail) {

    return new RedisException(
        Reason.POOL_EXHAUSTED,
        false,
        "no lease for %s%s (%s). Close connections sooner or raise maxLeases."
            .formatted(endpoint.address(), detail, this));
  }

  @Override
  public synchronized String toString() {
    String counts =
        "%s of %s leased, %s connecting, %s resetting, %s waiting"
            .formatted(
                leased.size(), maxLeases, connecting.size(), returning.size(), waiters.size());
    return leased.values().stream()
        .findFirst()
        .map(oldest -> System.nanoTime() - oldest.grantedAtNanos)
        .map(heldNanos -> counts + ", oldest held " + Deadline.format(heldNanos))
        .orElse(counts);
  }
}
