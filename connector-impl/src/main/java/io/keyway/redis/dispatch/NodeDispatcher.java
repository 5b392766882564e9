package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.LeaseState;
import io.keyway.redis.pool.Node;
import io.keyway.redis.resp.SessionState;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.QueueCapacity;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.transport.Request.CursorMode;
import io.keyway.redis.transport.RequestSink;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's requests to a shared or leased socket, in order.
 *
 * <p>A blocking call has ended before the next one starts, so order needs care only while
 * asynchronous ones are in flight. Until those have ended, later requests stay on the same shared
 * socket, or wait in the {@link Lease} if they need one. The move to the lease is one-way. A write
 * also waits, in the {@link ReplicaReadBarrier}, for earlier reads on a replica.
 *
 * <p>A container can close a connection from another thread while it is in use. The monitor makes
 * each request either be enqueued before the close or fail, so none reaches the next borrower.
 * Nothing waits, and no future is completed, while it is held.
 */
public final class NodeDispatcher extends Dispatcher {
  /**
   * A cursor is valid only on its own server, TOUCH must update the primary's access time, and
   * SCRIPT LOAD is not replicated.
   */
  private static final Set<String> PRIMARY_ONLY_READS =
      Set.of("HSCAN", "SSCAN", "ZSCAN", "PHSCAN", "TOUCH", "EVALSHA_RO");

  private final boolean sharing;
  private final boolean mayUseReplica;
  private final long acquireTimeoutNanos;

  /** The target cluster node, or null to use the topology's current primary. */
  private final @Nullable Node pinnedNode;

  // Guarded by this.
  private @Nullable RedisSocket sharedSocket;

  private @Nullable Lease lease;
  private @Nullable ReplicaReadBarrier replicaReads;
  private boolean wroteOnShared;
  private boolean insideRawMulti;

  public NodeDispatcher(DispatchContext context, boolean sharing, boolean mayUseReplica) {
    this(context, sharing, mayUseReplica, context.acquireTimeoutNanos, null);
  }

  public NodeDispatcher(
      DispatchContext context,
      boolean sharing,
      boolean mayUseReplica,
      long acquireTimeoutNanos,
      @Nullable Node pinnedNode) {
    super(context);
    this.sharing = sharing;
    this.mayUseReplica = mayUseReplica;
    this.acquireTimeoutNanos = acquireTimeoutNanos;
    this.pinnedNode = pinnedNode;
  }

  @Override
  public void call(Request request, CommandRequirements requirements) {
    if (send(request, requirements)) {
      request.await(context.io);
    }
  }

  @Override
  public MultiExecAttempt runTransaction(Batch body, Deadline deadline) {
    return new MultiExecAttempt(this, body, false, null).run(deadline);
  }

