package io.keyway.redis.stress;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Mixed calls from 64 threads under random timeouts, cancels, interrupts, leases, stack overflows
 * and full heaps. Call <i>n</i> adds a mark of its own to counter <i>n</i> on the server and is
 * answered with it, so a reply shows whose it is, and the counters show afterwards how often each
 * call ran. It runs in a JVM of its own, because it fills the heap.
 */
final class ChaosWorkload {
  static final String CONNECTED = "client connected";

  /** Printed after the last call. Verification starts when standard input is closed. */
  static final String CALLS_FINISHED = "calls finished";

  static final int HASHES = 16;
  private static final int THREADS = 64;
  private static final int MAX_LEASES = 8;
  private static final long CONNECT_BACKOFF_NANOS = MILLISECONDS.toNanos(10);
  private static final int FULL_HEAP_COUNT = 4;

  private enum Outcome {
    ANSWERED,
    DID_NOT_RUN,
    UNKNOWN
  }

  private final RedisClient client;
  private final int total;
  private final AtomicInteger nextCall = new AtomicInteger();
  private final AtomicReferenceArray<Outcome> outcomes;

  /** Marks the calls whose thread got an {@code OutOfMemoryError}. */
  private final boolean[] aborted;

  private final Map<String, Integer> tally = new ConcurrentHashMap<>();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();

  private ChaosWorkload(RedisClient client, int total) {
    this.client = client;
    this.total = total;
    this.outcomes = new AtomicReferenceArray<>(total);
    this.aborted = new boolean[total];
  }

  /** Takes the URL and the call count. */
  public static void main(String[] arguments) throws Exception {
    RedisClient client = RedisClient.create(arguments[0]);
    ChaosWorkload workload = new ChaosWorkload(client, Integer.parseInt(arguments[1]));
    workload.readMissingKey();
    System.out.println(CONNECTED);
    workload.runThreads();
    System.out.println(CALLS_FINISHED);
    System.in.readAllBytes();
    workload.verify();
    client.closeAndWait();
  }

