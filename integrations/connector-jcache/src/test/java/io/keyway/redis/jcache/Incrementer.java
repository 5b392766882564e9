package io.keyway.redis.jcache;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;

/** Increments a counter with parallel entry processors. It also runs as a separate JVM. */
final class Incrementer {
  static final int INCREMENT_COUNT = 500;

  private Incrementer() {}

  /** Prints a line when it is ready, and starts at the end of its input. */
  public static void main(String[] arguments) throws Exception {
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      Cache<String, Integer> cache = createCache(manager);
      cache.containsKey("counter");
      System.out.println("ready");
      System.in.readAllBytes();
      incrementInParallel(cache);
    }
  }

  static Cache<String, Integer> createCache(CacheManager manager) {
    return manager.createCache("counters", new MutableConfiguration<>());
  }

  static void incrementInParallel(Cache<String, Integer> cache) throws Exception {
    Callable<Object> increment =
        () ->
            cache.invoke(
                "counter",
                (entry, _) -> {
                  entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
                  return null;
                });
    runAll(Collections.nCopies(INCREMENT_COUNT, increment));
  }

  static <T> List<T> runAll(List<Callable<T>> tasks) throws InterruptedException {
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<T>> results = executor.invokeAll(tasks);
      for (Future<T> result : results) {
        if (result.state() == Future.State.FAILED) {
          throw new AssertionError(result.exceptionNow());
        }
      }
      return results.stream().map(Future::resultNow).toList();
    }
  }
}
