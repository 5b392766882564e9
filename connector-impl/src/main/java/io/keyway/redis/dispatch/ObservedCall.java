package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reports one call to a {@link CallListener}, and keeps the listener's exceptions from the caller.
 * Callers test for a null listener first, so that a call without one allocates nothing.
 */
public final class ObservedCall {
  private static final System.Logger LOG = SafeLogger.getLogger(CallListener.class.getName());

  /** Guarded by this. Null after the end, or if {@code onStart} threw. */
  private CallListener.@Nullable Completion completion;

  private ObservedCall(CallListener listener, String name, int batchSize, boolean blocking) {
    try {
      completion = listener.onStart(name, batchSize, blocking);
    } catch (Throwable e) {
      LOG.log(Level.WARNING, "CallListener.onStart failed for " + name, e);
    }
  }

  /** Returns the operation name of a batch: {@code kind}, plus the command if all are the same. */
  public static String formatBatchName(String kind, List<? extends Command<?>> commands) {
    boolean uniform = commands.stream().map(Command::name).distinct().count() == 1;
    return uniform ? kind + " " + commands.getFirst() : kind;
  }

  /** Runs and reports a blocking call. */
  public static <T extends @Nullable Object> T run(
      CallListener listener, String name, int batchSize, Supplier<T> action) {
    return run(listener, name, batchSize, action, result -> result);
  }

  /** Runs a block that returns error replies instead of throwing, and reports the first of them. */
  public static List<Reply> runBlock(
      CallListener listener, List<? extends Command<?>> commands, Supplier<List<Reply>> action) {
    return run(
        listener,
        formatBatchName("MULTI", commands),
        commands.size(),
        action,
        replies -> replies.stream().filter(Reply::isError).findFirst().orElse(null));
  }

  private static <T extends @Nullable Object> T run(
      CallListener listener,
      String name,
      int batchSize,
      Supplier<T> action,
      Function<T, @Nullable Object> toOutcome) {
    ObservedCall call = new ObservedCall(listener, name, batchSize, true);
    try {
      T result = action.get();
      call.endWithResult(toOutcome.apply(result));
      return result;
    } catch (Throwable e) {
      call.end(e);
      throw e;
    }
  }

  /**
   * Starts an asynchronous call.
   *
   * @param action passes its argument to an {@link AsyncCall}, or else throws or returns a failed
   *     future
   */
  public static <T extends @Nullable Object> CompletableFuture<T> start(
      CallListener listener,
      String name,
      int batchSize,
      Function<ObservedCall, CompletableFuture<T>> action) {
    ObservedCall call = new ObservedCall(listener, name, batchSize, false);
    try {
      CompletableFuture<T> future = action.apply(call);
      if (future.state() == CompletableFuture.State.FAILED) {
        call.end(future.exceptionNow());
      }
      return future;
    } catch (Throwable e) {
      call.end(e);
      throw e;
    }
  }

  /** Ends a call that returned {@code result}. An error reply is reported as a failure. */
  void endWithResult(@Nullable Object result) {
    try {
      if (result instanceof Reply reply) {
        reply.orThrow();
      }
      end(null);
    } catch (RedisException e) {
      end(e);
    }
  }

  /**
   * Reports the first outcome only. It is synchronized so that a cancel which races with the reply
   * cannot complete the future while the listener is still running.
   */
  synchronized void end(@Nullable Throwable failure) {
    CallListener.Completion pending = completion;
    completion = null;
    if (pending != null) {
      try {
        pending.onEnd(failure);
      } catch (Throwable e) {
        LOG.log(Level.WARNING, "CallListener.Completion.onEnd failed", e);
      }
    }
  }
}
