package io.keyway.redis.benchmarks.clients;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The loops around pipelines and blocks, the same for every client. */
final class Batches {
  private Batches() {}

  /** Queues a command for each key, sends them, and reads each result. */
  static <P> List<@Nullable Object> run(
      List<String> keys,
      Function<String, P> queue,
      Runnable send,
      Function<P, @Nullable Object> read) {
    List<P> pending = new ArrayList<>(keys.size());
    for (String key : keys) {
      pending.add(queue.apply(key));
    }
    send.run();
    List<@Nullable Object> results = new ArrayList<>(keys.size());
    for (P result : pending) {
      results.add(read.apply(result));
    }
    return results;
  }

  /** Queues a command that many times, and returns the last one's pending result. */
  static <P> P repeat(int times, Supplier<P> queue) {
    P last = queue.get();
    for (int i = 1; i < times; i++) {
      last = queue.get();
    }
    return last;
  }
}
