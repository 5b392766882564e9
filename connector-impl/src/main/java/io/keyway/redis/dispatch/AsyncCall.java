package io.keyway.redis.dispatch;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.eventloop.IoLoop;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.StackGuard;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Links a request to its caller's future: completing either one completes the other. */
public final class AsyncCall<T extends @Nullable Object> extends RetryableTask
    implements Consumer<Request> {
  private final Request request;
  private final Consumer<Request> onEnd;
  private final Function<Request, T> result;
  private final @Nullable ObservedCall observed;
  private final Result future = new Result();

  // Set before the request is enqueued. Null if it was never enqueued.
  private @Nullable FailedCalls failedCalls;
  private @Nullable Executor executor;
  private @Nullable InFlightCounter inFlight;
  private @Nullable IoLoop loop;
  private boolean onShared;
  private @Nullable ReplicaReadBarrier replicaReads;

  /** Set once the request's end has been counted, so that a retry does not count it again. */
  private boolean endRecorded;

  private volatile IoThread.@Nullable Timer timer;

  /**
   * Makes a call that has not started.
   *
   * @param requestFactory makes the request
   * @param onEnd runs as soon as the request has ended, on any thread, so it must not run user code
   * @param result makes the future's value of the ended request, and may run user code
   * @param observed is ended just before the future completes
   */
  public AsyncCall(
      Function<Consumer<Request>, Request> requestFactory,
      Consumer<Request> onEnd,
      Function<Request, T> result,
      @Nullable ObservedCall observed) {
    this.observed = observed;
    this.onEnd = onEnd;
    this.request = requestFactory.apply(this);
    this.result = result;
  }

  public CompletableFuture<T> start(
      Dispatcher dispatcher, CommandRequirements requirements, CallbackExecutorProvider callbacks) {
    StackGuard.checkHeadroom();
    DispatchContext context = dispatcher.context();
    failedCalls = context.failedCalls;
    loop = context.io.loop();
    try {
      executor = callbacks.forCaller();
      future.completionExecutor = executor;
    } catch (RedisException e) {
      request.fail(Failure.of(e));
      return future;
    }
    try {
      if (dispatcher.send(request, requirements)) {
        timer = context.io.schedule(request.deadline().remainingNanos(), request::timeOut);
        if (request.isDone()) {
          cancelTimer();
        }
      }
    } catch (Error e) {
      request.abort();
      throw e;
    }
    return future;
  }

  /** Called as the request is admitted. */
  public void registerWith(InFlightCounter inFlight, boolean onShared) {
    this.inFlight = inFlight;
    this.onShared = onShared;
    inFlight.recordRequestStart(onShared);
    inFlight.recordCallbackScheduled();
  }

  /** Called as the request is admitted to a replica's socket. */
  void registerReplicaRead(ReplicaReadBarrier barrier) {
    replicaReads = barrier;
    barrier.recordReadStart();
  }

  /** Called once, when the request has ended. */
  @Override
  public void accept(Request ended) {
    try {
      run();
    } catch (VirtualMachineError e) {
      retryOrThrow(e);
    }
  }

  /** Passes the outcome of the ended request to the future's executor. */
  @Override
  public void run() {
    InFlightCounter counter = inFlight;
    if (!endRecorded) {
      if (failedCalls != null) {
        failedCalls.recordFailure(request.failure());
      }
      onEnd.accept(request);
      endRecorded = true;
      cancelTimer();
      if (replicaReads != null) {
        replicaReads.recordReadEnd();
      }
      if (counter != null) {
        counter.recordRequestEnd(onShared);
      }
    }
    if (counter == null || executor == null) {
      complete(); // Refused on the caller's own thread, before it has seen the future.
      return;
    }
    executor.execute(() -> {
      try {
        complete();
      } catch (VirtualMachineError e) {
        retryOrThrow(e);
        return;
      }
      counter.recordCallbackCompleted();
    });
  }

  /** Without a retry, a caller that waits for the future of an admitted request would hang. */
  private void retryOrThrow(VirtualMachineError error) {
    if (loop == null || inFlight == null) {
      throw error;
    }
    loop.retryLater(this);
  }

  private void complete() {
    try {
      future.completeUnlessAbandoned(result.apply(request));
    } catch (Throwable e) {
      future.fail(e);
    }
  }

  private void cancelTimer() {
    IoThread.Timer scheduled = timer;
    if (scheduled != null) {
      scheduled.cancel();
    }
  }

  /** However the caller ends it, by {@code cancel} or {@code orTimeout}, the request ends too. */
  private final class Result extends GuardedFuture<T> {
    /** Set when the caller completes the future; the request's outcome is then ignored. */
    private volatile boolean abandoned;

    Result() {
      super(null);
    }

    void completeUnlessAbandoned(T value) {
      if (!abandoned) {
        completeObserved(value);
      }
    }

    void fail(Throwable failure) {
      if (!abandoned) {
        failObserved(failure);
      }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      if (!isDone()) {
        RedisException outcome = abandon();
        CancellationException cancelled = new CancellationException(outcome.getMessage());
        failObserved(cancelled.initCause(outcome));
      }
      return isCancelled();
    }

    @Override
    public boolean complete(T value) {
      abandon();
      return completeObserved(value);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
      abandon();
      return failObserved(failure);
    }

    private boolean completeObserved(T value) {
      if (observed != null) {
        observed.endWithResult(value);
      }
      return super.complete(value);
    }

    private boolean failObserved(Throwable failure) {
      if (observed != null) {
        observed.end(failure);
      }
      return super.completeExceptionally(failure);
    }

    private RedisException abandon() {
      abandoned = true;
      Failure cancelled = new Failure(Reason.CANCELLED, request + " was cancelled");
      request.abandon(cancelled);
      Failure ended = request.failure();
      return cancelled.withMayHaveRun(ended == null || ended.mayHaveRun()).toException();
    }
  }
}
