package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.pairsOf;

import io.keyway.redis.Reply;
import java.util.List;
import java.util.function.Function;

/**
 * A key with the value popped from it, or a field with its value.
 *
 * @param <K> the type of keys and fields
 * @param <V> the type of the value
 * @param key the key or field
 * @param value the associated value
 */
public record KeyValue<K, V>(K key, V value) {
  static <K, V> Function<Reply, List<KeyValue<K, V>>> listReader(
      Function<Reply, K> key, Function<Reply, V> value) {
    return pairsOf((first, second) -> new KeyValue<>(key.apply(first), value.apply(second)));
  }

  /** Omits the stored value. */
  @Override
  public String toString() {
    return "KeyValue[key=" + key + "]";
  }
}
