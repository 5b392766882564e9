package io.keyway.redis.jcache.internal;

import io.keyway.redis.Codec;
import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * One cache's entry listeners. Synchronous listeners receive this instance's changes on the
 * caller's thread. All other events arrive through a subscription, which is open while there are
 * listeners.
 */
final class EntryListeners<K, V> implements MessageListener<byte[]> {
  private static final System.Logger LOG = System.getLogger(EntryListeners.class.getName());

  /** A change, with the stored bytes of the new and the old value. */
  @SuppressWarnings("ArrayRecordComponent")
  record Event<K>(EventType type, K key, byte @Nullable [] value, byte @Nullable [] oldValue) {}

  private final Cache<K, V> source;
  private final EntryStore store;
  private final EntryCodec<K, V> codec;
  private final List<ListenerRegistration<K, V>> registrations = new CopyOnWriteArrayList<>();
  private @Nullable Subscription subscription;
  private volatile @Nullable ExpiryTracker<K> expiryTracker;
  private volatile boolean hasSynchronous;

  EntryListeners(Cache<K, V> source, EntryStore store, EntryCodec<K, V> codec) {
    this.source = source;
    this.store = store;
    this.codec = codec;
  }

  boolean hasSynchronous() {
    return hasSynchronous;
  }

  synchronized void register(CacheEntryListenerConfiguration<K, V> configuration) {
    ListenerRegistration<K, V> registration = ListenerRegistration.create(configuration);
    try {
      if (subscription == null) {
        var topics =
            List.of(Topic.channel(store.getEventChannel()), Topic.channel(store.presenceChannel));
        subscription =
            store.call(() -> store.context.factory().subscribe(topics, Codec.BYTES, this));
      }
    } catch (RuntimeException e) {
      registration.close();
      throw e;
    }
    registrations.add(registration);
    applyRegistrations();
  }

  synchronized void deregisterIf(Predicate<CacheEntryListenerConfiguration<K, V>> condition) {
    var removed =
        registrations.stream().filter(each -> condition.test(each.configuration())).toList();
    registrations.removeAll(removed);
    applyRegistrations();
    removed.forEach(ListenerRegistration::close);
  }

  private void applyRegistrations() {
    hasSynchronous = registrations.stream().anyMatch(each -> each.configuration().isSynchronous());
    if (registrations.isEmpty() && subscription != null) {
      subscription.close();
      subscription = null;
    }
    var expiryListeners =
        registrations.stream().filter(each -> each.isListeningTo(EventType.EXPIRED)).toList();
    boolean needsValues =
        expiryListeners.stream().anyMatch(each -> each.configuration().isOldValueRequired());
    ExpiryTracker<K> tracker = expiryTracker;
    if (tracker != null && (expiryListeners.isEmpty() || (needsValues && !tracker.keepsValues))) {
      tracker.close();
      tracker = null;
    }
    if (tracker == null && !expiryListeners.isEmpty()) {
      tracker = new ExpiryTracker<>(store, codec, needsValues, event -> notifyAndLog(event, true));
      expiryTracker = tracker;
      tracker.reload();
    }
    expiryTracker = tracker;
  }

  /** Calls every synchronous listener, and then throws the first one's exception, if any. */
  void notifySynchronous(List<Event<K>> events) {
    RuntimeException failure = null;
    for (Event<K> event : events) {
      for (ListenerRegistration<K, V> registration : registrations) {
        try {
          if (registration.configuration().isSynchronous()) {
            deliver(registration, event);
          }
        } catch (RuntimeException e) {
          failure = failure == null ? e : failure;
        }
      }
    }
    if (failure != null) {
      throw failure instanceof CacheEntryListenerException
          ? failure
          : new CacheEntryListenerException(failure);
    }
  }

  private void notifyAndLog(Event<K> event, boolean includesSynchronous) {
    for (ListenerRegistration<K, V> registration : registrations) {
      try {
        if (includesSynchronous || !registration.configuration().isSynchronous()) {
          deliver(registration, event);
        }
      } catch (RuntimeException e) {
        LOG.log(Level.WARNING, "An entry listener of cache " + store.cacheName + " failed", e);
      }
    }
  }

  private void deliver(ListenerRegistration<K, V> registration, Event<K> event) {
    if (registration.isListeningTo(event.type())) {
      V value = codec.decodeValue(event.value());
      V oldValue =
          registration.configuration().isOldValueRequired()
              ? codec.decodeValue(event.oldValue())
              : null;
      if (value != null || event.value() == null) {
        registration.deliver(
            new RedisCacheEntryEvent<>(source, event.type(), event.key(), value, oldValue));
      }
    }
  }

  @Override
  public void onMessage(Message<byte[]> message) {
    if (message.channel().equals(store.presenceChannel)) {
      return;
    }
    EntryChange change = EntryChange.parse(message.value());
    if (change == null) {
      reloadExpiryTracker();
      return;
    }
    EncodedKey<K> key = codec.decodeKey(store.parseKey(change.redisKey()), change.value());
    if (key == null) {
      return;
    }
    ExpiryTracker<K> tracker = expiryTracker;
    if (tracker != null) {
      tracker.recordChange(key, change);
    }
    Event<K> event =
        switch (change.type()) {
          case CREATED -> new Event<>(EventType.CREATED, key.key(), change.value(), null);
          case UPDATED ->
              new Event<>(EventType.UPDATED, key.key(), change.value(), change.previous());
          case REMOVED -> new Event<>(EventType.REMOVED, key.key(), null, change.value());
          case SHORTENED -> null;
        };
    if (event != null) {
      notifyAndLog(event, !change.origin().equals(store.origin));
    }
  }

  @Override
  public void onGap(Gap cause) {
    LOG.log(
        Level.WARNING,
        "The entry listeners of cache {0} may have missed events: {1}",
        store.cacheName,
        cause);
    reloadExpiryTracker();
  }

  private void reloadExpiryTracker() {
    ExpiryTracker<K> tracker = expiryTracker;
    if (tracker != null) {
      tracker.reload();
    }
  }
}
