package io.keyway.redis.toolkit;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import java.time.Duration;
import java.util.List;

/**
 * Patterns built on Redis, for every topology. It is thread-safe. Inject it, or get it from {@link
 * RedisConnectionFactory#toolkit()}.
 *
 * <p>Names may be any text. Objects of the same kind, namespace and name are the same object, on
 * every server that uses this Redis.
 */
public interface Toolkit {
  /** As {@link #lock(String, Duration)}, with a lease time of 30 seconds. */
  default DistributedLock lock(String name) {
    return lock(name, Duration.ofSeconds(30));
  }

  /**
   * Returns the lock of this name, without acquiring it.
   *
   * @param leaseTime the lock's TTL, unrelated to a socket lease: how long it outlives a holder
   *     that has stopped renewing it; at least 100 ms. It does not limit how long a running holder
   *     keeps the lock
   */
  DistributedLock lock(String name, Duration leaseTime);

  /**
   * Returns a lock that is held while a majority of independent servers has granted it, so that it
   * stays available and exclusive when a minority fails. It has this toolkit's namespace and scope.
   *
   * @param leaseTime as in {@link #lock(String, Duration)}
   * @param factories one for each server. This toolkit's own factory counts only if it is listed
   * @throws IllegalArgumentException unless the number of factories is odd, from 3 to 15. An
   *     acquire throws it if two factories have the same address
   */
  DistributedLock redlock(
      String name, Duration leaseTime, List<? extends RedisConnectionFactory> factories);

  /**
   * Returns a limiter that gives each key a full bucket of permits, and refills it evenly. It
   * allows a burst of {@code capacity}, and {@code capacity} for each {@code refillTime} after
   * that.
   *
   * @param refillTime how long an empty bucket takes to fill
   */
  RateLimiter tokenBucket(String name, int capacity, Duration refillTime);

  /**
   * Returns a limiter that allows each key at most {@code limit} permits in any interval of length
   * {@code window}.
   *
   * @param limit at most 10,000, since Redis stores each permit
   */
  RateLimiter slidingWindow(String name, int limit, Duration window);

  /**
   * Returns a guard against repeated submissions.
   *
   * @param retention how long an id is stored, from its first submission
   */
  OnceGuard onceGuard(String name, Duration retention);

  /**
   * Returns a view whose keys start with this namespace, in place of the present one. The default
   * is the factory's setting {@code namespace}.
   *
   * @throws IllegalArgumentException if it is blank
   */
  Toolkit namespace(String namespace);

  /** Returns a cache whose values are fresh for at most {@code ttl}. It contacts no server. */
  default <V> Cache<V> cache(String name, Codec<V> codec, Duration ttl) {
    return cache(name, codec, CacheOptions.ttl(ttl));
  }

  /** Returns a cache with these options. All users of one name should pass the same options. */
  <V> Cache<V> cache(String name, Codec<V> codec, CacheOptions options);

  /**
   * Returns this factory's near cache. It reads keys as they are given, without the namespace, and
   * costs nothing until it is used.
   */
  NearCache nearCache();

  /**
   * Returns a view whose background work can be ended all at once. An injected toolkit is already
   * such a view, which ends when its application is undeployed.
   */
  Scope openScope();

  /** A toolkit that owns what is started through it, and through its views. */
  interface Scope extends Toolkit, AutoCloseable {
    /**
     * Stops that background work, and rejects new work with the reason {@code CLOSED}. Closing
     * again does nothing.
     */
    @Override
    void close();
  }
}
