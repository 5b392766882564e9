package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.transport.QueueCapacity;
import io.keyway.redis.transport.Request;
import io.keyway.redis.transport.RequestOwner;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link ClusterExecution} for an asynchronous request. After its start it advances only
 * on the I/O thread, and its monitor prevents a cancel between building a round and sending it.
 *
 * <p>On a socket the request is bounded by that socket's queue capacity. While it waits for earlier
 * calls or for a prerequisite, it counts against the client-wide cluster queue.
 *
 * <p>After an {@link Error} the execution no longer knows which commands ran, so the call is
 * aborted, and {@link #run} ends it once there is free heap.
 */
final class ClusterCall extends RetryableTask implements RequestOwner {
  private final ClusterConnectionState connection;
  private final Request request;

  private final ClusterExecution execution;
  private final SlotSequencer.Ticket ticket;
  private final AtomicInteger pendingBatchCount = new AtomicInteger();

  private volatile boolean aborted;

  // Guarded by this.
  private List<ClusterExecution.NodeBatch> round = List.of();
  private QueueCapacity.@Nullable Budget waitBudget;
  private boolean sent;

  ClusterCall(
      ClusterConnectionState connection,
      Request request,
      CommandRequirements requirements,
      SlotSequencer.Ticket ticket) {
    this.ticket = ticket;
    this.connection = connection;
    this.request = request;

    this.execution = new ClusterExecution(connection, request, requirements);
  }

  synchronized void start() {
    request.setOwner(this);
    try {
      if (ticket.ready.isDone()) {
        advance(null);
      } else {
        waitFor(ticket.ready);
      }
    } catch (Error _) {
      abort();
    }
  }

  private void abort() {
    aborted = true;
    connection.context().io.loop().retryLater(this);
  }

  /** Ends an aborted call. */
  @Override
  public void run() {
    synchronized (this) {
      request.abort();
      stopWaiting();
    }
    ticket.release();
  }

  private synchronized void advance(@Nullable Throwable prerequisiteFailure) {
    try {
      if (!aborted) {
        processRound(prerequisiteFailure);
      }
    } catch (Error _) {
      abort();
    }
  }

  private void advanceOnIoThread(@Nullable Throwable prerequisiteFailure) {
    try {
      runOnIoThread(() -> advance(prerequisiteFailure));
    } catch (Error _) {
      abort();
    }
  }

  private void processRound(@Nullable Throwable prerequisiteFailure) {
    stopWaiting();
    execution.processReplies();
    round = List.of();
    if (prerequisiteFailure != null) {
      execution.stop(Failure.of(prerequisiteFailure));
    }
    try {
      while (!execution.isDone() && !request.isDone()) {
        CompletableFuture<?> prerequisite = execution.nextPrerequisite();
        if (prerequisite != null) {
          waitFor(prerequisite);
          return;
        }
        if (sendRound()) {
          return;
        }
      }
    } catch (RedisException e) {
      execution.stop(Failure.of(e));
    }
    finish();
  }

  /** Returns whether any request was sent. */
  private boolean sendRound() {
    // From here on a cancel reports mayHaveRun, in any round.
    sent = sent || request.markSent(System.nanoTime());
    round = sent ? execution.buildNextRound(batch -> onBatchEnded()) : List.of();
    pendingBatchCount.set(round.size());
    round.forEach(execution::send);
    return !round.isEmpty();
  }

  private void onBatchEnded() {
    if (pendingBatchCount.decrementAndGet() == 0) {
      advanceOnIoThread(null);
    }
  }

  private void waitFor(CompletableFuture<?> prerequisite) {
    waitBudget = capacity().tryAcquire(request);
    if (waitBudget != null) {
      var _ = prerequisite.whenComplete((_, failure) -> advanceOnIoThread(failure));
    } else {
      execution.stop(
          new Failure(
              Reason.QUEUE_FULL,
              "%s was not sent: the cluster queue is full (%s)".formatted(request, capacity())));
      finish();
    }
  }

  private void stopWaiting() {
    if (waitBudget != null) {
      capacity().release(request, waitBudget);
      waitBudget = null;
    }
  }

  private void finish() {
    stopWaiting();
    if (!request.isDone()) {
      execution.completeRequest();
    }
    runOnIoThread(ticket::release);
  }

  private void runOnIoThread(Runnable step) {
    if (!connection.context().io.execute(step)) {
      step.run(); // The client has closed, so this can only end the request.
    }
  }

  /** Ends the request here, since only the execution tracks which commands may have run. */
  @Override
  public synchronized void onTimeout() {
    if (aborted) {
      return;
    }
    try {
      round.forEach(batch -> batch.request().timeOut());
      execution.processReplies();
      if (!execution.isDone()) {
        execution.timeOut();
      }
      finish();
    } catch (Error _) {
      abort();
    }
  }

  @Override
  public synchronized void onAbandoned(Request abandonedRequest) {
    Failure reason = request.failure();
    try {
      if (reason != null) {
        round.forEach(batch -> batch.request().abandon(reason));
      }
      finish();
    } catch (Error _) {
      abort();
    }
  }

  @Override
  public QueueCapacity capacity() {
    return connection.context().clusterQueue;
  }

  @Override
  public String describe() {
    return "the cluster";
  }
}
