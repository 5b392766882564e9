package io.keyway.redis.jcache;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;

/** Queues each event as the text {@code TYPE key oldValue value}. */
final class RecordingListener
    implements CacheEntryCreatedListener<Object, Object>,
        CacheEntryUpdatedListener<Object, Object>,
        CacheEntryRemovedListener<Object, Object>,
        CacheEntryExpiredListener<Object, Object> {
  private final BlockingQueue<String> queue = new LinkedBlockingQueue<>();

  static RecordingListener register(Cache<Object, Object> cache, boolean synchronous) {
    var listener = new RecordingListener();
    cache.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, true, synchronous));
    return listener;
  }

  String awaitEvent() throws InterruptedException {
    return queue.poll(30, SECONDS);
  }

  @Override
  public void onCreated(Iterable<CacheEntryEvent<?, ?>> events) {
    for (CacheEntryEvent<?, ?> event : events) {
      queue.add(
          "%s %s %s %s"
              .formatted(
                  event.getEventType(), event.getKey(), event.getOldValue(), event.getValue()));
    }
  }

  @Override
  public void onUpdated(Iterable<CacheEntryEvent<?, ?>> events) {
    onCreated(events);
  }

  @Override
  public void onRemoved(Iterable<CacheEntryEvent<?, ?>> events) {
    onCreated(events);
  }

  @Override
  public void onExpired(Iterable<CacheEntryEvent<?, ?>> events) {
    onCreated(events);
  }
}
