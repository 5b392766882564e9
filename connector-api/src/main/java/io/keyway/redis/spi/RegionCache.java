package io.keyway.redis.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The cache engine's operations for a cache of database rows that several nodes read and write. No
 * read that starts after an invalidation has returned gets a value that was loaded before it. A
 * failure of Redis is a miss, never an exception. All but {@link Transaction} is thread-safe.
 *
 * <p>Each instance is a member of the cache, and renews a lease in Redis. No member uses the cache
 * while another's lease has expired. A member that cannot invalidate a key waits until its own
 * lease has expired, and discards the whole cache before it renews the lease.
 *
 * <p>Times named {@code snapshotNanos} are values of {@link System#nanoTime()}, no later than the
 * start of the database snapshot that a value was loaded from.
 */
public interface RegionCache extends AutoCloseable {
  /**
   * Opens a set of entries that can be invalidated in one step. It costs one round trip.
   *
   * @param near whether hits come from the near cache, which learns of other nodes' invalidations
   *     asynchronously
   */
  Region openRegion(String name, Duration ttl, boolean near);

  /** Begins to collect the effects of one database transaction, without I/O. */
  Transaction beginTransaction();

  /** Returns for how long the current thread's Jakarta transaction has been running, or zero. */
  Duration getTransactionAge();

  /** Ends the membership, and waits for Redis's confirmation up to the lease time. */
  @Override
  void close();

  /** A set of entries in one cluster slot. */
  interface Region {
    /** Returns the value with one plain read, or null. */
    byte @Nullable [] get(String key);

    /** Stores a value, unless the key is locked or was invalidated since {@code snapshotNanos}. */
    boolean fill(String key, byte[] value, long snapshotNanos);

    /** Removes one entry. */
    void invalidate(String key);

    /** Removes all entries, in constant time. */
    void invalidateAll();

    /**
     * Returns an upper bound of the time of the key's last invalidation, in microseconds by Redis's
     * clock. It is {@link Long#MAX_VALUE} if that is unknown, or if the key is being written.
     */
    long getInvalidationTime(String key);

    /** Returns a lower bound of {@code snapshotNanos} on the scale of the invalidation times. */
    long toRedisTime(long snapshotNanos);
  }

  /** The writes and fills of one database transaction. One thread at a time may use it. */
  interface Transaction {
    /** Records a write. Until {@link #complete}, this member's reads of the key miss. */
    void addWrite(Region region, String key);

    /** As {@link #addWrite}, for all keys of the region. */
    void addRegionWrite(Region region);

    /** Defers a {@link Region#fill} to the commit. Returns false if the value is dropped. */
    boolean addFill(Region region, String key, byte[] value, long snapshotNanos);

    /** Removes and locks the written entries for all members. Call it before the commit. */
    void lock();

    /** Invalidates and unlocks the written entries, and then stores the fills if committed. */
    void complete(boolean committed);
  }
}
