package io.keyway.redis.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Transaction;
import io.keyway.redis.toolkit.NearCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.core.ConditionFactory;

/** The main class of {@link ExhaustionTest}: exhausts the stack or the heap during calls. */
final class ExhaustionScenario {
  private static final int MAX_LEASES = 8;

  private final RedisClient client;

  /** Writes without invalidating the near cache of {@link #client} locally. */
  private final RedisClient writer;

  private final AtomicLong messageCount = new AtomicLong();
  private final Queue<Throwable> unexpectedFailures = new ConcurrentLinkedQueue<>();
  private final List<Runnable> operations =
      List.of(
          this::callBlocking,
          this::callAsync,
          this::runPipeline,
          this::runTransaction,
          this::callOnLease,
          this::readNearCache);
  private volatile boolean stopped;

  private ExhaustionScenario(String url) {
    client = RedisClient.create(url);
    writer = RedisClient.create(url);
  }

  /** Takes the URL, and {@code stack} or {@code heap}. */
  public static void main(String[] arguments) throws Exception {
    ExhaustionScenario scenario = new ExhaustionScenario(arguments[0]);
    if (arguments[1].equals("stack")) {
      scenario.overflowStack();
    } else {
      scenario.exhaustHeap();
    }
    scenario.assertRecovered();
  }

  /** The first round also overflows in each class initializer that an operation triggers. */
  private void overflowStack() throws Exception {
    for (int round = 0; round < 3; round++) {
      for (Runnable operation : operations) {
        int repetitionCount = round == 0 ? 0 : 50; // Enough for the caller to borrow the loop.
        FutureTask<Void> task =
            new FutureTask<>(
                () -> {
                  for (int i = 0; i < repetitionCount; i++) {
                    operation.run();
                  }
                  StackExhaustion.runFromStackLimit(operation);
                },
                null);
        Thread.ofPlatform().daemon().stackSize(StackExhaustion.STACK_BYTES).start(task);
        task.get();
        operation.run();
      }
    }
    subscribe();
  }

  private void exhaustHeap() throws InterruptedException {
    HeapExhaustion.prepare();
    subscribe();
    operations.forEach(Runnable::run);
    List<Thread> threads = new ArrayList<>();
    for (Runnable operation : operations) {
      threads.add(Thread.ofPlatform().daemon().start(() -> repeatUntilStopped(operation)));
    }
    threads.add(
        Thread.ofPlatform().daemon().start(() -> repeatUntilStopped(this::writeAndPublish)));
    for (int i = 0; i < 4; i++) {
      long previousCount = messageCount.get();
      awaitRecovery().until(() -> messageCount.get() > previousCount + 20);
      HeapExhaustion.fillHeap();
    }
    stopped = true;
    for (Thread thread : threads) {
      assertThat(thread.join(Duration.ofSeconds(30)))
          .as(() -> "stuck at " + List.of(thread.getStackTrace()))
          .isTrue();
    }
  }

  private void repeatUntilStopped(Runnable operation) {
    while (!stopped) {
      try {
        operation.run();
      } catch (Throwable e) {
        HeapExhaustion.awaitFreeHeap();
        Throwable cause = e instanceof CompletionException ? e.getCause() : e;
        if (!HeapExhaustion.isCauseOf(e) && !(cause instanceof RedisException)) {
          unexpectedFailures.add(e);
          return;
        }
      }
    }
  }

  private void assertRecovered() {
    assertThat(unexpectedFailures).isEmpty();
    awaitRecovery().untilAsserted(() -> operations.forEach(Runnable::run));
    awaitRecovery()
        .untilAsserted(() -> {
          assertThat(client.diagnostics().pendingCommands()).as("pendingCommands").isZero();
          assertThat(client.diagnostics().leased()).as("leased").isZero();
        });
    List<RedisConnection> leases = new ArrayList<>();
    for (int i = 0; i < MAX_LEASES; i++) {
      leases.add(client.lease());
      leases.getLast().get("missing");
    }
    leases.forEach(RedisConnection::close);

    awaitRecovery().untilAsserted(this::writeAndPublish); // A cluster caches no missing key.
    NearCache nearCache = client.toolkit().nearCache();
    long previousHitCount = nearCache.counts().hits();
    long previousMessageCount = messageCount.get();
    awaitRecovery()
        .until(() -> {
          String expected = writer.redis().get("version");
          return String.valueOf(expected).equals(readNearCache())
              && nearCache.counts().hits() > previousHitCount;
        });
    awaitRecovery()
        .until(() -> {
          writeAndPublish();
          return messageCount.get() > previousMessageCount;
        });
    awaitRecovery().until(() -> readNearCache().equals(writer.redis().get("version")));
    client.closeAndWait();
  }

  private static ConditionFactory awaitRecovery() {
    return await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptionsInstanceOf(RedisException.class);
  }

  private void subscribe() {
    client.subscribe("news", _ -> messageCount.incrementAndGet());
  }

  private void writeAndPublish() {
    writer.redis().incr("version");
    writer.redis().publish("news", "message");
  }

  private void callBlocking() {
    checkMissing(client.redis().get("missing"));
  }

  private void callAsync() {
    checkMissing(client.redis().async().get("missing").join());
  }

  private void runPipeline() {
    try (RedisConnection connection = client.getConnection()) {
      Pipeline pipeline = connection.pipeline();
      var _ = pipeline.incr("counter");
      Pending<String> value = pipeline.get("missing");
      pipeline.sync();
      checkMissing(value.get());
    }
  }

  private void runTransaction() {
    try (RedisConnection connection = client.getConnection()) {
      Transaction transaction = connection.multi();
      var _ = transaction.incr("counter");
      transaction.exec();
    }
  }

  private void callOnLease() {
    try (RedisConnection connection = client.lease()) {
      checkMissing(connection.get("missing"));
    }
  }

  private String readNearCache() {
    return String.valueOf(client.toolkit().nearCache().get("version"));
  }

  private static void checkMissing(String value) {
    if (value != null) {
      throw new IllegalStateException("a missing key was answered " + value);
    }
  }
}
