package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@link CacheEngine} of one name and scope. Each entry is a Redis hash. */
record HashCacheEngine(ExtensionContext context, CacheStore store, CacheDefinition cache)
    implements CacheEngine {
  @Override
  public <V> Cache<V> asCache(Codec<V> codec) {
    return new CacheAside.WithStringKeys<>(
        new CacheView<>(context, store, cache, requireNonNull(codec, "codec"), codec.forCache()));
  }

  @Override
  public CacheEngine withPrelude(Script prelude) {
    return new HashCacheEngine(
        context,
        store,
        new CacheDefinition(cache.options(), cache.stats(), WriteScripts.create(prelude)));
  }

  @Override
  public String toRedisKey(String key) {
    return cache.createEntry(key).key();
  }

  @Override
  public byte @Nullable [] read(String key) {
    return readEntry(context.resolveCaller(), cache.createEntry(key));
  }

  private byte @Nullable [] readEntry(CallerContext caller, CacheEntry entry) {
    if (store.hasPendingEviction(entry)) {
      return null;
    }
    Command<byte @Nullable []> read = entry.buildReadValue();
    return cache.options().isNear()
        ? store.executor.readThroughNearCache(caller, entry.key(), read)
        : store.executor.execute(caller, entry.key(), read);
  }

  @Override
  public List<byte @Nullable []> readAll(List<String> keys) {
    CallerContext caller = context.resolveCaller();
    List<String> redisKeys = new ArrayList<>(keys.size());
    List<Command<byte @Nullable []>> reads = new ArrayList<>(keys.size());
    boolean[] evicted = new boolean[keys.size()];
    for (String key : keys) {
      CacheEntry entry = cache.createEntry(key);
      // Before the reads: an eviction that is confirmed meanwhile may be later than they are.
      evicted[reads.size()] = store.hasPendingEviction(entry);
      redisKeys.add(entry.key());
      reads.add(entry.buildReadValue());
    }
    List<byte @Nullable []> values = new ArrayList<>(keys.size());
    for (Pending<byte @Nullable []> value : store.executor.executeAll(caller, redisKeys, reads)) {
      values.add(evicted[values.size()] ? null : value.get());
    }
    return values;
  }

  @Override
  public <T extends @Nullable Object> T execute(String key, Command<T> command) {
    return store.executor.execute(context.resolveCaller(), toRedisKey(key), command);
  }

  @Override
  public <T extends @Nullable Object> List<T> executeAll(
      List<String> keys, List<Command<T>> commands) {
    if (keys.size() != commands.size()) {
      throw new IllegalArgumentException(
          "keys has %s elements, but commands has %s".formatted(keys.size(), commands.size()));
    }
    List<T> results = new ArrayList<>(keys.size());
    store
        .executor
        .executeAll(context.resolveCaller(), keys.stream().map(this::toRedisKey).toList(), commands)
        .forEach(result -> results.add(result.get()));
    return results;
  }

  @Override
  public Iterable<List<String>> scanKeys() {
    String prefix = cache.stats().keyPrefix;
    return () ->
        store
            .scanEntries(context.resolveCaller(), cache)
            .map(page -> page.stream().map(key -> Namespace.parseMember(prefix, key)).toList())
            .iterator();
  }

  @Override
  public void clear() {
    store.clear(context.resolveCaller(), cache);
  }
}
