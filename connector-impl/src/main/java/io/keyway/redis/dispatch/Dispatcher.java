package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's commands to the servers. {@link NodeDispatcher} does it for a single
 * primary, and {@code ClusterDispatcher} with one of those per node.
 */
public abstract class Dispatcher {
  protected final DispatchContext context;

  // Guarded by this.
  protected @Nullable InFlightCounter inFlight;
  protected boolean closed;
  private boolean discard;

  protected Dispatcher(DispatchContext context) {
    this.context = context;
  }

  public final DispatchContext context() {
    return context;
  }

  /** Returns what the command needs of its socket, or throws if it may not be sent. */
  public CommandRequirements resolveRequirements(Command<?> command) {
    return context.table.resolveRequirements(command);
  }

  /** Sends a blocking request and waits until it has ended, perhaps in failure. */
  public abstract void call(Request request, CommandRequirements requirements);

  /** Runs a blocking request of one command and returns its reply, or throws its failure. */
  public Reply callForReply(Request request, CommandRequirements requirements) {
    call(request, requirements);
    context.failedCalls.recordFailure(request.failure());
    context.ended(request);
    return request.replyOrThrow();
  }

  /** Sends an asynchronous request. Returns false if it has failed without being queued. */
  public abstract boolean send(Request request, CommandRequirements requirements);

  /** Runs the commands as a MULTI..EXEC block, and returns the final attempt. */
  public abstract MultiExecAttempt runTransaction(Batch body, Deadline deadline);

  /**
   * Sends one chunk of a long pipeline, unless {@code alreadySent}, and waits until it has ended.
   *
   * @param nextChunk builds the following chunk; null if there is none
   * @return the following chunk if it has been sent too, otherwise null
   */
  public @Nullable BatchRequest callChunk(
      BatchRequest chunk,
      boolean alreadySent,
      CommandRequirements requirements,
      @Nullable Supplier<BatchRequest> nextChunk) {
    call(chunk, requirements);
    return null;
  }

  /**
   * Returns the cluster slot of the command's keys, or {@link HashSlots#NONE}. Throws if a cluster
   * cannot run the command inside MULTI.
   */
  public int resolveTransactionSlot(Command<?> command, long timeoutNanos) {
    return HashSlots.NONE;
  }

  /** Keeps this connection off the shared sockets from now on, and waits for its lease. */
  public abstract void awaitLease(long timeoutNanos);

  /** As {@link #awaitLease}, without blocking. */
  public abstract CompletableFuture<Void> acquireLease(long timeoutNanos);

  /** Returns whether it holds a lease, or has sent something that will take one. */
  public abstract boolean needsLease();

  /** Returns whether it holds a lease that the pool would not reuse. */
  public abstract boolean holdsOutdatedLease();

  public abstract void onPush(Consumer<Reply> handler);

  /** Requires this dispatcher's monitor. */
  protected final InFlightCounter getInFlightCounter() {
    if (inFlight == null) {
      inFlight = new InFlightCounter();
    }
    return inFlight;
  }

  public final synchronized void checkOpen() {
    if (closed) {
      throw Failure.CONNECTION_CLOSED.toException();
    }
    context.checkOpen();
  }

  /** Makes {@link #close} close the leased sockets instead of reusing them. */
  public final synchronized void discardOnClose() {
    discard = true;
  }

  /** Refuses further calls and releases the leases, without waiting. True on the first call. */
  public final boolean close() {
    boolean discardLeases;
    synchronized (this) {
      if (closed) {
        return false;
      }
      closed = true;
      discardLeases = discard;
    }
    releaseLeases(discardLeases);
    return true;
  }

  /** Called once, with no lock held, after the guarded fields have stopped changing. */
  protected abstract void releaseLeases(boolean discardLeases);
}
