package io.keyway.redis.jcache.internal;

import java.util.List;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** A listener and its filter, which were created from {@code configuration}. */
record ListenerRegistration<K, V>(
    CacheEntryListenerConfiguration<K, V> configuration,
    CacheEntryListener<K, V> listener,
    @Nullable CacheEntryEventFilter<? super K, ? super V> filter) {
  @SuppressWarnings("unchecked") // A listener only consumes keys and values.
  static <K, V> ListenerRegistration<K, V> create(
      CacheEntryListenerConfiguration<K, V> configuration) {
    return new ListenerRegistration<>(
        configuration,
        (CacheEntryListener<K, V>) configuration.getCacheEntryListenerFactory().create(),
        Customizations.create(configuration.getCacheEntryEventFilterFactory()));
  }

  boolean isListeningTo(EventType type) {
    return switch (type) {
      case CREATED -> listener instanceof CacheEntryCreatedListener;
      case UPDATED -> listener instanceof CacheEntryUpdatedListener;
      case REMOVED -> listener instanceof CacheEntryRemovedListener;
      case EXPIRED -> listener instanceof CacheEntryExpiredListener;
    };
  }

  void deliver(CacheEntryEvent<K, V> event) {
    if (filter != null && !filter.evaluate(event)) {
      return;
    }
    List<CacheEntryEvent<? extends K, ? extends V>> events = List.of(event);
    switch (event.getEventType()) {
      case CREATED -> ((CacheEntryCreatedListener<K, V>) listener).onCreated(events);
      case UPDATED -> ((CacheEntryUpdatedListener<K, V>) listener).onUpdated(events);
      case REMOVED -> ((CacheEntryRemovedListener<K, V>) listener).onRemoved(events);
      case EXPIRED -> ((CacheEntryExpiredListener<K, V>) listener).onExpired(events);
    }
  }

  void close() {
    Customizations.closeAll(listener, filter);
  }
}
