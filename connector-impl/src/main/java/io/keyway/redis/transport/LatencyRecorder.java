package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoLoop;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.DocumentedLoggers;
import io.keyway.redis.util.LatencyHistogram;
import io.keyway.redis.util.LatencyWindow;
import io.keyway.redis.util.LogThrottle;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How long one server takes to answer: the recent latencies, and the log of slow calls. */
public final class LatencyRecorder {
  private static final System.Logger LOG = DocumentedLoggers.SLOW_CALLS;

  private final long thresholdNanos;
  private final LogThrottle logThrottle = new LogThrottle(SECONDS.toNanos(10));
  private final Map<IoLoop, LatencyWindow> windows = new ConcurrentHashMap<>();

  // Guarded by this.
  private long slowCalls;
  private long slowCallsAtLastWarning;

  LatencyRecorder(Settings settings) {
    this.thresholdNanos = Deadline.nanos(settings.get(Setting.SLOW_CALL_THRESHOLD));
  }

  /** Returns the window that this loop, and no other, records in. */
  LatencyWindow windowOf(IoLoop loop) {
    return windows.computeIfAbsent(loop, _ -> new LatencyWindow());
  }

  boolean isSlow(long nanos) {
    return nanos > thresholdNanos;
  }

  /** Counts a slow call that has just been answered, and logs it unless one was a moment ago. */
  void recordSlowCall(Request request, Address server, long nowNanos) {
    long suppressedCount;
    synchronized (this) {
      slowCalls++;
      if (!logThrottle.tryAcquire(nowNanos)) {
        return;
      }
      suppressedCount = slowCalls - slowCallsAtLastWarning - 1;
      slowCallsAtLastWarning = slowCalls;
    }
    String message =
        "%s took %s on %s (queued for %s; slowCallThreshold is %s)"
            .formatted(
                request,
                Deadline.format(nowNanos - request.latencyStartNanos()),
                server,
                Deadline.format(request.sentAtNanos() - request.latencyStartNanos()),
                Deadline.format(thresholdNanos));
    String others =
        suppressedCount == 0 ? "" : ". Slow calls not logged since the last: " + suppressedCount;
    LOG.log(Level.WARNING, message + others);
  }

  public synchronized long slowCalls() {
    return slowCalls;
  }

  public LatencyHistogram recent() {
    long nowNanos = System.nanoTime();
    return windows.values().stream()
        .map(window -> window.read(nowNanos))
        .reduce(LatencyHistogram.NONE, LatencyHistogram::plus);
  }
}
