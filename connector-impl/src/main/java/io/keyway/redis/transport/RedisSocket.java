package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.Protocol;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoLoop;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.resp.SessionState;
import io.keyway.redis.security.Secrets;
import io.keyway.redis.security.TlsFailures;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a server, from connect to close. It never reconnects.
 *
 * <ul>
 *   <li><i>Connecting</i>: it accepts requests, but holds them until the handshake has been
 *       verified. After a failed AUTH or SELECT they would run as another user or in another
 *       database.
 *   <li><i>Ready</i>: any thread adds requests to the submission queue, and the loop writes them in
 *       batches.
 *   <li><i>Draining</i>: it gets no new users, and closes after the last reply.
 *   <li><i>Closed</i>: every remaining request fails with the first cause.
 * </ul>
 *
 * <p>The public methods are thread-safe. The futures complete on the loop.
 */
public final class RedisSocket implements RequestSink {
  /** How long the replies of a server that has been replaced are still waited for. */
  private static final long RETIRE_GRACE_NANOS = MILLISECONDS.toNanos(100);

  private final Endpoint endpoint;
  private final IoThread io;
  private final IoLoop loop;
  private final QueueCapacity capacity;
  private final RespChannelHandler handler;
  private final Reauthenticator reauthenticator;
  private final SocketSecrets secrets;
  private final SubmissionQueue submissions = new SubmissionQueue();
  private final SessionState session = new SessionState();
  private final SocketActivity activity = new SocketActivity();
  private final long openedAtNanos = System.nanoTime();
  private final RetryableTask flushTask = RetryableTask.of(this::flush);
  private final RetryableTask drainCheckTask = RetryableTask.of(this::checkDrain);
  private final RetryableTask closeTask = RetryableTask.of(this::finishClosing);
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Failure> closed = new CompletableFuture<>();

  private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
  private final AtomicBoolean drainCheckScheduled = new AtomicBoolean();
  private volatile @Nullable Address connectedAddress;
  private volatile boolean draining;
  private volatile boolean reusable = true;
  private volatile @Nullable Consumer<Reply> pushHandler;

  // On the loop.
  private final ArrayDeque<Request> pending = new ArrayDeque<>();
  private Map<Request, Deadline> drainDeadlines = Map.of();
  private IoThread.Timer drainTimer = IoThread.Timer.NONE;
  private @Nullable Runnable onIdle;
  private @Nullable Failure retirement;

  RedisSocket(Endpoint endpoint, IoThread io, @Nullable Secrets trialSecrets) {
    this.reauthenticator = new Reauthenticator(this, endpoint, session);
    this.secrets = new SocketSecrets(this, endpoint, reauthenticator, trialSecrets);
    this.endpoint = endpoint;
    this.io = io;
    this.loop = io.loop();
    this.capacity = endpoint.newQueueCapacity(true);
    this.handler = new RespChannelHandler(this, loop, activity, endpoint);
  }

  IoThread io() {
    return io;
  }

  @Override
  public IoThread ioThreadOrDefault(IoThread defaultThread) {
    return io;
  }

  public Address address() {
    return Objects.requireNonNullElse(connectedAddress, endpoint.address());
  }

  /** Ties the socket to the server that the endpoint points at now. */
  void pinAddress() {
    connectedAddress = endpoint.address();
  }

  /** Completes when the handshake has been checked; never, if the socket closes first. */
  public CompletableFuture<Void> ready() {
    return ready;
  }

  /** Completes with the cause once the channel is closed and its requests have failed. */
  public CompletableFuture<Failure> closed() {
    return closed;
  }

  /** Runs {@code action} when {@link #ready} completes. If it throws, the socket closes. */
  public void whenReady(Runnable action) {
    var _ = ready.thenRun(() -> runOrAbort(action));
  }

  /** Calls {@code listener} when {@link #closed} completes, as a {@link RetryableTask}. */
  public void whenClosed(Consumer<Failure> listener) {
    RetryableTask task = RetryableTask.of(() -> listener.accept(closed.resultNow()));
    var _ = closed.thenRun(() -> loop.runSafely(task));
  }

  /** Runs {@code action} on the loop thread. If that fails, the socket closes. */
  public void executeOrAbort(Runnable action) {
    try {
      io.execute(() -> runOrAbort(action));
    } catch (VirtualMachineError e) {
      abort(e);
    }
  }

