package io.keyway.redis.jcache.internal;

import io.keyway.redis.jcache.internal.EntryCodec.EncodedKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a cache's entries in pages, each entry once. It skips keys that cannot be decoded. */
final class EntryScan<K> {
  /** Bounds the values in memory, since a page of SCAN can have thousands of keys. */
  private static final int MAX_PAGE_SIZE = 256;

  @SuppressWarnings("ArrayRecordComponent")
  record StoredEntry<K>(EncodedKey<K> key, byte[] value) {}

  private final EntryStore store;
  private final EntryCodec<K, ?> codec;
  private final Supplier<List<String>> keyPages;

  /** SCAN can return a key again. */
  private final Set<String> seenKeys = new HashSet<>();

  private List<String> unreadKeys = List.of();
  private boolean hasSkippedEntries;

  EntryScan(EntryStore store, EntryCodec<K, ?> codec) {
    this.store = store;
    this.codec = codec;
    this.keyPages = store.scanKeys();
  }

  /** Returns an empty list at the end. */
  List<StoredEntry<K>> readNextPage() {
    List<StoredEntry<K>> entries = new ArrayList<>();
    while (entries.isEmpty()) {
      if (unreadKeys.isEmpty()) {
        unreadKeys = keyPages.get();
      }
      if (unreadKeys.isEmpty()) {
        break;
      }
      List<String> keys = unreadKeys.subList(0, Math.min(unreadKeys.size(), MAX_PAGE_SIZE));
      List<byte @Nullable []> values = store.readAll(keys);
      unreadKeys = unreadKeys.subList(keys.size(), unreadKeys.size());
      for (int i = 0; i < keys.size(); i++) {
        byte[] value = values.get(i);
        if (value != null && seenKeys.add(keys.get(i))) {
          EncodedKey<K> key = codec.decodeKey(keys.get(i), value);
          hasSkippedEntries |= key == null;
          if (key != null) {
            entries.add(new StoredEntry<>(key, value));
          }
        }
      }
    }
    return entries;
  }

  boolean hasSkippedEntries() {
    return hasSkippedEntries;
  }
}
