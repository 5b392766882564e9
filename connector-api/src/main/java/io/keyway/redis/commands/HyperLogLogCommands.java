package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Collection;

@CommandGroup
final class HyperLogLogCommands {
  private HyperLogLogCommands() {}

  /**
   * Adds the elements, if any, to a HyperLogLog. Returns true if it was created or its estimate may
   * have changed.
   */
  static <K, V> Command<Boolean> pfadd(
      Codecs<K, V> codecs, K key, Collection<? extends V> elements) {
    return codecs.command("PFADD").key(key).values(elements).returning(Reply::asBoolean);
  }

  /** Estimates how many distinct elements the HyperLogLogs have between them. */
  static <K, V> Command<Long> pfcount(Codecs<K, V> codecs, Collection<? extends K> keys) {
    return codecs.command("PFCOUNT").keys(requireNonEmpty(keys, "keys")).returning(Reply::asLong);
  }

  /** Adds all that the sources, if any, have counted to the destination. */
  static <K, V> Command<Void> pfmerge(
      Codecs<K, V> codecs, K destination, Collection<? extends K> sources) {
    return codecs.command("PFMERGE").key(destination).keys(sources).returningNothing();
  }
}
