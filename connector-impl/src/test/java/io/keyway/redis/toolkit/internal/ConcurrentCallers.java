package io.keyway.redis.toolkit.internal;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs callers on dedicated threads. */
final class ConcurrentCallers {
  private ConcurrentCallers() {}

  static <T> CompletableFuture<T> runInBackground(Supplier<T> caller) {
    return CompletableFuture.supplyAsync(caller, task -> new Thread(task).start());
  }

  /** Runs {@code callerCount} callers concurrently, and returns their results. */
  static <T> List<T> runAll(int callerCount, IntFunction<T> caller) {
    CompletableFuture<Void> startSignal = new CompletableFuture<>();
    List<CompletableFuture<T>> results =
        IntStream.range(0, callerCount)
            .mapToObj(number ->
                runInBackground(() -> {
                  startSignal.join();
                  return caller.apply(number);
                }))
            .toList();
    startSignal.complete(null);
    return results.stream().map(CompletableFuture::join).toList();
  }
}
