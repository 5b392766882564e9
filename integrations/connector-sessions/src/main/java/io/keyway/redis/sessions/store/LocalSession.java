package io.keyway.redis.sessions.store;

import io.keyway.redis.sessions.store.SessionRepository.Content;
import io.keyway.redis.sessions.store.SessionRepository.Entry;
import io.keyway.redis.sessions.store.SessionRepository.KnownVersions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A node's copy of one session. Parallel requests on the node share its attribute values, as they
 * do without Redis, and later requests reuse those whose version is still current.
 *
 * <p>Loads and saves hold {@link #lock}. Reading and setting attributes takes no lock, because a
 * save serializes objects whose monitors the application may hold.
 */
final class LocalSession {
  private static final String UNKNOWN_VERSION = "";

  /** An estimate of the heap that a session or an attribute needs beyond its serialized form. */
  private static final int OVERHEAD_BYTES = 256;

  /** What Redis has for an attribute, as far as this node knows. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Stored(String version, byte[] baseline) {}

  final String key;
  final ReentrantLock lock = new ReentrantLock();
  final Map<String, Attribute> attributes = new ConcurrentHashMap<>();

  /** The number of open handles. It changes under the monitor of {@link LocalSessionCache}. */
  final AtomicInteger handleCount = new AtomicInteger();

  /** Guarded by the monitor of {@link LocalSessionCache}. */
  long cachedBytes;

  volatile long estimatedBytes = OVERHEAD_BYTES;
  volatile int timeout;
  volatile long touchedNanos = System.nanoTime();
  volatile boolean invalidated;

  /** Whether Redis had the session at the latest load or save. */
  volatile boolean persistent;

  // Guarded by lock.
  String id = "";
  long created;
  private String version = UNKNOWN_VERSION;
  private KnownVersions knownVersions = KnownVersions.NONE;
  private final Map<String, Stored> stored = new HashMap<>();

  LocalSession(String key) {
    this.key = key;
  }

  KnownVersions getKnownVersions() {
    return knownVersions;
  }

  /** Takes over what other nodes have changed. {@code decoder} gets each changed attribute. */
  void merge(Content content, Function<Entry, Attribute> decoder) {
    Set<String> removedNames = new HashSet<>(attributes.keySet());
    Map<String, Stored> previous = new HashMap<>(stored);
    stored.clear();
    setVersion(UNKNOWN_VERSION); // In case the decoder throws.
    for (Entry entry : content.entries()) {
      Stored known = previous.get(entry.name());
      boolean isCurrent = known != null && known.version().equals(entry.version());
      stored.put(entry.name(), isCurrent ? known : replaceAttribute(entry, decoder.apply(entry)));
      removedNames.remove(entry.name());
    }
    for (String name : removedNames) {
      attributes.computeIfPresent(name, (_, current) -> current.pending ? current : null);
    }
    id = content.id();
    created = content.created();
    timeout = content.timeout();
    setVersion(content.version());
  }

  private Stored replaceAttribute(Entry entry, Attribute loaded) {
    attributes.merge(entry.name(), loaded, (current, _) -> current.pending ? current : loaded);
    return new Stored(entry.version(), loaded.bytes);
  }

  /** Returns the serialized form of the value that Redis has, or null if it is not known. */
  byte @Nullable [] findBaseline(String name) {
    Stored known = stored.get(name);
    return known == null ? null : known.baseline();
  }

  /** Records a save that replaced {@code previousVersion} by {@code newVersion}. */
  void recordSave(List<Entry> entries, String previousVersion, String newVersion) {
    for (Entry entry : entries) {
      if (entry.isRemoved()) {
        stored.remove(entry.name());
      } else {
        stored.put(entry.name(), new Stored(entry.version(), entry.bytes()));
      }
    }
    setVersion(previousVersion.equals(version) ? newVersion : UNKNOWN_VERSION);
  }

  /** Makes the next load replace these attributes by what Redis has. */
  void forgetAttributes(Set<String> names) {
    stored.keySet().removeAll(names);
    setVersion(UNKNOWN_VERSION);
  }

  private void setVersion(String newVersion) {
    version = newVersion;
    var attributeVersions = new StringJoiner(" ");
    long size = OVERHEAD_BYTES;
    for (Stored each : stored.values()) {
      attributeVersions.add(each.version());
      size += OVERHEAD_BYTES + each.baseline().length;
    }
    knownVersions = new KnownVersions(newVersion, attributeVersions.toString());
    estimatedBytes = size;
  }
}
