package io.keyway.redis.toolkit;

import java.time.Duration;

/**
 * How a {@link Cache} behaves. It is immutable: each method returns a changed copy. Durations range
 * from a millisecond to ten years, or are zero where a method allows it.
 *
 * <pre>{@code
 * CacheOptions.ttl(Duration.ofMinutes(10)).staleFor(Duration.ofMinutes(1))
 * }</pre>
 */
public final class CacheOptions {
  private static final Duration MIN_DURATION = Duration.ofMillis(1);
  private static final Duration MAX_DURATION = Duration.ofDays(3653);
  private static final Duration DEFAULT_ABSENT_TTL = Duration.ofMinutes(1);

  private final Duration ttl;
  private final Duration absentTtl;
  private final double jitter;
  private final Duration staleFor;
  private final Duration loadTimeout;
  private final Duration holdOff;
  private final boolean near;

  private CacheOptions(
      Duration ttl,
      Duration absentTtl,
      double jitter,
      Duration staleFor,
      Duration loadTimeout,
      Duration holdOff,
      boolean near) {
    if (!(jitter >= 0 && jitter < 1)) {
      throw new IllegalArgumentException("jitter must be from 0 to below 1, but is " + jitter);
    }
    this.ttl = checkRange("ttl", ttl);
    this.absentTtl = checkRangeUnlessZero("absentTtl", absentTtl);
    this.jitter = jitter;
    this.staleFor = checkRangeUnlessZero("staleFor", staleFor);
    this.loadTimeout = checkRange("loadTimeout", loadTimeout);
    this.holdOff = checkRangeUnlessZero("holdOff", holdOff);
    this.near = near;
  }

  /** Returns the default options for values that are fresh for at most this long. */
  public static CacheOptions ttl(Duration ttl) {
    Duration absentTtl = ttl.compareTo(DEFAULT_ABSENT_TTL) < 0 ? ttl : DEFAULT_ABSENT_TTL;
    return new CacheOptions(
        ttl, absentTtl, 0.1, Duration.ZERO, Duration.ofSeconds(5), Duration.ZERO, false);
  }

  /** Returns for how long a value is fresh at most. */
  public Duration ttl() {
    return ttl;
  }

  /**
   * Sets for how long a loader's null is cached; zero for not at all. The default is a minute, or
   * the TTL if that is shorter.
   */
  public CacheOptions absentTtl(Duration absentTtl) {
    return new CacheOptions(ttl, absentTtl, jitter, staleFor, loadTimeout, holdOff, near);
  }

  /** Returns for how long a loader's null is cached. */
  public Duration absentTtl() {
    return absentTtl;
  }

  /**
   * Shortens each TTL at random by up to this fraction, so that values which were loaded together
   * do not expire together. The default is 0.1.
   */
  public CacheOptions jitter(double jitter) {
    return new CacheOptions(ttl, absentTtl, jitter, staleFor, loadTimeout, holdOff, near);
  }

  /** Returns the fraction by which a TTL may be shortened. */
  public double jitter() {
    return jitter;
  }

  /**
   * Keeps a value for this long past its TTL. In that time one caller loads it again, and the
   * others get the stale value without waiting. An evicted value is never served. The default is
   * zero.
   */
  public CacheOptions staleFor(Duration staleFor) {
    return new CacheOptions(ttl, absentTtl, jitter, staleFor, loadTimeout, holdOff, near);
  }

  /** Returns for how long a value is kept past its TTL. */
  public Duration staleFor() {
    return staleFor;
  }

  /**
   * Sets how long a load, with the rest of its transaction, may take before a waiting caller loads
   * too. No caller waits for more than twice this. Loaders are never interrupted. The default is
   * five seconds.
   */
  public CacheOptions loadTimeout(Duration loadTimeout) {
    return new CacheOptions(ttl, absentTtl, jitter, staleFor, loadTimeout, holdOff, near);
  }

  /** Returns how long a load may take before another begins. */
  public Duration loadTimeout() {
    return loadTimeout;
  }

  /**
   * Sets the tombstone TTL: a key stays uncached for this long after its eviction. Set it if a
   * loader can still see the old value then: in a lagging replica of the database, or in the
   * snapshot of a transaction that began earlier. The default is zero.
   */
  public CacheOptions holdOff(Duration holdOff) {
    return new CacheOptions(ttl, absentTtl, jitter, staleFor, loadTimeout, holdOff, near);
  }

  /** Returns for how long an evicted key stays uncached. */
  public Duration holdOff() {
    return holdOff;
  }

  /**
   * Reads through the {@link NearCache}, so that a hit needs no round trip. Another JVM's eviction
   * is then seen a moment after it has returned.
   */
  public CacheOptions near() {
    return new CacheOptions(ttl, absentTtl, jitter, staleFor, loadTimeout, holdOff, true);
  }

  /** Returns whether it reads through the near cache. */
  public boolean isNear() {
    return near;
  }

  private static Duration checkRangeUnlessZero(String name, Duration duration) {
    return duration.isZero() ? duration : checkRange(name, duration);
  }

  private static Duration checkRange(String name, Duration duration) {
    if (duration.compareTo(MIN_DURATION) < 0 || duration.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException(
          name + " must be from a millisecond to ten years, but is " + duration);
    }
    return duration;
  }
}
