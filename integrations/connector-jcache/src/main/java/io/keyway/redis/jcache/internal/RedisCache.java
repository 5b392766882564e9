package io.keyway.redis.jcache.internal;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.jcache.RedisCacheConfiguration;
import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import io.keyway.redis.jcache.internal.EntryStore.Operation;
import io.keyway.redis.jcache.internal.EntryStore.Outcome;
import io.keyway.redis.jcache.internal.EntryStore.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** A JCache cache on the cache engine's entries. */
public final class RedisCache<K, V> implements Cache<K, V> {
  final EntryStore store;
  final EntryCodec<K, V> codec;
  final Expiry expiry;
  final BackingStore<K, V> backingStore;
  final CacheManagement<K, V> management;

  private final RedisCacheManager manager;
  private final CacheStatistics statistics;
  private final EntryListeners<K, V> listeners;
  private final EntryUpdater<K, V> updater;
  private final BackgroundLoads backgroundLoads;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable MethodCache methodCache;

  RedisCache(
      RedisCacheManager manager, EntryStore store, RedisCacheConfiguration<K, V> configuration) {
    String name = store.cacheName;
    this.manager = manager;
    this.store = store;
    codec =
        new EntryCodec<>(
            name,
            configuration,
            Customizations.create(configuration.getValueCodecFactory()),
            manager.createSerializationCodec());
    expiry = new Expiry(name, configuration.getExpiryPolicyFactory().create());
    backingStore = new BackingStore<>(configuration);
    management = new CacheManagement<>(manager.getDisplayName(), name, configuration);
    statistics = management.statistics;
    backgroundLoads = new BackgroundLoads(store.context, name);
    listeners = new EntryListeners<>(this, store, codec);
    updater = new EntryUpdater<>(store, codec, expiry, backingStore, listeners, statistics);
  }

  /** Registers the configuration's listeners and MBeans. */
  void start() {
    RedisCacheConfiguration<K, V> configuration = management.copyConfiguration();
    configuration.getCacheEntryListenerConfigurations().forEach(listeners::register);
    management.setStatisticsEnabled(configuration.isStatisticsEnabled());
    management.setManagementEnabled(configuration.isManagementEnabled());
  }

  MethodCache getMethodCache() {
    MethodCache current = methodCache;
    if (current == null) {
      current = new RedisMethodCache<>(this, manager.settings);
      methodCache = current;
    }
    return current;
  }

  void checkOpen() {
    if (closed.get()) {
      throw new IllegalStateException("Cache " + getName() + " is closed");
    }
  }

  private EncodedKey<K> encodeKey(K key) {
    checkOpen();
    return codec.encodeKey(key);
  }

  private List<EncodedKey<K>> encodeKeys(Set<? extends K> keys) {
    checkOpen();
    List<EncodedKey<K>> encodedKeys = new ArrayList<>(requireNonNull(keys, "keys").size());
    for (K key : keys) {
      encodedKeys.add(codec.encodeKey(key));
    }
    return encodedKeys;
  }

  private Change<K, V> encodePut(K key, V value) {
    return Change.put(codec, encodeKey(key), value);
  }

  @Override
  public @Nullable V get(K key) {
    EncodedKey<K> encodedKey = encodeKey(key);
    long startNanos = statistics.startTimer();
    V value = codec.decodeValue(store.read(encodedKey.text()));
    if (value != null) {
      recordAccess(List.of(encodedKey.text()));
    }
    statistics.recordGet(value != null, startNanos);
    return value == null && backingStore.isReadThrough() ? updater.load(encodedKey) : value;
  }

  @Override
  public Map<K, V> getAll(Set<? extends K> keys) {
    List<EncodedKey<K>> encodedKeys = encodeKeys(keys);
    long startNanos = statistics.startTimer();
    List<String> keyTexts = new ArrayList<>(encodedKeys.size());
    encodedKeys.forEach(key -> keyTexts.add(key.text()));
    List<byte @Nullable []> stored = store.readAll(keyTexts);
    Map<K, V> values = HashMap.newHashMap(stored.size());
    List<String> hitKeys = new ArrayList<>(stored.size());
    List<EncodedKey<K>> missingKeys = new ArrayList<>();
    for (int i = 0; i < stored.size(); i++) {
      EncodedKey<K> key = encodedKeys.get(i);
      V value = codec.decodeValue(stored.get(i));
      if (value == null) {
        missingKeys.add(key);
      } else {
        values.put(key.key(), value);
        hitKeys.add(key.text());
      }
    }
    recordAccess(hitKeys);
    statistics.recordGets(hitKeys.size(), missingKeys.size(), startNanos);
    if (backingStore.isReadThrough() && !missingKeys.isEmpty()) {
      values.putAll(updater.loadAll(missingKeys, false, false));
    }
    return values;
  }

