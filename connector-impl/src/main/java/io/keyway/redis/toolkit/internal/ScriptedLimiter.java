package io.keyway.redis.toolkit.internal;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.RateLimiter.Decision;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.keys.RangeChecks;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** The token bucket or the sliding window, whose scripts have the same arguments and reply. */
record ScriptedLimiter(
    ExtensionContext context,
    Script script,
    String prefix,
    int limit,
    Duration period,
    Duration timeout)
    implements RateLimiter {
  /** A window stores each permit, at about 10 bytes. */
  private static final int MAX_WINDOW_LIMIT = 10_000;

  /** A limiter is on the path of every request, so a hung server must not hold their threads. */
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(1);

  private static final Script TOKEN_BUCKET =
      Script.fromResource(ScriptedLimiter.class, "limiter.lua", "token-bucket.lua");
  private static final Script SLIDING_WINDOW =
      Script.fromResource(ScriptedLimiter.class, "limiter.lua", "sliding-window.lua");

  static RateLimiter createTokenBucket(
      ExtensionContext context,
      Namespace namespace,
      String name,
      int capacity,
      Duration refillTime) {
    return new ScriptedLimiter(
        context,
        TOKEN_BUCKET,
        namespace.buildPrefix("bucket", name),
        RangeChecks.checkCount("capacity", capacity, Integer.MAX_VALUE),
        RangeChecks.checkDuration("refillTime", refillTime, 1),
        getDefaultTimeout(context));
  }

  static RateLimiter createSlidingWindow(
      ExtensionContext context, Namespace namespace, String name, int limit, Duration window) {
    return new ScriptedLimiter(
        context,
        SLIDING_WINDOW,
        namespace.buildPrefix("window", name),
        RangeChecks.checkCount("a sliding window's limit", limit, MAX_WINDOW_LIMIT),
        RangeChecks.checkDuration("window", window, 1),
        getDefaultTimeout(context));
  }

  private static Duration getDefaultTimeout(ExtensionContext context) {
    Duration commandTimeout = context.commandTimeout();
    return commandTimeout.compareTo(DEFAULT_TIMEOUT) < 0 ? commandTimeout : DEFAULT_TIMEOUT;
  }

  @Override
  public RateLimiter withTimeout(Duration timeout) {
    return new ScriptedLimiter(
        context, script, prefix, limit, period, RangeChecks.checkDuration("timeout", timeout, 1));
  }

  @Override
  public Decision tryAcquire(String key, int permits) {
    RangeChecks.checkCount("permits", permits, limit);
    List<String> keys = List.of(Namespace.buildMemberKey(prefix, key));
    String periodMicros = Long.toString(MICROSECONDS.convert(period));
    var arguments = List.of(Integer.toString(limit), periodMicros, Integer.toString(permits));
    CallerContext caller = context.resolveCaller();
    List<Reply> reply =
        context
            .circuitBreaker()
            .call(
                caller,
                keys.getFirst(),
                () -> {
                  try (RedisConnection connection = caller.openConnection()) {
                    return connection.withTimeout(timeout).eval(script, keys, arguments).asList();
                  }
                });
    long retryAfterMicros = reply.get(1).asLong();
    return new Decision(
        retryAfterMicros == 0,
        (int) reply.get(0).asLong(),
        Duration.of(retryAfterMicros, ChronoUnit.MICROS));
  }
}
