package io.keyway.redis.jcache.internal;

import io.keyway.redis.jcache.internal.EntryScan.StoredEntry;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** A weakly consistent iterator. Each entry that it returns counts as a hit and an access. */
final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
  private record DecodedEntry<K, V>(String keyText, Cache.Entry<K, V> entry) {}

  private final RedisCache<K, V> cache;
  private final EntryScan<K> scan;
  private final Queue<DecodedEntry<K, V>> bufferedEntries = new ArrayDeque<>();
  private @Nullable K lastKey;

  EntryIterator(RedisCache<K, V> cache) {
    this.cache = cache;
    this.scan = new EntryScan<>(cache.store, cache.codec);
  }

  @Override
  public boolean hasNext() {
    while (bufferedEntries.isEmpty()) {
      List<StoredEntry<K>> page = scan.readNextPage();
      if (page.isEmpty()) {
        return false;
      }
      for (StoredEntry<K> stored : page) {
        V value = cache.codec.decodeValue(stored.value());
        if (value != null) {
          bufferedEntries.add(
              new DecodedEntry<>(
                  stored.key().text(), new RedisCacheEntry<>(stored.key().key(), value)));
        }
      }
    }
    return true;
  }

  @Override
  public Cache.Entry<K, V> next() {
    CacheStatistics statistics = cache.management.statistics;
    long startNanos = statistics.startTimer();
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    DecodedEntry<K, V> next = bufferedEntries.remove();
    cache.recordAccess(List.of(next.keyText()));
    statistics.recordGet(true, startNanos);
    lastKey = next.entry().getKey();
    return next.entry();
  }

  @Override
  public void remove() {
    if (lastKey == null) {
      throw new IllegalStateException("remove() requires a preceding next()");
    }
    cache.remove(lastKey);
    lastKey = null;
  }
}
