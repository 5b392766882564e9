package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.toolkit.CacheWriter;
import io.keyway.redis.toolkit.internal.cache.WriteBacklog.Delivery;
import io.keyway.redis.toolkit.internal.cache.WriteBacklog.PendingWrite;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Passes pending writes to the application's writer. The keys of a failed batch are retried one by
 * one, so that a value which the source refuses holds up no other.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
record BacklogWriter<K, V>(
    CacheAside<K, V> cache,
    CallerContext caller,
    WriteBacklog backlog,
    CacheWriter<K, V> writer,
    int batchSize)
    implements TypedListener<TypedMessage<String>> {

  /** An exception has the consumer deliver the message again. */
  @Override
  public void onMessage(TypedMessage<String> message) {
    var delivery = new Delivery(message.id(), message.payload(), OwnerTokens.generateToken());
    List<PendingWrite> writes =
        cache
            .view
            .store()
            .executor
            .execute(caller, backlog.streamKey, backlog.buildRead(delivery, batchSize));
    Map<CacheEntry, byte[]> written = tryWrite(writes);
    if (written != null) {
      evictOtherValues(written);
    }
    reportResult(delivery, backlog.buildComplete(delivery, writes, written != null));
    if (written == null && !delivery.isBatch()) {
      // Without the cause, which the consumer could take as a reason for a dead letter.
      throw new IllegalStateException("the writer of " + cache + " failed");
    }
  }

  /** If another node took over, only this report has its newer values written again. */
  private void reportResult(Delivery delivery, Command<Long> report) {
    CacheStore store = cache.view.store();
    try {
      store.executor.execute(caller, backlog.streamKey, report);
    } catch (RedisException e) {
      String uniqueKey = backlog.streamKey + ':' + delivery.token();
      store.retryInBackground(caller, uniqueKey, report, WriteBacklog.WRITTEN_TTL);
      throw e;
    }
  }

  /** Returns the written values as the cache encodes them, or null after a failure. */
  private @Nullable Map<CacheEntry, byte[]> tryWrite(List<PendingWrite> writes) {
    CacheView<V> view = cache.view;
    Map<K, V> values = new LinkedHashMap<>();
    Map<CacheEntry, byte[]> encodedValues = new LinkedHashMap<>();
    try {
      for (PendingWrite write : writes) {
        byte[] bytes = write.value().asBytes();
        if (bytes != null) {
          V value = view.sourceCodec().decode(bytes);
          values.put(
              cache.parser.apply(Namespace.parseMember(view.stats().keyPrefix, write.key())),
              value);
          encodedValues.put(new CacheEntry(write.key(), view.cache()), view.codec().encode(value));
        }
      }
    } catch (RuntimeException e) {
      // Omits the exception, whose message may quote the value.
      view.stats()
          .recordWriteFailure(
              "a key or value could not be decoded (" + e.getClass().getName() + ")", null);
      return null;
    }
    try {
      if (!values.isEmpty()) {
        writer.write(values);
      }
      return encodedValues;
    } catch (Throwable e) {
      view.stats().recordWriteFailure("the writer threw an exception", e);
      return null;
    } finally {
      Thread.interrupted(); // The flag would fail the next command.
    }
  }

  /** An entry has an older value if its JVM died between adding the write and storing the value. */
  private void evictOtherValues(Map<CacheEntry, byte[]> written) {
    List<CacheWrite> checks = new ArrayList<>();
    CacheStore store = cache.view.store();
    written.forEach((entry, value) ->
        checks.add(
            new CacheWrite(
                entry.key(),
                entry.buildVerify(value),
                _ -> {},
                _ ->
                    store.executeWrites(
                        caller, List.of(store.createEviction(entry, caller, _ -> {}))))));
    store.executeWrites(caller, checks);
  }
}
