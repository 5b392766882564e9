package io.keyway.redis.toolkit.internal;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.Script;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The workload of each JVM of {@link TwoJvmsTest}. The two coordinate through keys of the
 * namespace.
 */
final class LockContender {
  static final int THREADS = 16;
  static final int ITERATIONS = 25;
  static final int LIMIT = 25;
  static final int PERMITS = 4 * LIMIT;
  static final Duration PERIOD = Duration.ofMillis(500);

  /** A store that refuses a write whose token is lower than one that it has seen. */
  private static final Script FENCED_WRITE =
      Script.of(
          """
          if tonumber(ARGV[1]) < tonumber(redis.call('HGET', KEYS[1], 'token') or 0) then
            return 0
          end
          redis.call('HSET', KEYS[1], 'token', ARGV[1], 'value', ARGV[2])
          return 1
          """);

  /** As a script, so that its key routes it to the right node of a cluster. */
  private static final Script TIME = Script.of("return redis.call('TIME')");

  private final Redis redis;
  private final Toolkit toolkit;
  private final String namespace;

  LockContender(RedisClient client, String namespace) {
    this.redis = client.redis();
    this.toolkit = client.toolkit().namespace(namespace);
    this.namespace = namespace;
  }

  /** Takes a URL, a namespace and a scenario name. */
  public static void main(String[] arguments) {
    try (RedisClient client = RedisClient.create(arguments[0])) {
      new LockContender(client, arguments[1]).runScenario(arguments[2]);
    }
  }

  void runScenario(String scenario) {
    switch (scenario) {
      case "count" -> runConcurrently(this::countUnderTheLock);
      case "bucket" ->
          runConcurrently(() -> acquireRepeatedly(toolkit.tokenBucket("api", LIMIT, PERIOD)));
      case "window" ->
          runConcurrently(() -> acquireRepeatedly(toolkit.slidingWindow("api", LIMIT, PERIOD)));
      case "write-late" -> writeLate();
      default -> throw new IllegalArgumentException(scenario);
    }
  }

  private void runConcurrently(Runnable work) {
    if (redis.incr(key("ready")) == 1) {
      awaitSignal("go");
    } else {
      signal("go");
    }
    ConcurrentCallers.runAll(
        THREADS,
        thread -> {
          work.run();
          return thread;
        });
  }

  /** Holders that overlapped would lose an update. */
  private void countUnderTheLock() {
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      try (HeldLock held = toolkit.lock("job").acquire(ofMinutes(2))) {
        String count = redis.get(key("count"));
        redis.rpush(key("tokens"), "" + held.fencingToken());
        redis.set(key("count"), "" + (count == null ? 1 : Integer.parseInt(count) + 1));
      }
    }
  }

  /** Runs for several periods, and records the server's time before and after each permit. */
  private void acquireRepeatedly(RateLimiter limiter) {
    long deadlineNanos = System.nanoTime() + ofMinutes(1).toNanos();
    do {
      long before = readServerMicros();
      if (limiter.tryAcquire("hot").allowed()) {
        redis.rpush(key("permits"), before + " " + readServerMicros());
      } else {
        redis.incr(key("refusals"));
      }
    } while (redis.llen(key("permits")) < PERMITS && System.nanoTime() - deadlineNanos < 0);
  }

  private long readServerMicros() {
    var time = redis.eval(TIME, List.of("{api:hot}"), List.of());
    return time.asList().get(0).asLong() * 1_000_000 + time.asList().get(1).asLong();
  }

  private void writeLate() {
    try (HeldLock held = toolkit.lock("job", ofSeconds(2)).acquire(ofMinutes(1))) {
      CompletableFuture<Void> lossNotified = new CompletableFuture<>();
      held.onLost(() -> lossNotified.complete(null));
      signal("holding");
      awaitSignal("write");
      redis.rpush(key("report"), "held: " + held.isHeld(), "written: " + write(held, "stale"));
      lossNotified.join();
      redis.rpush(key("report"), "released: " + held.release());
    }
  }

  boolean write(HeldLock held, String value) {
    var arguments = List.of("" + held.fencingToken(), value);
    return redis.eval(FENCED_WRITE, List.of(key("store")), arguments).asBoolean();
  }

  void signal(String name) {
    redis.rpush(key(name), "");
  }

  void awaitSignal(String name) {
    if (redis.blpop(ofMinutes(2), key(name)) == null) {
      throw new IllegalStateException("no signal " + name);
    }
  }

  String key(String name) {
    return namespace + ":" + name;
  }
}