  private void runOrAbort(Runnable action) {
    try {
      action.run();
    } catch (Throwable e) {
      abort(e);
    }
  }

  public boolean isClosed() {
    return failure.get() != null;
  }

  /** Returns whether a new user should be given this socket. */
  public boolean isHealthy(long nowNanos) {
    if (isClosed() || draining || !reusable) {
      return false;
    }
    return !ready.isDone()
        || (!detectReadTimeout(nowNanos)
            && endpoint.hasRecentRead(activity.lastReadNanos(), nowNanos));
  }

  private boolean detectReadTimeout(long nowNanos) {
    long replyWaitNanos = activity.replyWaitNanos(nowNanos);
    if (replyWaitNanos < endpoint.commandTimeoutNanos()) {
      return false;
    }
    reusable = false;
    endpoint.recordReadTimeout(nowNanos - replyWaitNanos);
    return true;
  }

  boolean isStalled(long nowNanos, long thresholdNanos) {
    long stallNanos = ready.isDone() ? activity.stallNanos(nowNanos) : nowNanos - openedAtNanos;
    return !isClosed() && stallNanos >= thresholdNanos;
  }

  /** Returns false after a read timeout, an oversized reply or a change of TLS files. */
  public boolean isReusable() {
    return reusable && !isClosed();
  }

  /**
   * Returns for how long the socket has not been waiting for the server on purpose: in a blocking
   * command, or for pushes.
   */
  public long nanosSinceBlocked(long nowNanos) {
    return pushHandler != null ? 0 : activity.nanosSinceBlocked(nowNanos);
  }

  /** Passes pushes to the handler, on the loop; or drops them. */
  public void setPushHandler(@Nullable Consumer<Reply> handler) {
    pushHandler = handler;
  }

  /** Routes all input through the classifier. Call it on the loop, after the handshake. */
  public void setPushClassifier(PushClassifier pushClassifier) {
    handler.setPushClassifier(pushClassifier);
  }

  // Requests

  @Override
  public QueueCapacity capacity() {
    return capacity;
  }

  @Override
  public void enqueue(Request request) {
    request.setOwner(this);
    boolean first = !isClosed() && submissions.add(request);
    Failure cause = failure.get();
    if (cause != null) {
      request.fail(cause); // The loop may have drained the submission queue for the last time.
    } else if (first) {
      scheduleFlush();
      if (!request.isAwaitedByCurrentThread()) {
        loop.wake();
      }
    }
  }

  void scheduleFlush() {
    loop.scheduleFlush(flushTask);
  }

  private void flush() {
    if (isClosed()) {
      return;
    }
    try {
      submissions.drainTo(pending);
      forwardPending();
      handler.flush();
    } catch (Throwable e) {
      abort(e); // Half a request may be on the wire.
    }
  }

  private void forwardPending() {
    if (ready.isDone() && !isClosed() && !reauthenticator.blocksRequests()) {
      for (Request request; (request = pending.peek()) != null; pending.remove()) {
        handler.add(request);
      }
    }
  }

  @Override
  public String describe() {
    return ready.isDone() ? address().toString() : address() + ", which is still connecting";
  }

  // Abandoned requests

  @Override
  public void onTimeout() {
    detectReadTimeout(System.nanoTime());
  }

  @Override
  public void onAbandoned(Request request) {
    Failure cause = request.failure();
    if (request.blocksServer() && cause != null && cause.mayHaveRun()) {
      // Left open, the server would pop an element that no caller receives.
      close(newConnectionFailure("a blocking command was abandoned", null));
    } else {
      scheduleDrainCheck();
    }
  }

  private void scheduleDrainCheck() {
    if (drainCheckScheduled.compareAndSet(false, true)) {
      loop.executeOrRetry(drainCheckTask);
    }
  }

  /** Removes abandoned requests that are unsent, and gives those in flight {@code drainTimeout}. */
  private void checkDrain() {
    drainCheckScheduled.set(false);
    if (isClosed()) {
      return;
    }
    flush();
    pending.removeIf(Request::isDone);
    handler.removeAbandoned();

    long remainingNanos = remainingDrainNanos();
    drainTimer.cancel();
    if (remainingNanos <= 0) {
      String within = "drainTimeout (" + Deadline.format(endpoint.drainTimeoutNanos()) + ")";
      closeUnresponsive(
          newConnectionFailure(
              "the reply to an abandoned command did not end within " + within, null));
    } else if (remainingNanos != Long.MAX_VALUE) {
      drainTimer = io.schedule(remainingNanos, this::checkDrain);
    } else {
      onDrained();
      if (draining && !isClosed()) {
        // An admitted request may still move to another socket, and no reply would signal that.
        drainTimer = io.schedule(endpoint.drainTimeoutNanos(), this::checkDrain);
      }
    }
  }