  @Override
  public boolean send(Request request, CommandRequirements requirements) {
    try {
      if (request.isBlocking() && Thread.interrupted()) {
        throw new InterruptedException();
      }
      checkSize(request);
      context.blockingDetector.markIfBlocking(request, requirements);
      if (requirements.waitNanos() > 0) {
        request.markBlocksServer();
      }
      if (requirements.has(Trait.LOGIN)) {
        request.markRequiresIdleSocket();
      }
      RequestSink sink = admit(request, requirements);
      if (sink instanceof Lease ownLease) {
        var _ = ownLease.acquire(acquireTimeoutNanos); // Its failure is passed to the request.
      }
      return true;
    } catch (RedisException e) {
      request.fail(Failure.of(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      request.fail(request.newInterruptedFailure());
    } catch (Error e) {
      request.abort(); // Releases its queue capacity.
      throw e;
    }
    return false;
  }

  @Override
  public @Nullable BatchRequest callChunk(
      BatchRequest chunk,
      boolean alreadySent,
      CommandRequirements requirements,
      @Nullable Supplier<BatchRequest> nextChunk) {
    if (!alreadySent) {
      send(chunk, requirements);
    }
    BatchRequest next =
        nextChunk == null || chunk.isDone()
            ? null
            : trySendNextChunk(chunk, requirements, nextChunk);
    chunk.await(context.io);
    return next;
  }

  /** Sends and returns the next chunk of a long pipeline, if that need not wait for this one. */
  private synchronized @Nullable BatchRequest trySendNextChunk(
      BatchRequest chunk, CommandRequirements requirements, Supplier<BatchRequest> nextChunk) {
    if (closed
        || sharedSocket == null
        || !chunk.isOwnedBy(sharedSocket)
        || !chunk.isBulk()
        || hasAsyncOnShared()
        || (replicaReads != null && replicaReads.hasDelayedRequests())
        || !sharedSocket.isHealthy(System.nanoTime())
        || sharedSocket.hasSmallCallsInFlight()) {
      return null;
    }
    BatchRequest next = nextChunk.get();
    if (!next.tryAdmit(sharedSocket.capacity())) {
      return null;
    }
    next.follow(chunk);
    recordAdmission(next, requirements, sharedSocket);
    sharedSocket.enqueue(next);
    return next;
  }

  private boolean hasAsyncOnShared() {
    return inFlight != null && inFlight.hasSharedRequests();
  }

  private void checkSize(Request request) {
    if (request.bytes() > context.maxPendingBytes && request.size() == 1) {
      throw Failure.tooLarge(request.command(0), request.bytes(), context.maxPendingBytes);
    }
  }

  private RequestSink admit(Request request, CommandRequirements requirements)
      throws InterruptedException {
    while (true) {
      RequestSink sink;
      synchronized (this) {
        sink = selectSink(request, requirements);
        if (request.tryAdmit(sink.capacity())) {
          recordAdmission(request, requirements, sink);
          enqueue(request, requirements, sink);
          return sink;
        }
      }
      QueueCapacity capacity = sink.capacity();
      if (request.deadline().remainingNanos() <= 0) {
        throw createQueueFullException(
            Reason.TIMEOUT, request + " timed out after " + request.deadline(), sink);
      } else if (request.isBlocking()) {
        context.io.wake();
        request.awaitAdmission(capacity);
      } else if (!capacity.isSealed()) {
        throw createQueueFullException(Reason.QUEUE_FULL, request + " was not sent", sink);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // Sockets have no other equality.
  private void enqueue(Request request, CommandRequirements requirements, RequestSink sink) {
    RedisSocket primarySocket = sharedSocket;
    if (replicaReads != null && primarySocket != null && sink == primarySocket) {
      replicaReads.enqueue(request, primarySocket, requirements.has(Trait.WRITE));
    } else {
      sink.enqueue(request);
    }
  }

  private static RedisException createQueueFullException(
      Reason reason, String operation, RequestSink sink) {

    return new RedisException(
        reason,
        false,
        "%s: no room in the queue for %s (%s)"
            .formatted(operation, sink.describe(), sink.capacity()));
  }

  private RequestSink selectSink(Request request, CommandRequirements requirements) {
    checkOpen();
    if (requirements.has(Trait.CONFIRMS_WRITES) && wroteOnShared) {
      throw Failure.refused(
          "WAIT and WAITAOF cover only writes made on their own socket, and this connection"
              + " wrote on the shared one. Get it with lease() instead of getConnection().");
    }
    if (requirements.has(Trait.LOGIN) && isHelloPipelined(request)) {
      throw Failure.refused(
          "HELLO changes the protocol. Send it alone, with nothing else in flight.");
    }
    if (lease != null || !sharing || requirements.has(Trait.LEASE)) {
      return getOrCreateLease(request.commands());
    }
    Node replica = mayUseReplica ? context.topology.readReplica() : null;
    if (replica != null && !wroteOnShared && isReplicaEligible(request, requirements)) {
      return replica.shared().selectSocket(request);
    }
    if (sharedSocket != null && hasAsyncOnShared() && !sharedSocket.isClosed()) {
      return sharedSocket;
    }
    sharedSocket = nodeFor(request.commands()).shared().selectSocket(request);
    return sharedSocket;
  }

  /** A command without keys queries server state, so it goes to the primary. */
  public static boolean isReplicaEligible(Request request, CommandRequirements requirements) {
    return !requirements.has(Trait.WRITE)
        && request.commands().stream().allMatch(NodeDispatcher::readsKeys);
  }

  private static boolean readsKeys(Command<?> command) {
    CommandSpec spec = CommandTable.findSpec(command);
    return spec != null
        // A Script is sent again with its body if the replica lacks it.
        && (command.runsScript() || !PRIMARY_ONLY_READS.contains(command.name()))
        && !spec.keys().extractKeys(command).isEmpty();
  }

  private boolean isHelloPipelined(Request request) {
    boolean pipelined = request.size() > 1 || (inFlight != null && inFlight.hasRequests());
    return pipelined
        && request.commands().stream().anyMatch(command -> command.name().equals("HELLO"));
  }

  private void recordAdmission(
      Request request, CommandRequirements requirements, RequestSink sink) {
    boolean onShared = !(sink instanceof Lease);
    wroteOnShared |= onShared && requirements.has(Trait.WRITE);
    if (sink instanceof Lease ownLease && requirements.has(Trait.LEASE)) {
      for (Command<?> command : request.commands()) {
        ownLease.recordSocketState(predictSocketState(command));
      }
    }
    if (request.listener() instanceof AsyncCall<?> call) {
      call.registerWith(getInFlightCounter(), onShared);
      if (onShared && !sink.equals(sharedSocket)) {
        replicaReads = replicaReads == null ? new ReplicaReadBarrier(context.io) : replicaReads;
        call.registerReplicaRead(replicaReads);
      }
    }
    if (requirements.has(Trait.CURSOR)) {
      request.setCursorMode(insideRawMulti ? CursorMode.UNTAG_ONLY : CursorMode.VERIFY);
    }
    if (requirements.has(Trait.STATE)) {
      trackRawMulti(request);
    }
  }

  private LeaseState predictSocketState(Command<?> command) {
    CommandRequirements requirements = resolveRequirements(command);
    if (requirements.has(Trait.OUTLIVES_RESET)) {
      return LeaseState.UNUSABLE;
    }
    boolean tracked =
        !requirements.has(Trait.LEASE)
            || requirements.waitNanos() > 0
            || SessionState.TRANSACTION_COMMANDS.contains(command.name());
    return tracked ? LeaseState.TRACKED : LeaseState.NEEDS_RESET;
  }

  private void trackRawMulti(Request request) {
    for (Command<?> command : request.commands()) {
      insideRawMulti =
          switch (command.name()) {
            case "MULTI" -> true;
            case "EXEC", "DISCARD", "RESET" -> false;
            default -> insideRawMulti;
          };
    }
  }

  private Node nodeFor(List<Command<?>> commands) {
    return pinnedNode != null ? pinnedNode : context.topology.selectNode(commands);
  }

  /**
   * Moves this dispatcher to a lease, unless it may share and would have to wait for another
   * borrower's. Returns null, or in that case the node whose pool refused.
   */
  @Nullable Node tryMoveToLease() {
    Node node;
    Lease candidate;
    synchronized (this) {
      if (!sharing || lease != null || closed) {
        return null;
      }
      node = nodeFor(List.of());
      candidate = getOrCreateLease(List.of());
    }
    var _ = candidate.acquire(acquireTimeoutNanos, false);
    synchronized (this) {
      if (closed || !candidate.isUnused()) {
        return null;
      }
      lease = null;
      return node;
    }
  }

  @Override
  public void awaitLease(long timeoutNanos) {
    getOrCreateLease(List.of()).await(timeoutNanos);
  }

  @Override
  public CompletableFuture<Void> acquireLease(long timeoutNanos) {
    return getOrCreateLease(List.of()).acquire(timeoutNanos);
  }

  @Override
  public void onPush(Consumer<Reply> handler) {
    awaitLease(acquireTimeoutNanos);
    getOrCreateLease(List.of()).onPush(handler, context.callbacks.forCaller());
  }

  /** Moves this dispatcher to a lease, which may not have its socket yet. */
  private synchronized Lease getOrCreateLease(List<Command<?>> commands) {
    checkOpen();
    if (lease == null) {
      lease = new Lease(nodeFor(commands), getInFlightCounter());
    }
    return lease;
  }

  @Override
  public synchronized boolean needsLease() {
    return lease != null;
  }

  @Override
  public synchronized boolean holdsOutdatedLease() {
    return lease != null && lease.isOutdated();
  }

  /** Closes the lease's socket, because its server-side state is unknown. */
  synchronized void closeLeasedSocket(String reason) {
    if (lease != null && !closed) {
      lease.closeSocket(reason);
    }
  }

  @Override
  protected void releaseLeases(boolean discard) {
    if (lease != null) {
      lease.end(discard);
    }
  }
}
