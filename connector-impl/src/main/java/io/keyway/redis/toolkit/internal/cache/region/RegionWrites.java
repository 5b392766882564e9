package io.keyway.redis.toolkit.internal.cache.region;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The keys of one region that one transaction has written. Any thread may read it. */
final class RegionWrites {
  /** With more keys than this, the whole region counts as written. */
  private static final int MAX_KEYS = 10_000;

  /** What the region holds, so that an abandoned transaction does not block its keys forever. */
  final Reference<RegionWrites> reference = new WeakReference<>(this);

  private final Set<String> keys = ConcurrentHashMap.newKeySet();
  private volatile boolean wholeRegion;

  /** Sticky: the keys' locks need a release even if the whole region is written later. */
  private List<String> lockedKeys = List.of();

  void addKey(String key) {
    if (keys.size() >= MAX_KEYS) {
      addWholeRegion();
    } else if (!wholeRegion) {
      keys.add(key);
    }
  }

  void addWholeRegion() {
    wholeRegion = true;
  }

  boolean isWholeRegion() {
    return wholeRegion;
  }

  boolean contains(String key) {
    return wholeRegion || keys.contains(key);
  }

  /** Returns the keys to lock or invalidate one by one. */
  List<String> listKeys() {
    if (!wholeRegion) {
      lockedKeys = List.copyOf(keys);
    }
    return lockedKeys;
  }
}
