package io.keyway.redis.transport;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.LoopRequest;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Commands that are admitted, written and abandoned as one unit, with a slot for each reply.
 *
 * <pre>
 * QUEUED ---&gt; SENT ---&gt; ANSWERED
 *    |          '-----&gt; a Failure that may have run
 *    '----------------&gt; a Failure that did not run
 * </pre>
 *
 * <p>Every transition is a compare-and-set, which gives two guarantees. The loop writes a request
 * only after its transition to SENT, so a failure from QUEUED proves that nothing ran. Only one
 * transition completes a request, so its caller is notified exactly once. A request that fails from
 * SENT stays in flight and keeps its queue capacity until its replies have been drained.
 */
public abstract sealed class Request implements LoopRequest permits SingleRequest, BatchRequest {
  private enum Stage {
    QUEUED,
    SENT,
    ANSWERED
  }

  /** What the socket does with the scan cursors in a request: see {@code ScanCursorCodec}. */
  public enum CursorMode {
    NONE,
    /** Inside a raw MULTI, where the INFO that identifies the server would be queued too. */
    UNTAG_ONLY,
    VERIFY
  }

  private static final Failure ABORTED_IN_FLIGHT = Failure.ABORTED.withMayHaveRun(true);

  private static final int BULK_COMMANDS = 256;
  static final int BULK_BYTES = 128 * 1024;

  private static final AtomicReferenceFieldUpdater<Request, Object> STATE =
      AtomicReferenceFieldUpdater.newUpdater(Request.class, Object.class, "state");

  private final long bytes;
  // The deadline's components, which saves one allocation per call.
  private final long submittedAtNanos;
  private final long timeoutNanos;
  private volatile boolean timeoutRemoved;

  private final @Nullable Thread waiter;
  private final @Nullable Consumer<Request> listener;

  /** A {@link Stage} or a {@link Failure}. */
  private volatile Object state = Stage.QUEUED;

  // Set by the caller before the request is enqueued.

  private boolean requiresIdleSocket;
  private boolean priority;
  private CursorMode cursorMode = CursorMode.NONE;
  private int submitterId;
  private QueueCapacity.Budget budget = QueueCapacity.Budget.REGULAR;
  private @Nullable QueueCapacity capacity;

  private volatile boolean blocksServer;
  private volatile @Nullable RequestOwner owner;

  // Owned by the loop.
  private int replyCount;
  private long sentAtNanos;

  /** The link in a {@link SubmissionQueue}. */
  @Nullable Request next;

  Request(long bytes, Deadline deadline, @Nullable Consumer<Request> listener) {
    this.bytes = bytes;
    this.submittedAtNanos = deadline.start();
    this.timeoutNanos = deadline.nanos();
    this.waiter = listener == null ? Thread.currentThread() : null;
    this.listener = listener;
    this.submitterId = listener == null ? 0 : (int) Thread.currentThread().threadId();
  }

  /** Returns a request that the current thread will {@link #await}. */
  public static Request blocking(Command<?> command, Deadline deadline) {
    return new SingleRequest(command, deadline, null);
  }

  /**
   * Returns a request that calls the listener when it ends, on whichever thread ends it: so the
   * listener runs no user code. The caller arranges for {@link #timeOut}.
   */
  public static Request async(Command<?> command, Deadline deadline, Consumer<Request> listener) {
    return new SingleRequest(command, deadline, listener);
  }

  public abstract int size();

  public abstract Command<?> command(int index);

  public abstract List<Command<?>> commands();

  /**
   * Returns a command's reply, or null if that has not arrived. Replies are immutable, so one that
   * is read while the loop stores it is whole or absent.
   */
  public abstract @Nullable Reply reply(int index);

  /** Returns how much more heap this request's replies may take. */
  public long replyAllowance() {
    return Long.MAX_VALUE;
  }

  /** Returns why a command has no reply, or null if it has one or the request has not ended. */
  public @Nullable Failure failure(int index) {
    return reply(index) == null ? failure() : null;
  }

  /** For a request that others were sent in place of: records one command's outcome. */
  public abstract void completeCommand(int index, @Nullable Reply reply, @Nullable Failure failure);

  /** Fills a slot. Returns false if the reply is more than the request may retain. */
  abstract boolean store(int index, Reply reply, long retainedBytes);

  /** Marks a blocking command, so that abandoning the request closes the socket. */
  public void markBlocksServer() {
    blocksServer = true;
  }

  /** Lets the request wait for its reply without a deadline. Any thread may call it at any time. */
  public void removeTimeout() {
    timeoutRemoved = true;
  }

