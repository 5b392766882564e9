package io.keyway.redis.toolkit;

import io.keyway.redis.Codecs;
import io.keyway.redis.commands.BlockingCommands;

/**
 * The typed commands, with the replies to reads of one key cached in this JVM until Redis
 * invalidates the key. All other commands run as usual. It is thread-safe, and has nothing to
 * close.
 *
 * <pre>{@code
 * String banner = toolkit.nearCache().get("banner");
 * }</pre>
 *
 * <p>A write through the same factory and login is seen as soon as it has returned. Any other is
 * seen once the server's invalidation has arrived. While invalidations cannot be received, reads go
 * to Redis.
 */
public interface NearCache extends BlockingCommands<String, String> {
  /** Returns the counts of this factory's near cache. */
  Counts counts();

  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }

  /**
   * A near cache's counters and current size.
   *
   * @param hits reads that were answered from memory
   * @param misses reads that could have been, but went to Redis
   * @param clears how often it was emptied, because tracking was lost or a database flushed
   * @param bytes the memory that it takes, as estimated for {@code maxNearCacheBytes}
   * @param trackedServers the servers whose invalidations it receives
   */
  record Counts(long hits, long misses, long clears, long bytes, int trackedServers) {}
}
