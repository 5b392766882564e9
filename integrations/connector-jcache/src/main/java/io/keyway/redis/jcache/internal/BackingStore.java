package io.keyway.redis.jcache.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/** Calls a cache's loader and writer, and wraps their exceptions. Without one, it does nothing. */
final class BackingStore<K, V> implements AutoCloseable {
  /** The changes that a bulk call wrote, and its exception if it wrote only some. */
  record BatchResult<K, V>(List<Change<K, V>> written, @Nullable CacheWriterException failure) {}

  private final @Nullable CacheLoader<K, V> loader;
  private final @Nullable CacheWriter<K, V> writer;
  private final boolean readThrough;

  @SuppressWarnings("unchecked") // A writer only consumes keys and values.
  BackingStore(CompleteConfiguration<K, V> configuration) {
    loader = Customizations.create(configuration.getCacheLoaderFactory());
    writer =
        configuration.isWriteThrough()
            ? (CacheWriter<K, V>) Customizations.create(configuration.getCacheWriterFactory())
            : null;
    readThrough = configuration.isReadThrough() && loader != null;
  }

  boolean hasLoader() {
    return loader != null;
  }

  boolean isReadThrough() {
    return readThrough;
  }

  boolean isWriteThrough() {
    return writer != null;
  }

  @Nullable V load(K key) {
    CacheLoader<K, V> source = loader;
    return source == null ? null : callLoader(() -> source.load(key));
  }

  Map<K, V> loadAll(List<K> keys) {
    CacheLoader<K, V> source = loader;
    Map<K, V> values = source == null ? null : callLoader(() -> source.loadAll(keys));
    return values == null ? Map.of() : values;
  }

  private static <T> @Nullable T callLoader(Supplier<T> call) {
    try {
      return call.get();
    } catch (Exception e) {
      throw e instanceof CacheLoaderException failure ? failure : new CacheLoaderException(e);
    }
  }

  /** Writes {@code value}, or deletes the key if it is null. */
  void write(K key, @Nullable V value) {
    try {
      if (writer != null && value == null) {
        writer.delete(key);
      } else if (writer != null && value != null) {
        writer.write(new RedisCacheEntry<>(key, value));
      }
    } catch (Exception e) {
      throw toWriterException(e);
    }
  }

  /** {@code changes} are either all puts or all removals. */
  BatchResult<K, V> writeAll(List<Change<K, V>> changes) {
    if (writer == null || changes.isEmpty()) {
      return new BatchResult<>(changes, null);
    }
    return changes.getFirst().value() == null
        ? this.<Object>callWriter(changes, change -> change.key().key(), writer::deleteAll)
        : this.<Cache.Entry<? extends K, ? extends V>>callWriter(
            changes, Change::toEntry, writer::writeAll);
  }

  /** A writer that fails leaves the unwritten elements in the collection. */
  private <T> BatchResult<K, V> callWriter(
      List<Change<K, V>> changes,
      Function<Change<K, V>, T> toElement,
      Consumer<Collection<T>> call) {
    List<T> elements = changes.stream().map(toElement).toList();
    List<T> remaining = new ArrayList<>(elements);
    try {
      call.accept(remaining);
      return new BatchResult<>(changes, null);
    } catch (Exception e) {
      Set<T> unwritten = Collections.newSetFromMap(new IdentityHashMap<>());
      unwritten.addAll(remaining);
      List<Change<K, V>> written = new ArrayList<>();
      for (int i = 0; i < changes.size(); i++) {
        if (!unwritten.contains(elements.get(i))) {
          written.add(changes.get(i));
        }
      }
      return new BatchResult<>(written, toWriterException(e));
    }
  }

  private static CacheWriterException toWriterException(Exception cause) {
    return cause instanceof CacheWriterException failure
        ? failure
        : new CacheWriterException(cause);
  }

  @Override
  public void close() {
    Customizations.closeAll(loader, writer);
  }
}
