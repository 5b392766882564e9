package io.keyway.redis.benchmarks.clients;

import jakarta.ejb.ApplicationException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the benchmarks ask of a client. Each method is one operation: get a connection, run, close.
 * It is called by many threads at once, and throws if the server answers with an error.
 */
public interface Client extends AutoCloseable {
  /** GET. */
  @Nullable String get(String key);

  /** Returns a GET that is answered from the client's own cache, invalidated by CLIENT TRACKING. */
  default Function<String, @Nullable String> trackedGet() {
    throw new Unsupported();
  }

  /**
   * Caches each value under the key with the same index, and returns the read of a cached value.
   */
  default Function<String, @Nullable String> fillCache(List<String> keys, List<String> values) {
    for (int i = 0; i < keys.size(); i++) {
      set(keys.get(i), values.get(i));
    }
    return this::get;
  }

  /** SET. */
  default void set(String key, String value) {
    throw new Unsupported();
  }

  /** The whole list, by LRANGE. */
  default List<String> range(String key) {
    throw new Unsupported();
  }

  /** One GET for each key, all sent before any reply is awaited. */
  List<? extends @Nullable Object> getPipelined(List<String> keys);

  /** That many INCRs in one MULTI..EXEC block. Returns the last result. */
  default long incrementInBlock(String key, int times) {
    throw new Unsupported();
  }

  /** The same block, at the commit of the caller's transaction. Its result is readable then. */
  default LongSupplier incrementOnCommit(String key, int times) {
    throw new Unsupported();
  }

  /** WATCH, GET, and one INCR in MULTI..EXEC. Returns what GET read. */
  default @Nullable String incrementWatched(String key) {
    throw new Unsupported();
  }

  /**
   * Returns an operation that acquires the lock, with renewal, releases it, and returns whether it
   * was acquired.
   */
  default BooleanSupplier lockAndRelease(String name) {
    throw new Unsupported();
  }

  /** Returns an operation that requests one permit from a sliding-window limiter. */
  default BooleanSupplier slidingWindow(String key, int limit, Duration window) {
    throw new Unsupported();
  }

  /** The same with a token bucket. A client that has none uses the limiter that it has. */
  default BooleanSupplier tokenBucket(String key, int capacity, Duration refillTime) {
    return slidingWindow(key, capacity, refillTime);
  }

  /** Starts this many listeners of one consumer group, which pass on each entry's value. */
  default ConsumedStream listen(int listeners, Consumer<@Nullable String> listener) {
    throw new Unsupported();
  }

  /**
   * As {@link #listen}, for values that are an {@link Order} in JSON. Passes on each one's note.
   */
  default ConsumedStream listenTyped(int listeners, Consumer<@Nullable String> listener) {
    throw new Unsupported();
  }

  @Override
  void close();

  /** This client, set up this way, has no safe means to do the work. */
  @ApplicationException
  final class Unsupported extends RuntimeException {}
}
