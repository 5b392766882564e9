package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import jakarta.interceptor.InvocationContext;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One {@code RunOnce} method on this node. A stored claim keeps a tick from running twice, and a
 * lock keeps runs from overlapping. The lock comes first, so that a tick which finds it taken stays
 * available to a node that fires later.
 */
final class Job implements JobMXBean {
  private static final System.Logger LOG = System.getLogger(Job.class.getName());
  private static final Duration RETRY_DELAY = Duration.ofMillis(500);
  private static final Pattern OUTAGE_ERRORS =
      Pattern.compile("LOADING|READONLY|CLUSTERDOWN|MASTERDOWN|BUSY");
  private static final int MAX_TRACKED_TIMERS = 1024;

  /** Precedes every claim, so that a second delivery of a tick never takes the job over. */
  private static final long REPEATED_TICK_MILLIS = 1;

  private final JobDefinition definition;
  private final ApplicationKeyspace keyspace;
  private final String schedulerId = UUID.randomUUID().toString();

  /** Each interval timer's latest {@link Tick#nextMillis}, the oldest first. Guarded by itself. */
  private final SequencedMap<String, Long> nextMillisByTimer = new LinkedHashMap<>();

  Job(JobDefinition definition, ApplicationKeyspace keyspace) {
    this.definition = definition;
    this.keyspace = keyspace;
  }

  /** A Redis failure is not thrown, since GlassFish deletes a timer whose timeouts keep failing. */
  @Nullable Object runIfDue(InvocationContext invocation) throws Exception {
    Tick tick = Tick.of(invocation.getTimer(), definition.name());
    JobRun run;
    HeldLock lock;
    try {
      run =
          new JobRun(
              keyspace.getContext().resolveCaller(),
              buildKey(),
              schedulerId,
              tick,
              trackScheduledTime(tick));
      lock = callWithRetries(tick, run::isDue) ? lockAndClaim(run, tick) : null;
    } catch (RedisException e) {
      LOG.log(
          Level.WARNING, "the job " + definition.name() + " skips a timeout: " + e.getMessage());
      return null;
    }
    if (lock == null) {
      return null;
    }
    try (lock) {
      return run.proceed(invocation);
    }
  }

  /** A business call claims no tick, and excludes the runs of timers that have no info. */
  @Nullable Object runUnscheduled(InvocationContext invocation) throws Exception {
    try (HeldLock _ = createLock("").acquire(Duration.ZERO)) {
      return invocation.proceed();
    }
  }

  /** Returns null if another run has the lock or the tick. */
  private @Nullable HeldLock lockAndClaim(JobRun run, Tick tick) {
    HeldLock lock = callWithRetries(tick, createLock(tick.info())::tryAcquire).orElse(null);
    boolean claimed = false;
    try {
      claimed = lock != null && callWithRetries(tick, run::claim) && lock.isHeld();
      return claimed ? lock : null;
    } finally {
      if (lock != null && !claimed) {
        lock.releaseNow();
      }
    }
  }

  /** Retries through an outage for a lease time, but not past the next scheduled time. */
  private <T> T callWithRetries(Tick tick, Supplier<T> call) {
    long deadlineMillis = System.currentTimeMillis() + definition.leaseTime().toMillis();
    if (tick.kind() != Tick.Kind.FINAL) {
      deadlineMillis = Math.min(deadlineMillis, tick.nextMillis());
    }
    while (true) {
      try {
        return call.get();
      } catch (RedisException e) {
        if (!isOutage(e) || System.currentTimeMillis() + RETRY_DELAY.toMillis() >= deadlineMillis) {
          throw e;
        }
        try {
          Thread.sleep(RETRY_DELAY);
        } catch (InterruptedException _) {
          Thread.currentThread().interrupt();
          throw e;
        }
      }
    }
  }

  private static boolean isOutage(RedisException failure) {
    return switch (failure.reason()) {
      case CONNECT_FAILED, CONNECTION_LOST, TIMEOUT, QUEUE_FULL -> true;
      case SERVER_ERROR -> OUTAGE_ERRORS.matcher(String.valueOf(failure.getMessage())).find();
      default -> false;
    };
  }

  /** Returns an interval tick's scheduled time, as its predecessor reported it, or else 0. */
  private long trackScheduledTime(Tick tick) {
    if (tick.kind() != Tick.Kind.INTERVAL) {
      return 0;
    }
    synchronized (nextMillisByTimer) {
      Long scheduledMillis = nextMillisByTimer.putLast(tick.timerId(), tick.nextMillis());
      if (nextMillisByTimer.size() > MAX_TRACKED_TIMERS) {
        nextMillisByTimer.pollFirstEntry();
      }
      if (scheduledMillis == null || scheduledMillis > tick.nextMillis()) {
        return 0;
      }
      return scheduledMillis == tick.nextMillis() ? REPEATED_TICK_MILLIS : scheduledMillis;
    }
  }

  private DistributedLock createLock(String info) {
    String lockName = "job:" + definition.name() + (info.isEmpty() ? "" : ":" + info);
    return keyspace.getToolkit().lock(lockName, definition.leaseTime());
  }

  private String buildKey() {
    return keyspace.getNamespace() + ":job:" + definition.name();
  }

  @Override
  public @Nullable String getLastNode() {
    return readField("node");
  }

  @Override
  public @Nullable String getLastStartTime() {
    return readTime("start");
  }

  @Override
  public @Nullable String getLastEndTime() {
    return readTime("end");
  }

  @Override
  public @Nullable String getLastResult() {
    return readField("result");
  }

  private @Nullable String readTime(String field) {
    String millis = readField(field);
    return millis == null || millis.isEmpty()
        ? null
        : Instant.ofEpochMilli(Long.parseLong(millis)).toString();
  }

  @SuppressWarnings("UnusedException") // A remote JMX client does not have Keyway's classes.
  private @Nullable String readField(String field) {
    try (RedisConnection connection = keyspace.getContext().resolveCaller().openConnection()) {
      return connection.hget(buildKey(), field);
    } catch (RedisException e) {
      throw new IllegalStateException(e.getMessage());
    }
  }
}
