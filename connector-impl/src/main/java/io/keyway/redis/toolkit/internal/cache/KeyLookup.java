package io.keyway.redis.toolkit.internal.cache;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.toolkit.internal.cache.CacheTransaction.PendingFill;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import org.jspecify.annotations.Nullable;

/**
 * The state of one key in a {@link CacheLookup}.
 *
 * @param <V> the type of the value
 */
final class KeyLookup<V> {
  private static final LookupResult MISS = new LookupResult.Miss();

  final String key;
  final CacheEntry entry;

  /** The result of the latest read, or {@link LookupResult.Miss} if the key must be read again. */
  LookupResult state = MISS;

  /** When Redis measured the eviction age in {@link #state}. */
  long readTimeNanos;

  /** The transaction's earlier load of this key. Only Redis knows if it was evicted since. */
  @Nullable PendingFill pendingFill;

  /** Held from the decision to load until the result is published or abandoned. */
  @Nullable LoadPermit permit;

  /** Set by a loader whose result must not be stored. */
  boolean mayBeOutdated;

  boolean missed;
  boolean deleteStoredValue;
  int decodeFailureCount;

  private boolean done;
  private @Nullable V result;

  KeyLookup(String key, CacheDefinition cache) {
    this.key = key;
    this.entry = cache.createEntry(key);
  }

  boolean isDone() {
    return done;
  }

  @Nullable V getResult() {
    return result;
  }

  void complete(@Nullable V value) {
    result = value;
    done = true;
  }

  /** Completes this lookup, unless the codec fails. */
  void decodeResult(Codec<V> codec, byte @Nullable [] bytes) {
    try {
      complete(bytes == null ? null : codec.decode(bytes));
    } catch (RuntimeException e) {
      // Omits the exception's message, which may quote the value.
      entry
          .stats()
          .recordFailure("the codec could not decode a value (" + e.getClass().getName() + ")");
      decodeFailureCount++;
      deleteStoredValue = true;
    }
  }

  /** A codec may retain its input array, so each caller decodes a copy of a shared value. */
  void decodeSharedResult(Codec<V> codec, @Nullable Reply value) {
    if (value != null) {
      byte[] bytes = value.asBytes();
      decodeResult(codec, bytes == null ? null : bytes.clone());
    }
  }

  /** Returns the script that claims the load unless the entry has a value. */
  Command<LookupResult> buildFind() {
    String ownToken = pendingFill == null ? "" : pendingFill.permit().getToken();
    boolean deleteValue = deleteStoredValue;
    deleteStoredValue = false;
    return entry.buildFind(OwnerTokens.generateToken(), ownToken, deleteValue);
  }
}