  /** Applies the expiry policy's access duration to the entries of {@code keys}. */
  void recordAccess(List<String> keys) {
    List<Write> writes = new ArrayList<>();
    for (String key : keys) {
      long ttl = expiry.getAccessTtl();
      if (ttl != Expiry.UNCHANGED) {
        writes.add(Write.touch(key, ttl));
      }
    }
    if (!writes.isEmpty()) {
      store.writeAll(writes, false);
    }
  }

  @Override
  public boolean containsKey(K key) {
    return codec.decodeValue(store.read(encodeKey(key).text())) != null;
  }

  @Override
  public void loadAll(
      Set<? extends K> keys, boolean replaceExistingValues, @Nullable CompletionListener listener) {
    List<EncodedKey<K>> encodedKeys = encodeKeys(keys);
    if (backingStore.hasLoader()) {
      backgroundLoads.submit(
          () -> {
            checkOpen();
            updater.loadAll(encodedKeys, replaceExistingValues, true);
          },
          listener);
    } else if (listener != null) {
      listener.onCompletion();
    }
  }

  @Override
  public void put(K key, V value) {
    updater.update(Operation.PUT, encodePut(key, value), false);
  }

  @Override
  public @Nullable V getAndPut(K key, V value) {
    return getAndUpdate(Operation.PUT, encodePut(key, value));
  }

  @Override
  public void putAll(Map<? extends K, ? extends V> map) {
    checkOpen();
    List<Change<K, V>> changes = new ArrayList<>(requireNonNull(map, "map").size());
    map.forEach((key, value) -> changes.add(encodePut(key, value)));
    updater.updateAll(Operation.PUT, changes);
  }

  @Override
  public boolean putIfAbsent(K key, V value) {
    Change<K, V> change = encodePut(key, value);
    long startNanos = statistics.startTimer();
    Outcome outcome = updater.update(Operation.PUT_IF_ABSENT, change, true);
    if (outcome.existed() && codec.decodeValue(outcome.value()) == null) {
      // A value that cannot be decoded counts as absent.
      return updater.process(
          change.key(),
          entry -> {
            boolean isAbsent = !entry.exists();
            if (isAbsent) {
              entry.setValue(value);
            }
            return isAbsent;
          });
    }
    statistics.recordGet(outcome.existed(), startNanos);
    return !outcome.existed();
  }

  @Override
  public boolean remove(K key) {
    return updater.update(Operation.REMOVE, Change.remove(encodeKey(key)), false).existed();
  }

  @Override
  public boolean remove(K key, V oldValue) {
    return updateIfEqual(encodeKey(key), oldValue, MutableEntry::remove);
  }

  @Override
  public @Nullable V getAndRemove(K key) {
    return getAndUpdate(Operation.REMOVE, Change.remove(encodeKey(key)));
  }

  @Override
  public boolean replace(K key, V oldValue, V newValue) {
    EncodedKey<K> encodedKey = encodeKey(key);
    requireNonNull(newValue, "newValue");
    return updateIfEqual(encodedKey, oldValue, entry -> entry.setValue(newValue));
  }

  @Override
  public boolean replace(K key, V value) {
    long startNanos = statistics.startTimer();
    boolean existed = updater.update(Operation.REPLACE, encodePut(key, value), false).existed();
    statistics.recordGet(existed, startNanos);
    return existed;
  }

  @Override
  public @Nullable V getAndReplace(K key, V value) {
    return getAndUpdate(Operation.REPLACE, encodePut(key, value));
  }

  private @Nullable V getAndUpdate(Operation operation, Change<K, V> change) {
    long startNanos = statistics.startTimer();
    V previous = codec.decodeValue(updater.update(operation, change, true).value());
    statistics.recordGet(previous != null, startNanos);
    return previous;
  }

