package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.CacheWriter;
import io.keyway.redis.toolkit.WriteBehindCache;
import io.keyway.redis.toolkit.WriteBehindOptions;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link WriteBehindCache} of one view and writer.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
final class WriteBehind<K, V> extends CacheAside<K, V> implements WriteBehindCache<K, V> {
  /** Few retried keys are read ahead, since the next batch's message waits behind them. */
  private static final int PREFETCHED_MESSAGES = 8;

  private final WriteBacklog backlog;
  private final int maxBacklog;
  private final AutoCloseable consumer;

  WriteBehind(CacheAside<K, V> cache, CacheWriter<K, V> writer, WriteBehindOptions options) {
    super(cache.view, cache.formatter, cache.parser);
    ExtensionContext context = view.context();
    this.backlog = new WriteBacklog(context.namespace(), view.cache());
    this.maxBacklog = options.maxBacklog();
    Map<String, String> properties =
        Map.of(
            "batchSize", Integer.toString(PREFETCHED_MESSAGES),
            "maxDeliveries", Integer.toString(Integer.MAX_VALUE),
            "retryDelay", options.retryDelay().toString(),
            "claimAfter", options.claimAfter().toString());
    var listener =
        new BacklogWriter<>(cache, context.resolveCaller(), backlog, writer, options.batchSize());
    this.consumer = context.consume(backlog.streamName, Codec.STRING, properties, listener);
  }

  @Override
  public void put(K key, @Nullable V value) {
    CacheEntry entry = createEntry(key);
    Reply encoded = view.encodeValue(requireNonNull(value, "value"));
    byte[] pendingValue = requireNonNull(view.encodeValue(view.sourceCodec(), value).asBytes());
    CacheUpdate update = beginWrite();
    update.putValue(entry, encoded, () -> addWrite(update, entry, pendingValue));
  }

  private void addWrite(CacheUpdate update, CacheEntry entry, byte[] value) {
    CallerContext caller = update.getCaller();
    Command<Boolean> command =
        update.isInTransaction()
            ? backlog.buildCheckCapacity(entry, maxBacklog)
            : backlog.buildAdd(entry, maxBacklog, value);
    boolean accepted =
        view.store()
            .executor
            .breaker()
            .call(
                caller,
                backlog.streamKey,
                () -> {
                  caller.checkEvictionPolicy(backlog.streamKey);
                  try (RedisConnection connection = caller.openConnection()) {
                    return connection.execute(command);
                  }
                });
    if (!accepted) {
      throw new RedisException(
          Reason.LIMIT_EXCEEDED,
          false,
          "%s has maxBacklog=%s pending writes".formatted(this, maxBacklog));
    }
    if (update.isInTransaction()) {
      // After the commit it is too late to refuse.
      var _ =
          view.context()
              .factory()
              .redis()
              .onCommit()
              .execute(backlog.buildAdd(entry, Integer.MAX_VALUE, value));
    }
  }

  @Override
  void runLookups(List<KeyLookup<V>> lookups, @Nullable Consumer<List<KeyLookup<V>>> loader) {
    super.runLookups(
        lookups,
        loader == null
            ? null
            : misses -> {
              completeFromBacklog(misses);
              List<KeyLookup<V>> remaining =
                  misses.stream().filter(lookup -> !lookup.isDone()).toList();
              if (!remaining.isEmpty()) {
                loader.accept(remaining);
              }
            });
  }

  /** The source does not have a pending value yet. If that is unknown, the load is not stored. */
  private void completeFromBacklog(List<KeyLookup<V>> misses) {
    List<Reply> values;
    try {
      values =
          executeOnBacklog(
              backlog.buildReadValues(misses.stream().map(lookup -> lookup.entry).toList()));
    } catch (RedisException e) {
      view.stats().recordFailure(String.valueOf(e.getMessage()));
      misses.forEach(
          lookup -> lookup.mayBeOutdated = lookup.state instanceof LookupResult.Fillable);
      return;
    }
    for (int i = 0; i < misses.size(); i++) {
      if (!values.get(i).isNull()) {

        misses.get(i).decodeResult(view.sourceCodec(), values.get(i).asBytes());
        misses.get(i).mayBeOutdated = !misses.get(i).isDone();
      }
    }
  }

  @Override
  public long countPendingWrites() {
    return executeOnBacklog(backlog.buildCount());
  }

  private <T> T executeOnBacklog(Command<T> command) {
    return view.store()
        .executor
        .execute(view.context().resolveCaller(), backlog.streamKey, command);
  }

  @Override
  public void close() {
    try {
      consumer.close();
    } catch (Exception e) {
      throw new IllegalStateException("could not stop the writer of " + this, e);
    }
  }
}