  private void runThreads() throws InterruptedException {
    HeapExhaustion.prepare();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Random random = new Random(i);
      threads.add(
          Thread.ofPlatform()
              .daemon()
              .stackSize(StackExhaustion.STACK_BYTES)
              .uncaughtExceptionHandler(
                  (_, e) -> faults.add(e + " at " + List.of(e.getStackTrace())))
              .start(() -> work(random)));
    }
    Random victims = new Random(-1);
    int fullHeapCount = 0;
    while (nextCall.get() < total) {
      if (nextCall.get() > (long) total * (fullHeapCount + 1) / (FULL_HEAP_COUNT + 1)) {
        HeapExhaustion.fillHeap();
        fullHeapCount++;
      }
      threads.get(victims.nextInt(THREADS)).interrupt();
      Thread.sleep(2);
    }
    for (Thread thread : threads) {
      assertThat(thread.join(Duration.ofSeconds(60)))
          .as(() -> "stuck at " + List.of(thread.getStackTrace()))
          .isTrue();
    }
    assertThat(fullHeapCount).isPositive();
  }

  private void verify() {
    System.out.println(total + " calls: " + new TreeMap<>(tally) + "; " + client.diagnostics());
    assertThat(faults).isEmpty();
    assertThat(tally)
        .containsKeys("ANSWERED", "TIMEOUT", "CANCELLED", "INTERRUPTED", "CONNECTION_LOST");
    assertPoolIsWhole();
    assertEachRanAsReported();
  }

  private void work(Random random) {
    for (int first; (first = nextCall.getAndAdd(4)) < total; ) {
      Thread.interrupted();
      try {
        if (random.nextInt(500) == 0) {
          StackExhaustion.runFromStackLimit(this::readMissingKey);
        }
        runCalls(random, first);
      } catch (Throwable e) {
        if (!HeapExhaustion.isCauseOf(e)) {
          throw e;
        }
        for (int call = first; call < first + 4; call++) {
          aborted[call] = true;
        }
        HeapExhaustion.awaitFreeHeap();
      }
    }
  }

  private void readMissingKey() {
    try {
      String value = client.redis().get("missing");
      if (value != null) {
        faults.add("a missing key was answered " + value);
      }
    } catch (RedisException _) {
      // Sockets are being closed, and threads interrupted.
    }
  }

  private void runCalls(Random random, int first) {
    try (RedisConnection borrowed =
        random.nextInt(20) == 0 ? client.lease() : client.getConnection()) {
      boolean shortTimeout = random.nextInt(10) == 0;
      use(
          shortTimeout
              ? borrowed.withTimeout(Duration.ofNanos(1 + random.nextInt(2_000_000)))
              : borrowed,
          random,
          List.of(first, first + 1, first + 2, first + 3));
    } catch (RedisException noLease) {
      for (int call = first; call < first + 4; call++) {
        failed(call, noLease);
      }
    }
  }

  private void use(RedisConnection connection, Random random, List<Integer> calls) {
    switch (random.nextInt(8)) {
      case 0 -> pipeline(connection, calls);
      case 1 -> transaction(connection, calls);
      case 2, 3 -> asynchronous(connection, random, calls);
      default -> calls.forEach(call -> record(call, () -> connection.execute(command(call))));
    }
    if (random.nextInt(40) == 0) {
      // If this outlived the lease, later calls would count in the wrong database.
      var _ = connection.executeAsync("SELECT", "5");
    } else if (random.nextInt(200) == 0) {
      connection.discardConnection();
    }
  }

  private void pipeline(RedisConnection connection, List<Integer> calls) {
    Pipeline pipeline = connection.pipeline();
    recordQueued(
        calls,
        calls.stream().map(call -> pipeline.execute(command(call))).toList(),
        pipeline::sync);
  }

  private void transaction(RedisConnection connection, List<Integer> calls) {
    Transaction block = connection.multi();
    recordQueued(
        calls,
        calls.stream().map(call -> block.execute(command(call, calls.get(0) / 4))).toList(),
        block::exec);
  }

  private void recordQueued(List<Integer> calls, List<Pending<Long>> results, Runnable send) {
    try {
      send.run();
    } catch (RedisException e) {
      tally.merge("failed batches", 1, Integer::sum);
    }
    for (int i = 0; i < calls.size(); i++) {
      record(calls.get(i), results.get(i)::get);
    }
  }

  private void asynchronous(RedisConnection connection, Random random, List<Integer> calls) {
    List<CompletableFuture<Long>> futures = new ArrayList<>();
    for (int call : calls) {
      futures.add(connection.async().execute(command(call)));
      if (random.nextInt(50) == 0) {
        var _ = connection.executeAsync("CLIENT", "ID"); // Moves to a lease midway.
      }
    }
    if (random.nextInt(4) == 0) {
      futures.get(random.nextInt(calls.size())).cancel(false);
    }
    for (int i = 0; i < calls.size(); i++) {
      record(calls.get(i), futures.get(i)::join);
    }
  }

  /** The counters are spread over a few hashes, which in a cluster have different slots. */
  static String hash(int number) {
    return "runs:" + number % HASHES;
  }

  /** Of a connection's four calls, two and two share a hash. */
  private static Command<Long> command(int call) {
    return command(call, call / 2);
  }

  private static Command<Long> command(int call, int hash) {
    return Command.named("HINCRBY")
        .key(hash(hash))
        .key("" + call)
        .arg(mark(call))
        .returning(Reply::asLong);
  }

  private static long mark(int call) {
    return call + 1L;
  }

  private void record(int call, Supplier<Long> result) {
    try {
      long reply = result.get();
      if (reply != mark(call)) {
        faults.add("call " + call + " was answered " + reply);
      }
      ended(call, Outcome.ANSWERED, "ANSWERED");
    } catch (RedisException | CompletionException | CancellationException thrown) {
      Throwable cause = thrown;
      while (!(cause instanceof RedisException)) {
        cause = cause.getCause();
        if (cause == null) {
          throw thrown;
        }
      }
      failed(call, (RedisException) cause);
    }
  }

  private void failed(int call, RedisException failure) {
    if (failure.reason() == RedisException.Reason.CONNECT_FAILED) {
      LockSupport.parkNanos(CONNECT_BACKOFF_NANOS); // Or failing fast would use up most calls.
    }
    if (failure.mayHaveRun() && String.valueOf(failure.getMessage()).contains("not sent")) {
      faults.add("call " + call + " may have run, but: " + failure.getMessage());
    }
    ended(
        call,
        failure.mayHaveRun() ? Outcome.UNKNOWN : Outcome.DID_NOT_RUN,
        failure.reason().name());
  }

  private void ended(int call, Outcome outcome, String label) {
    tally.merge(label, 1, Integer::sum);
    if (!outcomes.compareAndSet(call, null, outcome)) {
      faults.add("call " + call + " ended twice");
    }
  }

  private void assertPoolIsWhole() {
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptionsInstanceOf(RedisException.class)
        .until(
            () -> client.redis().get("up") == null && client.diagnostics().pendingCommands() == 0);
    assertThat(client.diagnostics().leased()).isZero();
    List<RedisConnection> all = new ArrayList<>();
    for (int i = 0; i < MAX_LEASES; i++) {
      all.add(client.lease());
    }
    assertThat(all.stream().map(lease -> lease.execute("CLIENT", "ID").asLong()))
        .hasSize(MAX_LEASES)
        .doesNotHaveDuplicates();
  }

  private void assertEachRanAsReported() {
    long[] runs = new long[total];
    for (int hash = 0; hash < HASHES; hash++) {
      client
          .redis()
          .hgetall(hash(hash))
          .forEach((field, sum) -> {
            int call = Integer.parseInt(field);
            runs[call] += Long.parseLong(sum) / mark(call);
          });
    }
    for (int call = 0; call < total; call++) {
      Outcome outcome =
          outcomes.get(call) == null && aborted[call] ? Outcome.UNKNOWN : outcomes.get(call);
      long least = outcome == Outcome.ANSWERED ? 1 : 0;
      long most = outcome == Outcome.DID_NOT_RUN ? 0 : 1;
      if (outcome == null || runs[call] < least || runs[call] > most) {
        faults.add("call " + call + " was " + outcome + " and ran " + runs[call] + " times");
      }
    }
    assertThat(faults).isEmpty();
  }
}