  /** An abandoned request's drainTimeout starts at the first drain check that finds it. */
  private long remainingDrainNanos() {
    Deadline newDeadline = Deadline.after(endpoint.drainTimeoutNanos());
    Map<Request, Deadline> abandoned = new HashMap<>();
    for (Request request : handler.inFlight()) {
      if (request.isDone()) {
        abandoned.put(request, drainDeadlines.getOrDefault(request, newDeadline));
      }
    }
    drainDeadlines = abandoned;
    return abandoned.values().stream()
        .mapToLong(Deadline::remainingNanos)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  // Resetting

  /** Returns whether {@link #reset} can restore the state of a new socket. Runs on the loop. */
  public boolean canReset() {
    return endpoint.mayReset() && secrets.canRestoreUser();
  }

  /**
   * Returns whether the server refuses RESET, and has ended each WATCH and MULTI. Runs on the loop.
   */
  public boolean canSkipReset() {
    return !endpoint.mayReset() && !session.isTransactionOpen() && !session.affectsNextCommand();
  }

  /**
   * Runs RESET and the handshake on an idle socket, from the loop. If every answer is right it
   * calls {@code onClean}; otherwise the socket closes.
   */
  public void reset(Runnable onClean) {
    secrets.beforeReset();
    Handshake.afterReset(this, endpoint, onClean);
  }

  /** Runs the action on the loop once no reply is due; never, if the socket closes first. */
  public void whenIdle(Runnable action) {
    executeOrAbort(() -> {
      onIdle = action;
      resume();
    });
  }

  void resume() {
    flush();
    handler.removeAbandoned();
    onDrained();
  }

  /** Sends a step of the handshake, past the requests that wait for it. */
  void sendWithPriority(Request request) {
    handler.add(request);
    scheduleFlush();
  }

  void markReady() {
    if (!isClosed()) {
      ready.complete(null);
      scheduleFlush();
    }
  }

  // Secrets

  SocketSecrets secrets() {
    return secrets;
  }

  /** Tracks borrowers' session state, which re-authentication and {@link #canSkipReset} need. */
  public void trackBorrowerState() {
    executeOrAbort(() -> handler.setReplyObserver(reauthenticator));
  }

  /** A subscription would lose messages while it moves to another socket. */
  void replaceUnlessSubscribed() {
    if (!handler.isSubscribed()) {
      doNotReuse();
    }
  }

  // Events from the channel handler

  RespChannelHandler handler() {
    return handler;
  }

  /** Returns whether any socket to this server awaits a small call, so bulk work must wait. */
  public boolean hasSmallCallsInFlight() {
    return endpoint.sockets().stream().anyMatch(socket -> socket.activity.awaitsSmallCall());
  }

  void onDrained() {
    if (reauthenticator.isInProgress()) {
      forwardPending();
      handler.removeAbandoned();
    }
    if (!handler.isIdle() || reauthenticator.isAwaitingReply()) {
      scheduleFlush();
    } else if (draining && submissions.isEmpty() && capacity.sealIfUnused()) {
      close(retirement != null ? retirement : newConnectionFailure("it was retired", null));
    } else if (onIdle != null && !isClosed()) {
      Runnable action = onIdle;
      onIdle = null;
      runOrAbort(action);
    }
  }

  boolean mayRequestInfo() {
    return Handshake.allowsInfoReply(endpoint.settings());
  }

  void onPush(Reply push) {
    Consumer<Reply> handler = pushHandler;
    if (handler != null) {
      handler.accept(push);
    }
  }

  void onError(Reply error) {
    // A script or EXEC may wrap the error in one of its own.
    if (error.isError("READONLY") || error.errorMessage().contains("READONLY You can't write")) {
      endpoint.onReadOnlyError();
    }
  }

  void onUnsolicitedReply(Reply reply) {
    closeAsLost("the server sent " + reply + " without a request", null);
  }

  void onOversized(boolean unsolicited, String limit) {
    reusable = false;
    if (unsolicited && (pushHandler != null || handler.isIdle())) {
      // Otherwise the push handler would silently miss a push.
      closeAsLost(limit, null);
    }
  }

  // Closing

  /** Takes no new users, and closes once the requests already admitted have ended. */
  public void drain() {
    draining = true;
    scheduleDrainCheck();
  }

  /** Takes no new users, but lets the present ones finish. */
  void doNotReuse() {
    reusable = false;
  }

  /**
   * Ends a socket, leased or not, whose server has been replaced: whatever that still accepts will
   * be lost. Only replies that look as if they are about to come are waited for.
   */
  void retire(Failure cause) {
    if (!loop.inEventLoop()) {
      executeOrAbort(() -> retire(cause));
      return;
    }
    if (connectedAddress == null || retirement != null) {
      return;
    }
    retirement = cause;
    if (!ready.isDone() || activity.replyWaitNanos(System.nanoTime()) >= RETIRE_GRACE_NANOS) {
      close(cause);
    } else {
      drain();
      IoThread.Timer timer = io.schedule(RETIRE_GRACE_NANOS, () -> close(cause));
      var _ = closed.thenRun(timer::cancel);
    }
  }

  /** Closes the socket because its channel failed, or was closed by the server. */
  void onChannelFailure(@Nullable Throwable cause) {
    String detail = cause == null ? "the server closed it" : cause.toString();
    if (ready.isDone()) {
      closeAsLost(detail, cause);
    } else if (!endpoint.settings().get(Setting.TLS)) {
      // Some proxies close the connection on an unknown command.
      String hello =
          endpoint.settings().get(Setting.PROTOCOL) == Protocol.RESP3 ? Handshake.RESP2_ADVICE : "";
      closeAsLost(detail + ". If the server uses TLS on this port, use rediss://" + hello, cause);
    } else {
      // In TLS 1.3 a server refuses a client's certificate only after the handshake.
      closeAsLost(
          TlsFailures.describe(cause == null ? new ClosedChannelException() : cause), cause);
    }
  }

  /**
   * Closes the socket after an unexpected {@code cause}, which may have left its state
   * inconsistent. It never throws, and needs no free heap.
   */
  public void abort(Throwable cause) {
    try {
      closeAsLost(cause.toString(), cause);
    } catch (Throwable _) {
      close(Failure.ABORTED);
    }
  }

  void closeAsLost(String detail, @Nullable Throwable cause) {
    close(newConnectionFailure(detail, cause));
  }

  public Failure newConnectionFailure(String detail, @Nullable Throwable cause) {
    if (ready.isDone()) {
      String message = "the connection to " + address() + " was lost: " + detail;
      return new Failure(Reason.CONNECTION_LOST, message, cause);
    }
    return endpoint.newConnectFailure(detail, cause);
  }

  /** Closes a socket whose replies are overdue, and reports any read timeout to the endpoint. */
  public void closeUnresponsive(Failure cause) {
    long nowNanos = System.nanoTime();
    long replyWaitNanos = activity.replyWaitNanos(nowNanos);
    if (replyWaitNanos > 0) {
      endpoint.recordReadTimeout(nowNanos - replyWaitNanos);
    }
    close(cause);
  }

  /** Closes the socket and fails its requests. Closing again does nothing. */
  public void close(Failure cause) {
    if (failure.compareAndSet(null, cause)) {
      try {
        recordConnectFailure(cause);
        capacity.seal();
      } catch (VirtualMachineError _) {
        recordConnectFailure(Failure.ABORTED);
      } finally {
        loop.executeOrRetry(closeTask);
      }
    }
  }

  private void recordConnectFailure(Failure cause) {
    if (!ready.isDone() && !secrets.isTrial()) {
      endpoint.recordConnectFailure(this, cause);
    }
  }

  private void finishClosing() {
    Failure cause = Objects.requireNonNull(failure.get());
    capacity.seal();
    drainTimer.cancel();
    onIdle = null;
    pushHandler = null;
    handler.close(cause);
    RespChannelHandler.failAll(pending, cause);
    submissions.drainTo(pending);
    RespChannelHandler.failAll(pending, cause);
    closed.complete(cause);
  }
}
