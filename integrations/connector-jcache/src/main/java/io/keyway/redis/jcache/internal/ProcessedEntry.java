package io.keyway.redis.jcache.internal;

import static java.util.Objects.requireNonNull;

import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** Records the net effect of an entry processor's calls. */
final class ProcessedEntry<K, V> implements MutableEntry<K, V> {
  enum Effect {
    NONE,
    ACCESSED,
    LOADED,
    SET,
    REMOVED
  }

  private final K key;
  private final boolean existed;
  private final BackingStore<K, V> backingStore;
  private @Nullable V value;
  private Effect effect = Effect.NONE;
  private boolean mayLoad;

  ProcessedEntry(K key, @Nullable V value, BackingStore<K, V> backingStore) {
    this.key = key;
    this.value = value;
    this.existed = value != null;
    this.backingStore = backingStore;
    this.mayLoad = !existed && backingStore.isReadThrough();
  }

  Effect getEffect() {
    return effect;
  }

  @Nullable V getFinalValue() {
    return value;
  }

  @Override
  public K getKey() {
    return key;
  }

  @Override
  public boolean exists() {
    return value != null;
  }

  @Override
  public @Nullable V getValue() {
    if (mayLoad) {
      mayLoad = false;
      value = backingStore.load(key);
      effect = value == null ? Effect.NONE : Effect.LOADED;
    } else if (existed && effect == Effect.NONE) {
      effect = Effect.ACCESSED;
    }
    return value;
  }

  @Override
  public void setValue(V value) {
    this.value = requireNonNull(value, "value");
    effect = Effect.SET;
    mayLoad = false;
  }

  @Override
  public void remove() {
    effect = !existed && effect == Effect.SET ? Effect.NONE : Effect.REMOVED;
    value = null;
    mayLoad = false;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrapping.unwrap(this, type);
  }
}
