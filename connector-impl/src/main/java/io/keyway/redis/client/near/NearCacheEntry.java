package io.keyway.redis.client.near;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The replies about one key that one tracker has read since the key last changed. */
final class NearCacheEntry {
  /** Bounds the staleness after a change that the server does not announce, such as SWAPDB. */
  private static final long MAX_LIFETIME_NANOS = MINUTES.toNanos(5);

  // Estimated heap overhead per key and per reply.
  private static final int KEY_OVERHEAD_BYTES = 320;
  private static final int REPLY_OVERHEAD_BYTES = 96;

  private final NearCacheTracker tracker;
  private final long reservedAtNanos = System.nanoTime();
  private final Map<BytesKey, Reply> replies = new ConcurrentHashMap<>(2);

  // Changed only within the store's compute() for this key.
  private volatile long lifetimeNanos = MAX_LIFETIME_NANOS;
  private volatile long keyTtlMillis;
  private volatile long weight;

  NearCacheEntry(BytesKey key, NearCacheTracker tracker) {
    this.tracker = tracker;
    this.weight = KEY_OVERHEAD_BYTES + (long) key.length();
  }

  /** The server expires keys lazily and invalidates late, so the TTL is enforced here. */
  boolean isValidFor(@Nullable NearCacheTracker current) {
    return tracker == current && System.nanoTime() - reservedAtNanos < lifetimeNanos;
  }

  @Nullable Reply getReply(Command<?> command) {
    Reply reply = replies.get(BytesKey.encodeQuery(command));
    if (reply != null && command.name().equals("PTTL") && reply.asLong() >= 0) {
      return Reply.of(
          Math.max(0, keyTtlMillis - NANOSECONDS.toMillis(System.nanoTime() - reservedAtNanos)));
    }
    return reply;
  }

  void add(Command<?> command, NearCacheTracker.ReadResult result) {
    if (result.ttlMillis() >= 0) {
      keyTtlMillis =
          NANOSECONDS.toMillis(result.startNanos() - reservedAtNanos) + result.ttlMillis();
      lifetimeNanos = Math.min(lifetimeNanos, MILLISECONDS.toNanos(keyTtlMillis));
    }
    BytesKey query = BytesKey.encodeQuery(command);
    if (replies.putIfAbsent(query, result.reply()) == null) {
      weight = weight + REPLY_OVERHEAD_BYTES + query.length() + result.bytes();
    }
  }

  int weight() {
    return (int) Math.min(weight, Integer.MAX_VALUE);
  }
}
