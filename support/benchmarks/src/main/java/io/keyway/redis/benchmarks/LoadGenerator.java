package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.Workload.Operation;
import io.keyway.redis.benchmarks.clients.Client;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The threads of one trial. Each caller makes its next call as soon as the last one returns. */
final class LoadGenerator {
  private enum Phase {
    WARMING,
    MEASURING,
    FINISHING,
    STOPPED
  }

  private static final int MAX_COMPILER_WAIT_SECONDS = 12;
  private static final int IDLE_COMPILER_MILLIS = 50;

  private final Row row;
  private final Trial trial;
  private final UnaryOperator<Operation> route;
  private final List<Caller> callers;
  private final Caller backgroundCaller = new Caller();
  private final List<Thread> threads = new ArrayList<>();
  private final List<Thread> spinners = new ArrayList<>();
  private final CompletableFuture<Void> startSignal = new CompletableFuture<>();
  private final CountDownLatch firstCalls;
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private volatile Phase phase = Phase.WARMING;

  LoadGenerator(Row row, Trial trial, UnaryOperator<Operation> route) {
    this.row = row;
    this.trial = trial;
    this.route = route;
    callers = Stream.generate(Caller::new).limit(row.threads).toList();
    firstCalls = new CountDownLatch(row.threads);
  }

  Trial.Measured run(Supplier<Client> clientFactory) throws InterruptedException {
    long heapWithoutClient = ResourceUsage.liveHeapBytes();
    Map<Metric, Double> measurements = new EnumMap<>(Metric.class);
    Cost cost;
    long creationStartNanos = System.nanoTime();
    try (Client client = clientFactory.get()) {
      long creationNanos = System.nanoTime() - creationStartNanos;
      try {
        start(client);
        long callStartNanos = System.nanoTime();
        startSignal.complete(null);
        // Connecting belongs to neither the warm-up nor the measurement.
        firstCalls.await();
        if (row.newJvm) {
          measurements.put(
              Metric.FIRST_CALL, (creationNanos + System.nanoTime() - callStartNanos) / 1e6);
        }
        cost = measure();
        measurements.put(
            Metric.LIVE_HEAP,
            Math.max(0, ResourceUsage.liveHeapBytes() - heapWithoutClient) / 1024.0);
      } finally {
        stop();
      }
    }
    if (failure.isDone()) {
      throw failure.join() instanceof RuntimeException e
          ? e
          : new IllegalStateException(failure.join());
    }

    Histogram latencies = newHistogram();
    callers.forEach(caller -> latencies.add(caller.latencies));
    double operations = (double) latencies.getTotalCount() * row.workload.batch();
    measurements.put(Metric.THROUGHPUT, operations / cost.seconds());
    measurements.put(Metric.P50, latencies.getValueAtPercentile(50) / 1e3);
    measurements.put(Metric.P99, latencies.getValueAtPercentile(99) / 1e3);
    if (row.backgroundWorkload == null) {
      measurements.put(Metric.CPU, cost.cpuNanos() / 1e3 / operations);
      measurements.put(Metric.ALLOCATION, cost.allocatedBytes() / operations);
    } else {
      // The costs of small and large calls cannot be told apart, but starvation of the background
      // workload must show.
      measurements.put(
          Metric.BACKGROUND_THROUGHPUT,
          backgroundCaller.latencies.getTotalCount() / cost.seconds());
    }
    long calls = callers.stream().mapToLong(caller -> caller.calls).sum();
    return new Trial.Measured(measurements, calls * row.workload.batch());
  }

  private void start(Client client) {
    ThreadFactory factory = row.virtualThreads ? Thread.ofVirtual().factory() : Thread::new;
    IntFunction<Operation> operations = row.workload.prepare(client);
    for (int i = 0; i < callers.size(); i++) {
      threads.add(
          factory.newThread(callers.get(i).createLoop(operations.apply(i), firstCalls::countDown)));
    }
    if (row.backgroundWorkload != null) {
      threads.add(
          new Thread(
              backgroundCaller.createLoop(
                  row.backgroundWorkload.prepare(client).apply(0), () -> {})));
    }
    for (int i = 0; row.busyCores && i < Runtime.getRuntime().availableProcessors(); i++) {
      spinners.add(new Thread(this::spin));
    }
    threads.addAll(spinners);
    threads.forEach(Thread::start);
  }

  private Cost measure() throws InterruptedException {
    pause(trial.warmUp());
    if (row.inWildFly && !trial.warmUp().isZero()) {
      awaitCompiler();
    }
    long spinCpuBeforeNanos = sumSpinCpuNanos();
    ResourceUsage before = ResourceUsage.now();
    phase = Phase.MEASURING;
    long start = System.nanoTime();
    pause(trial.length());
    phase = Phase.FINISHING;
    double seconds = (System.nanoTime() - start) / 1e9;
    ResourceUsage after = ResourceUsage.now();
    long spinCpuNanos = sumSpinCpuNanos() - spinCpuBeforeNanos;
    return new Cost(
        seconds,
        Math.max(0, after.cpuNanos() - before.cpuNanos() - spinCpuNanos),
        after.allocatedSince(before));
  }

  /** A server has so much to compile that no fixed warm-up suits every row. */
  private void awaitCompiler() throws InterruptedException {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (int seconds = 0; seconds < MAX_COMPILER_WAIT_SECONDS; seconds++) {
      long before = compiler.getTotalCompilationTime();
      pause(Duration.ofSeconds(1));
      if (compiler.getTotalCompilationTime() - before < IDLE_COMPILER_MILLIS) {
        return;
      }
    }
  }

  private void pause(Duration time) throws InterruptedException {
    if (!failure.isDone()) {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    }
  }

  private void stop() throws InterruptedException {
    phase = Phase.STOPPED;
    startSignal.complete(null);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void spin() {
    while (phase != Phase.STOPPED) {
      // Keeps a core busy, and never yields it.
    }
  }

  private long sumSpinCpuNanos() {
    return spinners.stream().mapToLong(ResourceUsage::cpuNanosOf).sum();
  }

  private static Histogram newHistogram() {
    return new Histogram(100, TimeUnit.MINUTES.toNanos(5), 2);
  }

  private record Cost(double seconds, long cpuNanos, long allocatedBytes) {}

  /** One thread's counts, read by others only after it has ended. */
  private final class Caller {
    private final Histogram latencies = newHistogram();
    private int calls;

    Runnable createLoop(Operation direct, Runnable afterFirstCall) {
      Operation operation = route.apply(direct);

      return () -> {
        startSignal.join();
        try {
          try {
            operation.run(calls++);
          } finally {
            afterFirstCall.run();
          }
          while (phase != Phase.STOPPED) {
            TimeUnit.NANOSECONDS.sleep(row.workload.idleTime().toNanos());
            runTimed(operation);
          }
        } catch (InterruptedException | RuntimeException | Error e) {
          failure.complete(e);
        }
      };
    }

    private void runTimed(Operation operation) {
      long start = System.nanoTime();
      operation.run(calls++);
      if (phase == Phase.MEASURING) {
        latencies.recordValue(System.nanoTime() - start);
      }
    }
  }
}
