package io.keyway.redis.client;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import io.keyway.redis.commands.AsyncCommands;
import io.keyway.redis.commands.QueuedCommands;
import io.keyway.redis.dispatch.AsyncCall;
import io.keyway.redis.dispatch.CallbackExecutorProvider;
import io.keyway.redis.dispatch.Dispatcher;
import io.keyway.redis.dispatch.GuardedFuture;
import io.keyway.redis.dispatch.ObservedCall;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.StackGuard;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Implements the connection API over a {@link Dispatcher}. A factory can subclass it and override
 * {@link #close()} to release its own resources. A view shares the original's dispatcher.
 */
public class ClientConnection implements RedisConnection {
  private static final Command<Reply> UNWATCH = Command.of("UNWATCH");

  /** Above {@link Deadline#FOREVER}, so no explicit timeout equals it. */
  private static final long DEFAULT_TIMEOUT = Long.MAX_VALUE;

  private final Client client;
  final Dispatcher dispatcher;

  /** Decides whether ordinary writes may run. An {@link #immediately()} view has none. */
  final TransactionContext transactionContext;

  /** Null unless this is a view of another connection. */
  private final @Nullable View view;

  /** {@code timeoutNanos} is {@link #DEFAULT_TIMEOUT} unless {@link #withTimeout} set it. */
  private record View(ClientConnection original, long timeoutNanos) {}

  /** Only a view has one, so a container that retains the original does not retain the listener. */
  final @Nullable CallListener listener;

  /** Whether the dispatcher closes when the only call ends, and not in {@link #close()}. */
  private volatile boolean closesAfterCall;

  public ClientConnection(Client client) {
    this(client, TransactionContext.NONE);
  }

  public ClientConnection(Client client, TransactionContext context) {
    this(client, client.context.sharing, true, context);
  }

  ClientConnection(
      Client client, boolean mayShare, boolean mayUseReplica, TransactionContext context) {
    client.checkOpen();
    this.client = client;
    this.dispatcher = client.newDispatcher(mayShare, mayUseReplica);
    this.transactionContext = context;
    this.view = null;
    this.listener = null;
  }

  private ClientConnection(
      ClientConnection original,
      long timeoutNanos,
      TransactionContext transactionContext,
      @Nullable CallListener listener) {
    this.client = original.client;
    this.dispatcher = original.dispatcher;
    this.transactionContext = transactionContext;
    this.view = new View(original, timeoutNanos);
    this.listener = listener;
  }

  /** Returns a view that reports its calls to {@code listener}, or to none if that is null. */
  @SuppressWarnings("ReferenceEquality") // Identity only saves allocating an equivalent view.
  public final ClientConnection withListener(@Nullable CallListener listener) {
    return listener == this.listener
        ? this
        : new ClientConnection(getOriginal(), getViewTimeoutNanos(), transactionContext, listener);
  }

  /**
   * Returns whether the connection should be replaced, as after a certificate rotation. It is for
   * callers that would otherwise hold one lease indefinitely.
   */
  public boolean holdsOutdatedLease() {
    return dispatcher.holdsOutdatedLease();
  }

  private ClientConnection getOriginal() {
    return view != null ? view.original() : this;
  }

  final long getTimeoutNanos() {
    long nanos = getViewTimeoutNanos();
    return nanos != DEFAULT_TIMEOUT ? nanos : dispatcher.context().commandTimeoutNanos;
  }

  private long getViewTimeoutNanos() {
    return view != null ? view.timeoutNanos() : DEFAULT_TIMEOUT;
  }

  final CommandRequirements resolveRequirements(Command<?> command) {
    CommandRequirements resolved = dispatcher.resolveRequirements(command);
    return getViewTimeoutNanos() != DEFAULT_TIMEOUT && resolved.has(Trait.MAY_BLOCK)
        ? resolved.and(CommandRequirements.EXPLICIT_TIMEOUT)
        : resolved;
  }

  public final Client client() {
    return client;
  }

  public final TransactionContext transactionContext() {
    return getOriginal().transactionContext;
  }

  /** Returns the source of the executors on which single commands' futures complete. */
  CallbackExecutorProvider callbacks() {
    return dispatcher.context().callbacks;
  }

  /** Returns whether the listener is notified of asynchronous commands. */
  boolean reportsAsyncCalls() {
    return true;
  }

  /** Returns whether single asynchronous commands are priority requests. */
  boolean hasPriority() {
    return false;
  }

  // Commands

  @Override
  public <T extends @Nullable Object> T execute(Command<T> command) {
    return listener == null
        ? send(command)
        : ObservedCall.run(listener, command.toString(), 1, () -> send(command));
  }

  private <T extends @Nullable Object> T send(Command<T> command) {
    IoThread.checkMayBlock("a blocking call");
    CommandRequirements requirements = resolveRequirements(command);
    WriteGuard.checkAllowed(requirements, transactionContext);
    client.evictionPolicies().checkBeforeSending(command, getTimeoutNanos());
    Command<T> prepared = client.replicaScripts.prepare(command);
    Command<T> byHash = command.byScriptHash();
    Request request =
        Request.blocking(
            byHash != null ? byHash : prepared, requirements.createDeadline(getTimeoutNanos()));
    Reply reply = dispatcher.callForReply(request, requirements);
    if (byHash != null && isScriptNotCached(reply)) {
      reply = dispatcher.callForReply(Request.blocking(command, request.deadline()), requirements);
    }
    return command.read(reply);
  }

  /**
   * A {@link io.keyway.redis.Script} cannot return NOSCRIPT, and if it raises it, the server
   * appends the source location. Without one the script has not run, so sending its body is not a
   * replay.
   */
  private static boolean isScriptNotCached(Reply reply) {
    return reply.isError("NOSCRIPT") && !Redirect.wasRaisedByScript(reply);
  }

  @Override
  public AsyncCommands<String, String> async() {
    return (StringCodecAsyncCommands) this::executeAsync;
  }

  private <T extends @Nullable Object> CompletableFuture<T> executeAsync(Command<T> command) {
    return listener == null || !getOriginal().reportsAsyncCalls()
        ? sendAsync(command, null, _ -> {})
        : ObservedCall.start(
            listener, command.toString(), 1, call -> sendAsync(command, call, _ -> {}));
  }

  /**
   * Sends this connection's only command. The caller may close the connection immediately: any
   * lease is returned when the request ends, without waiting for the callback executor.
   */
  final <T extends @Nullable Object> CompletableFuture<T> executeOnlyCommand(
      Command<T> command, @Nullable ObservedCall observed) {
    CompletableFuture<Request> ended = new CompletableFuture<>();
    CompletableFuture<T> result = sendAsync(command, observed, ended::complete);
    if (dispatcher.needsLease() && !result.isDone()) {
      RetryableTask closeTask = RetryableTask.of(dispatcher::close);
      var _ = ended.thenRun(() -> dispatcher.context().io.loop().executeOrRetry(closeTask));
      getOriginal().closesAfterCall = true;
    }
    return result;
  }

  private <T extends @Nullable Object> CompletableFuture<T> sendAsync(
      Command<T> command, @Nullable ObservedCall observed, Consumer<Request> onEnd) {
    CommandRequirements requirements;
    Command<?> sentCommand;
    try {
      requirements = resolveRequirements(command);
      WriteGuard.checkAllowed(requirements, transactionContext);
      sentCommand =
          client.evictionPolicies().checkBeforeSendingAsync(client.replicaScripts.prepare(command));
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }
    return new AsyncCall<T>(
            callback -> createAsyncRequest(sentCommand, requirements, callback),
            onEnd,
            request -> {
              dispatcher.context().ended(request);
              Reply reply = request.replyOrThrow();
              client.evictionPolicies().checkAsyncReply(command, reply);
              return command.read(reply);
            },
            observed)
        .start(dispatcher, requirements, getOriginal().callbacks());
  }

  private Request createAsyncRequest(
      Command<?> command, CommandRequirements requirements, Consumer<Request> callback) {
    Request request =
        Request.async(command, requirements.createDeadline(getTimeoutNanos()), callback);
    if (getOriginal().hasPriority()) {
      request.markPriority();
    }
    return request;
  }

  @Override
  public Pipeline pipeline() {
    dispatcher.checkOpen();
    return new ClientPipeline(this);
  }

  @Override
  public Transaction multi() {
    return newTransaction();
  }

  final ClientTransaction newTransaction() {
    dispatcher.checkOpen();
    return new ClientTransaction(this);
  }

  @Override
  public <K, T extends @Nullable Object> T watch(
      Codec<K> keyCodec, Collection<K> keys, int maxAttempts, Function<Transaction, T> body) {
    if (listener != null) {
      // One call covers all attempts. The body's reads still go through this view.
      return ObservedCall.run(
          listener, "WATCH", 1, () -> withListener(null).watch(keyCodec, keys, maxAttempts, body));
    }
    if (maxAttempts < 1) {
      throw new IllegalArgumentException("maxAttempts must be positive, but is " + maxAttempts);
    }
    var watch = new Codecs<>(keyCodec, Codec.STRING).command("WATCH").keys(keys).returningNothing();
    for (int attempt = 0; attempt < maxAttempts; attempt++) {
      execute(watch);
      Transaction transaction = multi();
      try {
        T result = body.apply(transaction);
        if (execUnlessConflict(transaction)) {
          return result;
        }
      } catch (RuntimeException | Error e) {
        // Unless EXEC was sent, these keys could abort the connection's next transaction.
        var _ = executeAsync(UNWATCH);
        throw e;
      }
    }

    String message = "a watched key changed during each of " + maxAttempts + " attempts";
    throw new RedisException(Reason.CONFLICT, false, message);
  }

  private static boolean execUnlessConflict(Transaction transaction) {
    try {
      transaction.exec();
      return true;
    } catch (RedisException e) {
      if (e.reason() == Reason.CONFLICT) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public RedisConnection withTimeout(Duration timeout) {
    return new ClientConnection(
        getOriginal(), Deadline.nanos(timeout), transactionContext, listener);
  }

  // Jakarta Transactions

  @Override
  public QueuedCommands<String, String> onCommit() {
    return (StringCodecQueuedCommands) this::deferOrRefuse;
  }

  @Override
  public QueuedCommands<String, String> onCommitOrNow() {
    return createDeferredOrImmediateCommands(false);
  }

  @Override
  public QueuedCommands<String, String> afterCommit() {
    return createDeferredOrImmediateCommands(true);
  }

  private StringCodecQueuedCommands createDeferredOrImmediateCommands(boolean bestEffort) {
    return new StringCodecQueuedCommands() {
      @Override
      public <T extends @Nullable Object> Pending<T> execute(Command<T> command) {
        return deferOrRun(command, bestEffort);
      }
    };
  }

  @Override
  public RedisConnection immediately() {
    return new ClientConnection(
        getOriginal(), getViewTimeoutNanos(), TransactionContext.NONE, listener);
  }

  private <T extends @Nullable Object> Pending<T> deferOrRefuse(Command<T> command) {
    if (!transactionContext().isInTransaction()) {
      throw Failure.refused(
          "onCommit() needs a Jakarta transaction, and this thread has none. Use onCommitOrNow()"
              + " in code that also runs without one.");
    }
    return transactionContext().deferCommand(command, checkDeferrable(command), listener, false);
  }

  private <T extends @Nullable Object> Pending<T> deferOrRun(
      Command<T> command, boolean bestEffort) {
    if (transactionContext().isInTransaction()) {
      return transactionContext()
          .deferCommand(command, checkDeferrable(command), listener, bestEffort);
    }
    IoThread.checkMayBlock("a blocking call");
    checkDeferrable(command);
    T result = execute(command);
    return () -> result;
  }

  /**
   * Throws unless {@code command} can be deferred until commit, so that it fails while the
   * transaction can still roll back. Returns the cluster slot of its keys, or {@code
   * HashSlots.NONE}.
   */
  public final int checkDeferrable(Command<?> command) {
    dispatcher.checkOpen();
    if (dispatcher.resolveRequirements(command).has(Trait.LEASE)
        && CommandTable.findSpec(command) != null) {
      throw Failure.refused(
          command
              + " blocks, sets state or administers the server, so it cannot be deferred until commit.");
    }
    long size = RespEncoder.sizeOf(command);
    if (size > dispatcher.context().maxPendingBytes) {
      throw Failure.tooLarge(command, size, dispatcher.context().maxPendingBytes);
    }
    checkEvictionPolicy(command);
    return dispatcher.resolveTransactionSlot(command, getTimeoutNanos());
  }

  /** Checks a command that is queued for later. */
  final void checkEvictionPolicy(Command<?> command) {
    client.evictionPolicies().checkBeforeQueueing(command, getTimeoutNanos());
  }

  // The lease

  /** Acquires a lease, blocking. If this throws, the caller must close the connection. */
  public final void awaitLease(Duration acquireTimeout) {
    awaitLease(Deadline.nanos(acquireTimeout));
  }

  private void awaitLease(long timeoutNanos) {
    IoThread.checkMayBlock("waiting for a lease");
    dispatcher.awaitLease(timeoutNanos);
  }

  /**
   * With {@code sharing=false}, acquires the lease now. On the I/O thread, which cannot block, the
   * first command acquires it.
   */
  public final void acquireLeaseUnlessSharing() {
    if (!dispatcher.context().sharing && !IoThread.isCurrent()) {
      awaitLease(dispatcher.context().acquireTimeoutNanos);
    }
  }

  /** Acquires a lease asynchronously. Closes the connection if that fails or is cancelled. */
  @SuppressWarnings("ReferenceEquality") // Detects a future that the caller completed itself.
  public final CompletableFuture<RedisConnection> leaseAsync(Duration acquireTimeout) {
    StackGuard.checkHeadroom();
    Executor executor = dispatcher.context().callbacks.forCaller();
    CompletableFuture<Void> grant = dispatcher.acquireLease(Deadline.nanos(acquireTimeout));
    CompletableFuture<RedisConnection> result = new GuardedFuture<>(executor);
    var _ =
        grant.whenCompleteAsync(
            (_, refusal) -> {
              if (refusal == null) {
                result.complete(this);
              } else {
                result.completeExceptionally(refusal);
              }
            },
            grant.isDone() ? Runnable::run : executor);
    var _ =
        result.whenComplete((delivered, _) -> {
          if (delivered != this) {
            close();
          }
        });
    return result;
  }

  @Override
  public void onPush(Consumer<Reply> handler) {
    Objects.requireNonNull(handler, "handler");
    IoThread.checkMayBlock("onPush()");
    dispatcher.onPush(handler);
  }

  // Closing

  @Override
  public final void discardConnection() {
    dispatcher.discardOnClose();
    close();
  }

  /**
   * Refuses further calls and returns any lease for RESET. It never blocks, and is thread-safe.
   * Returns true the first time.
   */
  public final boolean closeDispatcher() {
    return !closesAfterCall && dispatcher.close();
  }

  @Override
  public void close() {
    if (view != null) {
      view.original().close();
    } else {
      closeDispatcher();
    }
  }
}
