package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheWriter;
import io.keyway.redis.toolkit.TypedCache;
import io.keyway.redis.toolkit.WriteBehindCache;
import io.keyway.redis.toolkit.WriteBehindOptions;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@link TypedCache} of one view and key format.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
class CacheAside<K, V> implements TypedCache<K, V> {
  static final class WithStringKeys<V> extends CacheAside<String, V> implements Cache<V> {
    WithStringKeys(CacheView<V> view) {
      super(view, Function.identity(), Function.identity());
    }

    @Override
    public <K> TypedCache<K, V> withKeys(
        Function<? super K, String> formatter, Function<String, ? extends K> parser) {
      return new CacheAside<>(view, formatter, parser);
    }
  }

  final CacheView<V> view;
  final Function<? super K, String> formatter;
  final Function<String, ? extends K> parser;

  CacheAside(
      CacheView<V> view,
      Function<? super K, String> formatter,
      Function<String, ? extends K> parser) {
    this.view = view;
    this.formatter = requireNonNull(formatter, "formatter");
    this.parser = requireNonNull(parser, "parser");
  }

  final String formatKey(K key) {
    return formatter.apply(requireNonNull(key, "key"));
  }

  final CacheEntry createEntry(K key) {
    return view.cache().createEntry(formatKey(key));
  }

  /** Completes the lookups. {@code loader} is null for {@link #getIfPresent}. */
  void runLookups(List<KeyLookup<V>> lookups, @Nullable Consumer<List<KeyLookup<V>>> loader) {
    CacheLookup.run(view, lookups, loader);
  }

  @Override
  public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
    requireNonNull(loader, "loader");
    KeyLookup<V> lookup = new KeyLookup<>(formatKey(key), view.cache());
    runLookups(List.of(lookup), _ -> lookup.complete(loader.apply(key)));
    return lookup.getResult();
  }

  @Override
  public @Nullable V getIfPresent(K key) {
    KeyLookup<V> lookup = new KeyLookup<>(formatKey(key), view.cache());
    runLookups(List.of(lookup), null);
    return lookup.getResult();
  }

  @Override
  public Map<K, V> getAll(
      Collection<? extends K> keys,
      Function<? super Set<K>, ? extends Map<K, ? extends V>> loader) {
    requireNonNull(loader, "loader");
    Map<KeyLookup<V>, K> keysByLookup = new LinkedHashMap<>();
    for (K key : new LinkedHashSet<>(keys)) {
      keysByLookup.put(new KeyLookup<>(formatKey(key), view.cache()), key);
    }
    if (!keysByLookup.isEmpty()) {
      runLookups(
          List.copyOf(keysByLookup.keySet()),
          misses -> {
            Set<K> missedKeys = new LinkedHashSet<>();
            misses.forEach(lookup -> missedKeys.add(keysByLookup.get(lookup)));
            Map<K, ? extends V> loaded =
                requireNonNull(
                    loader.apply(missedKeys), "the loader returned null instead of a map");
            misses.forEach(lookup -> lookup.complete(loaded.get(keysByLookup.get(lookup))));
          });
    }
    Map<K, V> values = new LinkedHashMap<>();
    keysByLookup.forEach((lookup, key) -> {
      V value = lookup.getResult();
      if (value != null) {
        values.put(key, value);
      }
    });
    return values;
  }

  @Override
  public void put(K key, @Nullable V value) {
    CacheEntry entry = createEntry(key);
    CacheUpdate.begin(view)
        .ifPresent(update -> update.putValue(entry, encodeOrEvict(update, entry, value), null));
  }

  /** The source has changed, so the previous value must go even if the new one cannot be stored. */
  private Reply encodeOrEvict(CacheUpdate update, CacheEntry entry, @Nullable V value) {
    try {
      return view.encodeValue(value);
    } catch (RedisException e) {
      update.evictEntries(List.of(entry));
      throw e;
    }
  }

  @Override
  public void evict(K key) {
    evictAll(Collections.singleton(key));
  }

  @Override
  public void evictAll(Collection<? extends K> keys) {
    List<CacheEntry> entries = keys.stream().map(this::createEntry).toList();
    CacheUpdate.begin(view).ifPresent(update -> update.evictEntries(entries));
  }

  @Override
  public void clear() {
    CacheUpdate.begin(view).ifPresent(update -> update.clearCache(view.cache()));
  }

  @Override
  public Cache.Counts counts() {
    return view.stats().getCounts();
  }

  @Override
  public TypedCache<K, V> writeThrough(CacheWriter<K, V> writer) {
    requireNonNull(writer, "writer");
    return new CacheAside<K, V>(view, formatter, parser) {
      @Override
      public void put(K key, @Nullable V value) {
        Map<K, V> entries = Map.of(requireNonNull(key, "key"), requireNonNull(value, "value"));
        Reply encoded = view.encodeValue(value);
        beginWrite().putValue(createEntry(key), encoded, () -> writer.write(entries));
      }
    };
  }

  @Override
  public WriteBehindCache<K, V> writeBehind(CacheWriter<K, V> writer, WriteBehindOptions options) {
    return new WriteBehind<>(
        this, requireNonNull(writer, "writer"), requireNonNull(options, "options"));
  }

  /** Unlike an eviction, a write to the source must not be skipped silently. */
  final CacheUpdate beginWrite() {
    return CacheUpdate.begin(view)
        .orElseThrow(() ->
            new RedisException(
                Reason.ROLLED_BACK,
                false,
                "the value was not written: the transaction timed out or is rollback-only"));
  }

  @Override
  public String toString() {
    return "Cache(" + view.stats().name + ")";
  }
}
