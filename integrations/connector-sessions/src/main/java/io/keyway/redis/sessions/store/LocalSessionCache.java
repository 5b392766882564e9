package io.keyway.redis.sessions.store;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A node's sessions: all that are in use, and the most recently used others up to a size limit. */
final class LocalSessionCache {
  private final long maxBytes;

  // Guarded by this.
  private final Map<String, LocalSession> inUse = new HashMap<>();
  private final LinkedHashMap<String, LocalSession> idle = new LinkedHashMap<>();
  private long idleBytes;

  LocalSessionCache(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Returns the node's copy, which may be empty. The caller must {@link #release} it. */
  synchronized LocalSession acquire(String key) {
    LocalSession session = inUse.get(key);
    if (session == null) {
      session = idle.remove(key);
      if (session == null) {
        session = new LocalSession(key);
      }
      idleBytes -= session.cachedBytes;
      inUse.put(key, session);
    }
    session.handleCount.incrementAndGet();
    return session;
  }

  /** Keeps what the node has under {@code key} from the session that is about to be created. */
  synchronized void clearKey(String key) {
    inUse.remove(key);
    LocalSession removed = idle.remove(key);
    idleBytes -= removed == null ? 0 : removed.cachedBytes;
  }

  synchronized void release(LocalSession session) {
    if (session.handleCount.decrementAndGet() > 0
        || !inUse.remove(session.key, session)
        || !session.persistent) {
      return;
    }
    session.cachedBytes = session.estimatedBytes;
    idleBytes += session.cachedBytes;
    idle.put(session.key, session);
    while (idleBytes > maxBytes) {
      idleBytes -= idle.pollFirstEntry().getValue().cachedBytes;
    }
  }

  /** Keeps an acquired session from later callers of {@link #acquire}. */
  synchronized void evict(LocalSession session) {
    inUse.remove(session.key, session);
  }

  synchronized List<LocalSession> listSessionsInUse() {
    return List.copyOf(inUse.values());
  }
}
