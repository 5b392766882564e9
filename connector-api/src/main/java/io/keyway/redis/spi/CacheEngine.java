package io.keyway.redis.spi;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Script;
import io.keyway.redis.toolkit.Cache;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one named cache as bytes, from {@link ExtensionContext#openCache}. It is
 * thread-safe, and has nothing to close.
 *
 * <p>Except for {@link #asCache}, its operations block, act at once even in a Jakarta transaction,
 * and count no statistics. They go to the primary through the {@link CircuitBreaker}, and throw a
 * {@link RedisException} if Redis fails.
 */
public interface CacheEngine {
  /**
   * The Lua functions through which a script must access entries, for {@link Script#withPrelude}.
   * {@code key} is from {@link #toRedisKey}. Both writes prevent running loads from storing their
   * results.
   *
   * <ul>
   *   <li>{@code readValue(key)} returns the value, or false.
   *   <li>{@code storeValue(key, value, ttl)} takes a number of milliseconds, {@code NO_TTL}, or
   *       {@code KEEP_TTL} if the entry has a value. The entry's TTL is that of {@code key}.
   *   <li>{@code removeValue(key)} leaves a record of the eviction for five minutes.
   * </ul>
   */
  Script PRELUDE = Script.fromResource(CacheEngine.class, "cache-entry.lua");

  /** Returns the same entries with {@link Cache}'s guarantees. It uses {@link Codec#forCache}. */
  <V> Cache<V> asCache(Codec<V> codec);

  /**
   * Returns an engine whose fills, puts and evictions use {@code prelude}, which extends {@link
   * #PRELUDE}. It may wrap {@code storeValue} and {@code removeValue}, passing all arguments on.
   */
  CacheEngine withPrelude(Script prelude);

  /** Returns the Redis key of an entry. The result with a suffix is in the same cluster slot. */
  String toRedisKey(String key);

  /**
   * Returns the value, or null if there is none. It takes one plain read, through the near cache if
   * the options say so. While this JVM retries an eviction of the key, the result is null.
   */
  byte @Nullable [] read(String key);

  /** As {@link #read} for each key, in order, with one round trip per node and no near cache. */
  List<byte @Nullable []> readAll(List<String> keys);

  /** Runs a command, such as a script, on the entry of {@code key}. */
  <T extends @Nullable Object> T execute(String key, Command<T> command);

  /**
   * Runs each command on the entry of the key with the same index, in one pipeline. If it throws,
   * any of them may have run.
   */
  <T extends @Nullable Object> List<T> executeAll(List<String> keys, List<Command<T>> commands);

  /**
   * Iterates over the keys in pages, with SCAN. As there, a key may repeat. It may also have no
   * value, as after an eviction. No page is empty.
   */
  Iterable<List<String>> scanKeys();

  /** Removes all entries, and prevents running loads from storing their results. */
  void clear();
}
