package io.keyway.redis.jcache.internal;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.function.Supplier;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;

/** Converts a policy's durations to TTLs: milliseconds, or one of this class's constants. */
record Expiry(String cacheName, ExpiryPolicy policy) {
  static final long ETERNAL = 0;
  static final long UNCHANGED = -1;
  static final long EXPIRED = -2;

  /** A hundred years. Redis rejects a TTL that overflows its clock. */
  private static final long MAX_TTL_MILLIS = 36_525L * 86_400_000;

  private static final System.Logger LOG = System.getLogger(Expiry.class.getName());
  private static final Set<Class<?>> CONSTANT_POLICIES =
      Set.of(
          EternalExpiryPolicy.class,
          CreatedExpiryPolicy.class,
          ModifiedExpiryPolicy.class,
          AccessedExpiryPolicy.class,
          TouchedExpiryPolicy.class);

  /** Returns whether the policy may be called before it is known if the entry exists. */
  boolean isConstant() {
    return CONSTANT_POLICIES.contains(policy.getClass());
  }

  long getCreationTtl() {
    return computeTtl(policy::getExpiryForCreation, ETERNAL);
  }

  long getUpdateTtl() {
    return computeTtl(policy::getExpiryForUpdate, UNCHANGED);
  }

  long getAccessTtl() {
    return computeTtl(policy::getExpiryForAccess, UNCHANGED);
  }

  private long computeTtl(Supplier<@Nullable Duration> source, long defaultTtl) {
    Duration duration;
    try {
      duration = source.get();
    } catch (RuntimeException e) { // JCache requires a default in this case.
      LOG.log(Level.WARNING, "The expiry policy of cache " + cacheName + " failed", e);
      return defaultTtl;
    }
    if (duration == null) {
      return defaultTtl;
    }
    if (duration.isEternal()) {
      return ETERNAL;
    }
    long millis = duration.getTimeUnit().toMillis(duration.getDurationAmount());
    return millis == 0 ? EXPIRED : Math.min(millis, MAX_TTL_MILLIS);
  }
}