  /** Marks a request that is written only once every earlier one has been answered. */
  public void markRequiresIdleSocket() {
    requiresIdleSocket = true;
  }

  public void setCursorMode(CursorMode cursorMode) {
    this.cursorMode = cursorMode;
  }

  CursorMode cursorMode() {
    return cursorMode;
  }

  // Admission

  /** Marks a request that must not compete with the application's for queue capacity. */
  public void markPriority() {
    priority = true;
  }

  /** Makes this request count as its {@code parent} does, whichever thread sends it. */
  public void inheritAdmission(Request parent) {
    priority = parent.priority;
    submitterId = parent.submitterId;
  }

  boolean hasPriority() {
    return priority;
  }

  /** Identifies the thread that submitted an asynchronous request. */
  int submitterId() {
    return submitterId;
  }

  /** Acquires capacity in {@code target} without waiting, releasing any held in another queue. */
  public boolean tryAdmit(QueueCapacity target) {
    if (capacity == target) {
      return true;
    }
    releaseCapacity();
    QueueCapacity.Budget granted = target.tryAcquire(this);
    if (granted != null) {
      budget = granted;
      capacity = target;
    }
    return granted != null;
  }

  /** Waits for capacity in {@code target}, until the deadline or until it is sealed. */
  public void awaitAdmission(QueueCapacity target) throws InterruptedException {
    budget = QueueCapacity.Budget.REGULAR;
    capacity = target.acquire(size(), bytes, deadline()) ? target : null;
  }

  /** Releases the request's queue capacity, if it holds any. */
  public void releaseCapacity() {
    if (capacity != null) {
      capacity.release(this, budget);
      capacity = null;
    }
  }

  /** Sets the owner, which is notified of abandonment and named in the timeout message. */
  public void setOwner(RequestOwner owner) {
    this.owner = owner;
  }

  public boolean isOwnedBy(RequestOwner expectedOwner) {
    return expectedOwner.equals(owner);
  }

  // The caller's side

  /** Waits until the request has ended; by its deadline or an interrupt at the latest. */
  public void await(IoThread defaultThread) {
    try {
      waitUntilDone(defaultThread);
    } catch (Error e) {
      abort();
      throw e;
    }
  }

  private void waitUntilDone(IoThread defaultThread) {
    RequestOwner currentOwner = owner;
    IoThread io =
        currentOwner == null ? defaultThread : currentOwner.ioThreadOrDefault(defaultThread);
    io.loop().borrowOrWake(this);
    if (!isDone() && io.loop().isSaturated()) {
      io.spinWait().spinUntil(Request::isDone, this);
    }
    while (!isDone()) {
      long remainingNanos = deadline().remainingNanos();
      if (Thread.currentThread().isInterrupted()) {
        abandon(newInterruptedFailure());
      } else if (remainingNanos <= 0) {
        timeOut();
      } else {
        LockSupport.parkNanos(this, remainingNanos);
      }
    }
  }

  public Failure newInterruptedFailure() {
    return new Failure(Reason.INTERRUPTED, this + " was interrupted");
  }

  public void timeOut() {
    RequestOwner currentOwner = owner;
    if (currentOwner == null || isDone() || timeoutRemoved) {
      return;
    }
    currentOwner.onTimeout();
    // The loop may send the request meanwhile, so each message belongs to one transition.
    if ((state == Stage.QUEUED && tryFailQueued(newTimeoutFailure(currentOwner, false)))
        || (state == Stage.SENT && tryFailSent(newTimeoutFailure(currentOwner, true)))) {
      notifyAbandoned();
    }
  }

  private Failure newTimeoutFailure(RequestOwner currentOwner, boolean sent) {
    long now = System.nanoTime();
    String progress =
        sent
            ? "queued for %s, sent %s ago"
                .formatted(
                    Deadline.format(sentAtNanos - submittedAtNanos),
                    Deadline.format(now - sentAtNanos))
            : "queued for " + Deadline.format(now - submittedAtNanos) + ", " + Failure.NOT_SENT;
    // A request from a lease still counts against the lease's capacity on the socket.
    QueueCapacity queue = Objects.requireNonNullElse(capacity, currentOwner.capacity());
    String message =
        "%s timed out after %s on %s (%s; %s)"
            .formatted(this, deadline(), currentOwner.describe(), progress, queue);
    return new Failure(Reason.TIMEOUT, message, null, sent);
  }

  /** Ends the request for its caller, unless it has ended. */
  public void abandon(Failure failure) {
    if (tryFail(failure)) {
      notifyAbandoned();
    }
  }

  /** Abandons the request after an {@link Error} on its caller's thread. Needs no free heap. */
  public void abort() {
    abandon(Failure.ABORTED);
  }

