package io.keyway.redis.sample.recipes;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs tasks concurrently. */
public final class ConcurrentCallers {
  private static final int THREADS = 16;

  private ConcurrentCallers() {}

  /** Runs the task for each number below {@code size}, and returns the results in that order. */
  public static <T> List<T> of(int size, IntFunction<T> task) {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      List<CompletableFuture<T>> results =
          IntStream.range(0, size)
              .mapToObj(i -> supplyAsync(() -> task.apply(i), threads))
              .toList();
      return results.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdownNow();
    }
  }
}
