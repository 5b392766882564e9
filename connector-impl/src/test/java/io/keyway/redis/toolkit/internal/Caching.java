package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Shared fixtures of the cache tests. */
final class Caching {
  /** Neither ttl nor loadTimeout expires during a test. */
  static final CacheOptions LONG_LIVED =
      CacheOptions.ttl(Duration.ofHours(1)).loadTimeout(Duration.ofHours(1));

  static final Function<String, String> NO_LOAD =
      key -> {
        throw new AssertionError("the loader ran");
      };

  private Caching() {}

  /** Repeats a read until it is a near-cache hit, and returns that result. */
  static <T> T readUntilCached(NearCache near, Supplier<T> read) {
    List<T> results = new ArrayList<>();
    waitUntilAsserted(() -> {
      long misses = near.counts().misses();
      results.add(0, read.get());
      assertThat(near.counts().misses()).isEqualTo(misses);
    });
    return results.get(0);
  }

  /** A caller that blocks in its loader until the test supplies the loaded value. */
  record SlowLoad(CompletableFuture<String> loaded, CompletableFuture<String> result) {
    static SlowLoad start(Cache<String> cache, String key) {
      CompletableFuture<Void> started = new CompletableFuture<>();
      CompletableFuture<String> loaded = new CompletableFuture<>();
      CompletableFuture<String> result =
          ConcurrentCallers.runInBackground(() ->
              cache.get(
                  key,
                  same -> {
                    started.complete(null);
                    return loaded.join();
                  }));
      CompletableFuture.anyOf(started, result).join();
      assertThat(started).as("the loader has begun").isDone();
      return new SlowLoad(loaded, result);
    }

    String finish(String value) {
      loaded.complete(value);
      return result.join();
    }
  }
}
