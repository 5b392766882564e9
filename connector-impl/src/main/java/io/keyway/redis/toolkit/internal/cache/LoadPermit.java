package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A caller's permission to fill an entry. The caller must publish or abandon it, and execute the
 * returned writes, whose completion completes {@code load}.
 */
record LoadPermit(CacheEntry entry, LookupResult lookup, SingleFlight.Load load) {
  /** Returns the fill token, or the empty string if Redis issued none. */
  String getToken() {
    return lookup instanceof LookupResult.Fillable fillable ? fillable.token() : "";
  }

  List<CacheWrite> publish(Reply value, CacheStore store, CallerContext caller) {
    if (lookup instanceof LookupResult.Unavailable) {
      load.complete(value);
      return List.of();
    }
    return List.of(
        new CacheWrite(
            entry.key(),
            entry.buildFill(getToken(), value),
            stored -> load.complete(stored == 1 ? value : null),
            failure -> {
              entry.stats().recordFailure(String.valueOf(failure.getMessage()));
              // Others would otherwise wait for loadTimeout, as after a value that is too large.
              store.executeWrites(caller, release(value));
            }));
  }

  List<CacheWrite> abandon() {
    return release(null);
  }

  private List<CacheWrite> release(@Nullable Reply sharedValue) {
    if (!(lookup instanceof LookupResult.Claimed claim)) {
      load.complete(sharedValue);
      return List.of();
    }
    // If the release fails, the claim expires after loadTimeout.
    return List.of(
        new CacheWrite(
            entry.key(),
            entry.buildRelease(claim),
            _ -> load.complete(sharedValue),
            _ -> load.complete(sharedValue)));
  }

  /** Ends the waits for this load, which can still be published. It does not block. */
  void releaseWaiters(CallerContext caller) {
    if (load.isComplete() || !(lookup instanceof LookupResult.Claimed claim)) {
      load.complete(null);
      return;
    }
    try {
      RedisConnection connection = caller.openConnection();
      var _ =
          connection
              .async()
              .execute(entry.buildEndLoad(claim))
              .whenComplete((_, _) -> {
                connection.close();
                load.complete(null);
              });
    } catch (RedisException _) {
      load.complete(null); // The factory is closed.
    }
  }
}