  private void notifyAbandoned() {
    // Notify the owner first, so that the caller's next call sees the owner's updated state.
    RequestOwner currentOwner = owner;
    try {
      if (currentOwner != null) {
        currentOwner.onAbandoned(this);
      }
    } finally {
      notifyCaller();
    }
  }

  @Override
  public final boolean isDone() {
    Object now = state;
    return now != Stage.QUEUED && now != Stage.SENT;
  }

  /** Returns why the request failed, or null if it has not. */
  public @Nullable Failure failure() {
    return state instanceof Failure failure ? failure : null;
  }

  /** Returns the only reply of a request that has ended, or throws its failure. */
  public Reply replyOrThrow() {
    if (state instanceof Failure failure) {
      throw failure.toException();
    }
    return Objects.requireNonNull(reply(0));
  }

  public long bytes() {
    return bytes;
  }

  /** Returns whether it is so large or long that small calls should not wait behind it. */
  public boolean isBulk() {
    return size() > BULK_COMMANDS || bytes > BULK_BYTES;
  }

  public Deadline deadline() {
    return new Deadline(submittedAtNanos, timeoutRemoved ? Deadline.FOREVER : timeoutNanos);
  }

  public @Nullable Consumer<Request> listener() {
    return listener;
  }

  @Override
  public final boolean isBlocking() {
    return waiter != null;
  }

  // Called by the owner

  /** Fails the request, unless it has ended. */
  public void fail(Failure failure) {
    if (tryFail(failure)) {
      notifyCaller();
    }
  }

  /** Ends a request that others were sent in place of, with their outcome, unless it has ended. */
  public void complete(@Nullable Failure failure, long replyAllowanceLeft) {
    Object outcome = failure == null ? Stage.ANSWERED : failure;
    if (STATE.compareAndSet(this, Stage.QUEUED, outcome)
        || STATE.compareAndSet(this, Stage.SENT, outcome)) {
      notifyCaller();
    }
  }

  boolean isAwaitedByCurrentThread() {
    return waiter == Thread.currentThread();
  }

  long sentAtNanos() {
    return sentAtNanos;
  }

  /** Returns when the time began that counts as its latency. */
  long latencyStartNanos() {
    return submittedAtNanos;
  }

  boolean blocksServer() {
    return blocksServer;
  }

  boolean requiresIdleSocket() {
    return requiresIdleSocket;
  }

  /** Returns whether the request may be written, which it then must be. */
  public boolean markSent(long now) {
    sentAtNanos = now;
    return STATE.compareAndSet(this, Stage.QUEUED, Stage.SENT);
  }

  /** Fills the next slot. Returns false if the reply is more than the request may retain. */
  boolean storeNextReply(Reply reply, long retainedBytes) {
    return isDone() || store(replyCount, reply, retainedBytes);
  }

  /** Returns the command whose reply comes next. */
  Command<?> awaitedCommand() {
    return command(replyCount);
  }

  /** Moves on from a slot. Returns whether that was the last one. */
  boolean advance() {
    return ++replyCount == size();
  }

  @Override
  public final void succeed() {
    if (STATE.compareAndSet(this, Stage.SENT, Stage.ANSWERED)) {
      notifyCaller();
    }
  }

  private boolean tryFail(Failure failure) {
    return (state == Stage.QUEUED && tryFailQueued(failure))
        || (state == Stage.SENT && tryFailSent(failure));
  }

  private boolean tryFailQueued(Failure failure) {
    boolean failed = STATE.compareAndSet(this, Stage.QUEUED, failure.withMayHaveRun(false));
    if (failed) {
      releaseCapacity();
    }
    return failed;
  }

  @SuppressWarnings("ReferenceEquality") // Identifies the preallocated failure.
  private boolean tryFailSent(Failure failure) {
    return STATE.compareAndSet(
        this,
        Stage.SENT,
        failure == Failure.ABORTED ? ABORTED_IN_FLIGHT : failure.withMayHaveRun(true));
  }

  private void notifyCaller() {
    if (listener != null) {
      try {
        listener.accept(this);
      } catch (Throwable e) {
        // The listener has missed this outcome. The socket's close listeners recover its state.
        if (!(owner instanceof RedisSocket socket)) {
          throw e;
        }
        socket.abort(e);
      }
    } else if (!isAwaitedByCurrentThread()) {
      LockSupport.unpark(waiter);
    }
  }

  @Override
  public String toString() {
    Command<?> first = command(0);
    return size() == 1 ? first.toString() : first + " with " + (size() - 1) + " more commands";
  }
}
