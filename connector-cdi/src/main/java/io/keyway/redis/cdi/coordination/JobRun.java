package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.spi.TransactionListener.Outcome;
import jakarta.interceptor.InvocationContext;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's attempt to run one tick, and the record of its result. */
final class JobRun implements TransactionListener {
  private static final System.Logger LOG = System.getLogger(JobRun.class.getName());
  private static final Script CLAIM = Script.fromResource(JobRun.class, "job-claim.lua");
  private static final Script FINISH = Script.fromResource(JobRun.class, "job-finish.lua");
  private static final String SUCCEEDED = "SUCCEEDED";

  /** The process ID and host name. */
  private static final String NODE_NAME = ManagementFactory.getRuntimeMXBean().getName();

  private final String runId = UUID.randomUUID().toString();
  private final CallerContext caller;
  private final String key;
  private final String schedulerId;
  private final Tick tick;
  private final long scheduledMillis;
  private final long deliveredMillis = System.currentTimeMillis();
  private long minClockOffsetMillis;

  /** Null until the method has ended. A transaction's timeout can come first, on another thread. */
  private volatile @Nullable String methodResult;

  /**
   * Creates an attempt.
   *
   * @param scheduledMillis the tick's scheduled time, or 0 if it is unknown
   */
  JobRun(CallerContext caller, String key, String schedulerId, Tick tick, long scheduledMillis) {
    this.caller = caller;
    this.key = key;
    this.schedulerId = schedulerId;
    this.tick = tick;
    this.scheduledMillis = scheduledMillis;
  }

  /** Also measures the offset of Redis's clock, from below: the call's latency cannot raise it. */
  boolean isDue() {
    long redisMillis = runClaimScript(Stream.empty());
    minClockOffsetMillis = redisMillis - System.currentTimeMillis();
    return redisMillis > 0;
  }

  /** Returns whether this run has the tick. Call it after {@link #isDue}; it can be repeated. */
  boolean claim() {
    long localMillis = scheduledMillis == 0 ? deliveredMillis : scheduledMillis;
    return runClaimScript(Stream.of(NODE_NAME, Long.toString(localMillis + minClockOffsetMillis)))
        > 0;
  }

  private long runClaimScript(Stream<String> claimArguments) {
    Stream<Object> arguments =
        Stream.of(
            tick.kind(),
            tick.timerId(),
            schedulerId,
            runId,
            System.currentTimeMillis(),
            tick.nextMillis(),
            scheduledMillis);
    return runScript(CLAIM, Stream.concat(arguments.map(String::valueOf), claimArguments).toList())
        .asLong();
  }

  private Reply runScript(Script script, List<String> arguments) {
    try (RedisConnection connection = caller.openConnection()) {
      return connection.eval(script, List.of(key), arguments);
    }
  }

  /** Calls the method. In a transaction, the result is stored once that has completed. */
  @Nullable Object proceed(InvocationContext invocation) throws Exception {
    boolean inTransaction =
        caller.registerTransactionListener(this, JobRun.class, () -> this) != null;
    String result = SUCCEEDED;
    try {
      return invocation.proceed();
    } catch (Exception | Error e) {
      result = "FAILED: " + e.getClass().getName();
      throw e;
    } finally {
      methodResult = result;
      if (!inTransaction) {
        storeResult(result);
      }
    }
  }

  @Override
  public void afterCompletion(Outcome outcome) {
    String result = Objects.requireNonNullElse(methodResult, SUCCEEDED);
    storeResult(
        outcome == Outcome.COMMITTED || !result.equals(SUCCEEDED) ? result : outcome.name());
  }

  private void storeResult(String result) {
    try {
      runScript(FINISH, List.of(runId, result));
    } catch (RedisException e) {
      LOG.log(Level.WARNING, "cannot store the result in " + key + ": " + e.getMessage());
    }
  }
}
