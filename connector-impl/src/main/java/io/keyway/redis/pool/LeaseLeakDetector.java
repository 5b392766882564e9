package io.keyway.redis.pool;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.config.Setting;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.DocumentedLoggers;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Logs each of a pool's leases that is held for longer than {@code longLeaseThreshold}, once.
 *
 * <p>A stack trace costs more than a lease, so only the first few leases of each second capture
 * one. If a long lease has none, all leases capture one for {@link #TRACE_ALL_MINUTES}. One timer
 * serves the whole pool, and runs only while something is leased.
 */
final class LeaseLeakDetector {
  private static final System.Logger LOG = DocumentedLoggers.LONG_LEASES;
  private static final long REFILL_INTERVAL_NANOS = SECONDS.toNanos(1);
  private static final int TRACES_PER_SECOND = 10;
  private static final int TRACE_ALL_MINUTES = 10;
  private static final int MAX_FRAMES = 32;

  private final Endpoint endpoint;
  private final long thresholdNanos;

  /** The pool's monitor, which guards its leases. */
  private final Object lock;

  private final Map<RedisSocket, LeaseRequest> leased;

  // Races on these fields only change how many stack traces are captured.
  private final AtomicInteger tracePermits = new AtomicInteger();
  private volatile long nextRefillNanos = System.nanoTime();
  private volatile long traceAllUntilNanos = System.nanoTime();

  // Guarded by the lock.
  private boolean checkScheduled;
  private long longLeaseCount;

  LeaseLeakDetector(Endpoint endpoint, Object lock, Map<RedisSocket, LeaseRequest> leased) {
    this.endpoint = endpoint;
    this.thresholdNanos = Deadline.nanos(endpoint.settings().get(Setting.LONG_LEASE_THRESHOLD));
    this.lock = lock;
    this.leased = leased;
  }

  /** Creates a request for the current thread, with a stack trace if the rate limit allows. */
  LeaseRequest createRequest(long nowNanos) {
    if (nowNanos - nextRefillNanos >= 0) {
      nextRefillNanos = nowNanos + REFILL_INTERVAL_NANOS;
      tracePermits.set(TRACES_PER_SECOND);
    }
    boolean recorded =
        nowNanos - traceAllUntilNanos < 0
            || (tracePermits.get() > 0 && tracePermits.getAndDecrement() > 0);
    return new LeaseRequest(recorded ? captureStackTrace() : List.of());
  }

  private static List<StackTraceElement> captureStackTrace() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames
                .dropWhile(frame -> isInternalClass(frame.getClassName()))
                .limit(MAX_FRAMES)
                .map(StackWalker.StackFrame::toStackTraceElement)
                .toList());
  }

  private static boolean isInternalClass(String className) {
    return className.startsWith("io.keyway.redis.pool.")
        || className.startsWith("io.keyway.redis.dispatch.")
        || className.startsWith("io.keyway.redis.client.");
  }

  /** Called under the lock when a lease is granted. */
  void onLeaseGranted() {
    if (!checkScheduled && thresholdNanos < Deadline.FOREVER) {
      scheduleCheck(thresholdNanos);
    }
  }

  /** Returns, under the lock, how many leases were long. */
  long getLongLeaseCount() {
    return longLeaseCount;
  }

  private void scheduleCheck(long nanos) {
    checkScheduled = true;
    endpoint.io().schedule(nanos, this::checkLeases);
  }

  private void checkLeases() {
    List<LeaseRequest> overdue = new ArrayList<>();
    synchronized (lock) {
      checkScheduled = false;
      long nowNanos = System.nanoTime();
      long longestUnreportedNanos = -1;
      for (var lease : leased.entrySet()) {
        LeaseRequest request = lease.getValue();
        if (request.reported) {
          continue;
        }
        long heldNanos =
            Math.min(nowNanos - request.grantedAtNanos, lease.getKey().nanosSinceBlocked(nowNanos));
        if (heldNanos >= thresholdNanos) {
          request.reported = true;
          overdue.add(request);
          longLeaseCount++;
        } else {
          longestUnreportedNanos = Math.max(longestUnreportedNanos, Math.max(0, heldNanos));
        }
      }
      if (longestUnreportedNanos >= 0) {
        scheduleCheck(thresholdNanos - longestUnreportedNanos);
      }
    }
    overdue.forEach(this::logLongLease);
  }

  private void logLongLease(LeaseRequest request) {
    String message =
        "A lease of %s has been held for more than longLeaseThreshold (%s). Close its connection."
            .formatted(endpoint.address(), Deadline.format(thresholdNanos));
    if (!request.stackTrace.isEmpty()) {
      LOG.log(Level.WARNING, message + " It was taken" + formatFrames(request.stackTrace));
      return;
    }
    traceAllUntilNanos = System.nanoTime() + MINUTES.toNanos(TRACE_ALL_MINUTES);
    String noTraceMessage =
        " Where it was taken is not known, but will be for the leases of the next %s minutes."
            .formatted(TRACE_ALL_MINUTES);
    LOG.log(Level.WARNING, message + noTraceMessage + describeThread(request.threadId));
  }

  /** Returns an empty string for a terminated or virtual thread. */
  private static String describeThread(long threadId) {
    ThreadInfo thread = ManagementFactory.getThreadMXBean().getThreadInfo(threadId, MAX_FRAMES);
    return thread == null
        ? ""
        : " The thread that took it, %s, is now%s"
            .formatted(thread.getThreadName(), formatFrames(List.of(thread.getStackTrace())));
  }

  private static String formatFrames(List<StackTraceElement> frames) {
    return frames.stream().map(frame -> "\n\tat " + frame).collect(joining());
  }
}