  /** Compares in Java, since equal values need not have equal bytes. */
  private boolean updateIfEqual(
      EncodedKey<K> key, V expected, Consumer<MutableEntry<K, V>> update) {
    requireNonNull(expected, "oldValue");
    return updater.process(
        key,
        entry -> {
          boolean isEqual = entry.exists() && Objects.deepEquals(expected, entry.getValue());
          if (isEqual) {
            update.accept(entry);
          }
          return isEqual;
        });
  }

  @Override
  public void removeAll(Set<? extends K> keys) {
    removeEntries(encodeKeys(keys));
  }

  @Override
  public void removeAll() {
    checkOpen();
    var scan = new EntryScan<>(store, codec);
    for (var page = scan.readNextPage(); !page.isEmpty(); page = scan.readNextPage()) {
      removeEntries(page.stream().map(EntryScan.StoredEntry::key).toList());
    }
    if (scan.hasSkippedEntries()) {
      store.clear();
    }
  }

  private void removeEntries(List<EncodedKey<K>> keys) {
    updater.updateAll(Operation.REMOVE, keys.stream().map(Change::<K, V>remove).toList());
  }

  @Override
  public void clear() {
    checkOpen();
    store.clear();
  }

  @Override
  public <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, Object... arguments) {
    return runProcessor(encodeKey(key), requireNonNull(processor, "entryProcessor"), arguments);
  }

  private <T> @Nullable T runProcessor(
      EncodedKey<K> key, EntryProcessor<K, V, T> processor, Object[] arguments) {
    return updater.<@Nullable T>process(
        key,
        entry -> {
          try {
            return processor.process(entry, arguments);
          } catch (Exception e) {
            throw toProcessorException(e);
          }
        });
  }

  private static EntryProcessorException toProcessorException(Exception cause) {
    return cause instanceof EntryProcessorException failure
        ? failure
        : new EntryProcessorException(cause);
  }

  @Override
  public <T> Map<K, EntryProcessorResult<T>> invokeAll(
      Set<? extends K> keys, EntryProcessor<K, V, T> processor, Object... arguments) {
    List<EncodedKey<K>> encodedKeys = encodeKeys(keys);
    requireNonNull(processor, "entryProcessor");
    Map<K, EntryProcessorResult<T>> results = new HashMap<>();
    for (EncodedKey<K> key : encodedKeys) {
      try {
        T result = runProcessor(key, processor, arguments);
        if (result != null) {
          results.put(key.key(), () -> result);
        }
      } catch (CacheException | ClassCastException e) {
        results.put(
            key.key(),
            () -> {
              throw toProcessorException(e);
            });
      }
    }
    return results;
  }

  @Override
  public Iterator<Entry<K, V>> iterator() {
    checkOpen();
    return new EntryIterator<>(this);
  }

  @Override
  public void registerCacheEntryListener(CacheEntryListenerConfiguration<K, V> listener) {
    checkOpen();
    management.addListener(requireNonNull(listener, "cacheEntryListenerConfiguration"));
    try {
      listeners.register(listener);
    } catch (RuntimeException e) {
      management.removeListener(listener);
      throw e;
    }
  }

  @Override
  public void deregisterCacheEntryListener(CacheEntryListenerConfiguration<K, V> listener) {
    checkOpen();
    management.removeListener(requireNonNull(listener, "cacheEntryListenerConfiguration"));
    listeners.deregisterIf(listener::equals);
  }

  @Override
  public <C extends Configuration<K, V>> C getConfiguration(Class<C> type) {
    return Unwrapping.unwrap(management.copyConfiguration(), type);
  }

  @Override
  public String getName() {
    return store.cacheName;
  }

  @Override
  public CacheManager getCacheManager() {
    return manager;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      backgroundLoads.awaitCompletion();
      listeners.deregisterIf(_ -> true);
      management.setStatisticsEnabled(false);
      management.setManagementEnabled(false);
      Customizations.closeAll(backingStore, expiry.policy());
      manager.release(this);
    }
  }

  @Override
  public boolean isClosed() {
    return closed.get();
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrapping.unwrap(this, type);
  }

  @Override
  public String toString() {
    return "RedisCache(" + getName() + ")";
  }
}
