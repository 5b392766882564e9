package io.keyway.redis.security;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The latest good value of a secret that may change. One read is under way at a time, on a thread
 * that may block, and one that fails or hangs keeps the last value. Whether a server accepts the
 * value is for {@code CredentialRotator} to find out. All state belongs to the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A read's outcome is kept in the fields.
public final class RefreshingValue<T> {
  private static final System.Logger LOG = SafeLogger.getLogger(RefreshingValue.class.getName());

  /** Reads that ignore their interrupt hold a thread each, so only this many are left behind. */
  private static final int MAX_READS = 4;

  private static final long RETRY_AFTER_REJECTION_NANOS = SECONDS.toNanos(1);

  /** Where the value comes from. Its {@code toString()} names the setting. */
  interface Source<T> {
    /** May block, and throws a {@code RedisException} that names the cause. */
    T read(@Nullable T last);

    default boolean hasExpired(T value) {
      return false;
    }

    /** Returns for how long after a read no other is needed. Zero means whenever it is asked. */
    default long refreshDelayNanos(@Nullable T value, boolean failed) {
      return 0;
    }
  }

  private final IoThread io;
  private final @Nullable Source<T> source;
  private final long timeoutNanos;
  private final AtomicInteger activeReadCount = new AtomicInteger();

  private @Nullable T value;
  private @Nullable T accepted;
  private @Nullable Failure failure;
  private boolean invalidated;
  private long readStartNanos;
  private Deadline nextRefresh = Deadline.after(0);
  private CompletableFuture<Void> reading = completedFuture(null);

  /** Completes with the read or earlier. Callers that can use the last value wait for this. */
  private CompletableFuture<Void> boundedRead = reading;

  /** With a null {@code source}, the value never changes. */
  RefreshingValue(IoThread io, @Nullable Source<T> source, @Nullable T first, long timeoutNanos) {
    this.io = io;
    this.source = source;
    this.timeoutNanos = timeoutNanos;
    this.value = first;
    this.accepted = first;
  }

  public boolean canChange() {
    return source != null;
  }

  /** Reads if that is due. Fails only if there is no value, or none that is still valid. */
  CompletableFuture<T> latest() {
    if (source != null && !isReading() && (nextRefresh.remainingNanos() <= 0 || hasJustExpired())) {
      startRead(source);
    }
    return (isUsable() ? boundedRead : reading).thenCompose(ended -> currentValueOrFailure());
  }

  /** A read has its own timeout, so it is overdue only if a full heap has lost its outcome. */
  private boolean isReading() {
    return !reading.isDone() && (System.nanoTime() - readStartNanos) / 2 <= timeoutNanos;
  }

  private boolean isUsable() {
    return value != null && (source == null || !source.hasExpired(value));
  }

  /**
   * The wall clock can pass the expiry before the refresh delay ends, as when the machine was
   * suspended.
   */
  private boolean hasJustExpired() {
    return failure == null && !isUsable();
  }

  private CompletableFuture<T> currentValueOrFailure() {
    return failure == null || isUsable()
        ? completedFuture(Objects.requireNonNull(value))
        : failedFuture(failure.toException());
  }

  private void startRead(Source<T> from) {
    CompletableFuture<T> result = new CompletableFuture<>();
    readStartNanos = System.nanoTime();
    reading = result.handleAsync((read, thrown) -> finishRead(from, read, thrown), io.loop());
    // A token that is merely due still works, so nobody waits for a slow supplier.
    boolean mayBeStale = invalidated || nextRefresh.nanos() == 0;
    boundedRead =
        mayBeStale
            ? io.withTimeoutFallback(timeoutNanos / 4, reading, () -> null)
            : completedFuture(null);
    invalidated = false;
    if (activeReadCount.get() >= MAX_READS) {
      fail(result, from + " is still stuck in " + MAX_READS + " earlier calls");
      return;
    }
    T last = value;
    try {
      Future<?> task = io.executors().secretExecutor().submit(() -> read(from, last, result));
      String timeoutMessage =
          from + " gave no answer within connectTimeout (" + Deadline.format(timeoutNanos) + ")";
      IoThread.Timer timer =
          io.schedule(
              timeoutNanos,
              () -> {
                fail(result, timeoutMessage);
                task.cancel(true);
              });
      reading.thenRun(timer::cancel);
    } catch (RejectedExecutionException e) {
      result.completeExceptionally(Failure.CLIENT_CLOSED.toException());
    }
  }

  private static void fail(CompletableFuture<?> result, String message) {
    result.completeExceptionally(new Failure(Reason.AUTHENTICATION, message).toException());
  }

  /** Runs on a thread that may block. */
  private void read(Source<T> from, @Nullable T last, CompletableFuture<T> result) {
    activeReadCount.incrementAndGet();
    try {
      result.complete(from.read(last));
    } catch (Throwable e) {
      result.completeExceptionally(e);
    } finally {
      activeReadCount.decrementAndGet();
    }
  }

  private @Nullable Void finishRead(Source<T> from, @Nullable T read, @Nullable Throwable thrown) {
    Failure readFailure = thrown == null ? null : Failure.of(thrown).withoutCause();
    if (readFailure == null) {
      value = read;
      if (failure != null) {
        LOG.log(Level.INFO, "Keyway can use " + from + " again");
      }
    } else if (failure == null && isUsable() && !io.executors().secretExecutor().isShutdown()) {
      LOG.log(
          Level.WARNING, "Keyway keeps the value that it read before:  " + readFailure.message());
    }
    failure = readFailure;
    nextRefresh = Deadline.after(from.refreshDelayNanos(value, readFailure != null));
    return null;
  }

  /** Returns the time until a read falls due by itself, if one ever does. */
  public long nanosUntilRefresh() {
    return nextRefresh.nanos() == 0 ? Deadline.FOREVER : nextRefresh.remainingNanos();
  }

  /** Forces an early refresh after a server rejects the value, which may have been revoked. */
  public void invalidate() {
    invalidated = true;
    nextRefresh =
        new Deadline(
            nextRefresh.start(), Math.min(nextRefresh.nanos(), RETRY_AFTER_REJECTION_NANOS));
  }

  /** Returns what a server has last accepted, which is the best guess for any other. */
  T acceptedOr(T latest) {
    return Objects.requireNonNullElse(accepted, latest);
  }

  void accept(T working) {
    accepted = working;
  }
}
