package io.keyway.redis.eventloop;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Objects that all clients of an {@link IoThread} share. Entries are never removed, so keys must
 * come from the configuration, never from calls.
 */
public final class SharedRegistry {
  /** Identifies, by {@code equals}, a value of type {@code T}. */
  public interface Key<T> {}

  private final Map<Key<?>, Object> values = new ConcurrentHashMap<>();

  SharedRegistry() {}

  /** Returns the key's value. Concurrent callers may each run {@code factory}; one result wins. */
  @SuppressWarnings("unchecked") // Only this method stores values, and it stores a T for a Key<T>.
  public <T> T getOrCreate(Key<T> key, Supplier<T> factory) {
    // Not computeIfAbsent: factory may block, and the event loop calls this method too.
    if (!values.containsKey(key)) {
      values.putIfAbsent(key, factory.get());
    }
    return (T) Objects.requireNonNull(values.get(key));
  }
}
