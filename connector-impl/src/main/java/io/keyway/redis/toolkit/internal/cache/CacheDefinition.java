package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.commands.ScanOptions;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.stats.CacheStats;

/** The keys, options and counters of one named cache. It references no application object. */
record CacheDefinition(CacheOptions options, CacheStats stats, WriteScripts scripts) {
  CacheEntry createEntry(String key) {
    return new CacheEntry(Namespace.buildMemberKey(stats.keyPrefix, key), this);
  }

  /**
   * Returns the entry whose last eviction is the cache's last clear. Its key lacks the colon that
   * ends the prefix, so it is no other entry's.
   */
  CacheEntry createClearRecord() {
    return new CacheEntry(stats.keyPrefix.substring(0, stats.keyPrefix.length() - 1) + '}', this);
  }

  ScanOptions createScanOptions(int count) {
    return ScanOptions.matching(stats.keyPrefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*}")
        .count(count);
  }
}
