package io.keyway.redis.toolkit.internal.stats;

/** One named cache of a factory. docs/caching.md explains the attributes. */
public interface CacheMBean {
  String getKeyPrefix();

  long getHits();

  long getMisses();

  long getLoads();

  long getFailures();

  long getFailedEvictions();

  /** Removes all entries. */
  void clear();
}
