package io.keyway.redis.sessions.store;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.sessions.store.SessionRepository.Entry;
import io.keyway.redis.sessions.store.SessionRepository.Saved;
import io.keyway.redis.sessions.store.SessionRepository.Snapshot;
import io.keyway.redis.sessions.store.SessionRepository.Update;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request's use of a session. It records which attributes the request may have changed, and
 * {@link #save} writes those that did change. It is thread-safe, and must be closed.
 */
public final class SessionHandle implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(SessionHandle.class.getName());

  private final SessionStore store;
  private final LocalSession local;
  private final Activation activation;

  /** The attributes that were set or removed, and the mutable ones that were read. */
  private final Set<String> candidateNames = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile String id;
  private volatile long created;
  private volatile long accessed;
  private volatile @Nullable Integer unsavedTimeout;

  /** Whether this handle created the session, and has not saved it. */
  private volatile boolean isNew;

  /** Whether the session has left Redis, so that nothing is saved any more. */
  private volatile boolean ended;

  private volatile boolean discarded;

  SessionHandle(SessionStore store, String key, String id, Activation activation) {
    this.store = store;
    this.local = store.cache.acquire(key);
    this.id = id;
    this.activation = activation;
  }

  void initializeNew(int timeoutSeconds) {
    isNew = true;
    created = System.currentTimeMillis();
    accessed = created;
    unsavedTimeout = timeoutSeconds;
  }

  boolean load(boolean touch) {
    return callLocked(() -> loadSnapshot(id, touch));
  }

  boolean reload(long creationTime) {
    return callLocked(() -> {
      boolean found = loadSnapshot(null, false) && created == creationTime;
      id = found ? local.id : id;
      return found;
    });
  }

  private boolean loadSnapshot(@Nullable String requiredId, boolean touch) {
    Snapshot snapshot =
        store.repository.load(local.key, requiredId, touch, local.getKnownVersions());
    local.persistent = snapshot != null;
    if (snapshot == null) {
      return false;
    }
    if (touch) {
      local.touchedNanos = System.nanoTime();
    }
    String failure = applySnapshot(snapshot);
    if (failure != null) {
      discardSession(failure);
    }
    return failure == null;
  }

  /**
   * Returns why an attribute did not deserialize, or null. It ignores what a later deployment
   * wrote: during a rolling upgrade, the old release may never ask for that attribute.
   */
  private @Nullable String applySnapshot(Snapshot snapshot) {
    List<String> failures = new ArrayList<>();
    if (snapshot.content() != null) {
      local.merge(
          snapshot.content(),
          entry -> {
            Attribute attribute = store.codec.decode(entry.name(), entry.bytes());
            if (attribute.failure != null
                && !store.versions.isFromLaterDeployment(entry.version())) {
              failures.add(attribute.failure);
            }
            return attribute;
          });
    }
    created = local.created;
    accessed = snapshot.accessed();
    return failures.isEmpty() ? null : failures.getFirst();
  }

  /** Leaves the session's listeners to the next expiry scan. */
  private void discardSession(String failure) {
    markEnded();
    if (store.stopping) {
      throw new RedisException(
          Reason.CLOSED,
          false,
          "cannot load the HTTP session: the application is being undeployed");
    }
    LOG.log(Level.WARNING, "Discarding an HTTP session because of {0}", failure);
    store.repository.expireNow(local.key);
    discarded = true;
  }

  /**
   * Returns whether {@link #getAttribute} has ended the session, since a value did not deserialize.
   */
  public boolean isDiscarded() {
    return discarded;
  }

  /** Returns the id that this handle was opened with, or has set since. */
  public String getId() {
    return id;
  }

  /** Returns the time of creation, in epoch milliseconds. */
  public long getCreationTime() {
    return created;
  }

  /** Returns the time of the previous request, in epoch milliseconds. */
  public long getLastAccessedTime() {
    return accessed;
  }

  /** Returns the timeout in seconds. Zero or fewer mean none. */
  public int getTimeout() {
    Integer unsaved = unsavedTimeout;
    return unsaved == null ? local.timeout : unsaved;
  }

  /** Sets the timeout in seconds, which takes effect at the next save. */
  public void setTimeout(int seconds) {
    if (seconds != getTimeout()) {
      unsavedTimeout = seconds;
    }
  }

  /** Returns whether this node has invalidated the session, or has run its expiry. */
  public boolean isInvalidated() {
    return local.invalidated;
  }

  /** Returns the value, or null if there is none. */
  public @Nullable Object getAttribute(String name) {
    Attribute attribute = local.attributes.get(name);
    if (attribute == null) {
      return null;
    }
    if (attribute.failure != null && !ended) {
      discardSession(attribute.failure);
    } else if (attribute.mutable) {
      candidateNames.add(name);
    }
    return attribute.activateValue(activation);
  }

  /** Returns a copy of the attributes' names. */
  public Set<String> getAttributeNames() {
    Set<String> names = new HashSet<>();
    local.attributes.forEach((name, attribute) -> {
      if (attribute.value != null) {
        names.add(name);
      }
    });
    return names;
  }

  /**
   * Sets an attribute, and returns its previous value.
   *
   * @throws IllegalArgumentException if the value cannot be stored, or exceeds the size limit
   */
  @SuppressWarnings("ReferenceEquality") // Only a shared instance changes concurrently.
  public @Nullable Object setAttribute(String name, Object value) {
    var _ = Codec.STRING.encode(name); // Rejects an unpaired surrogate.
    Attribute previous = local.attributes.get(name);
    byte[] bytes;
    try {
      bytes = callPassivated(value, () -> store.codec.encode(name, value));
    } catch (IllegalArgumentException e) {
      if (previous == null || previous.value != value || !isConcurrentChange(e)) {
        throw e;
      }
      bytes = previous.bytes; // A parallel request may be changing it. The save checks it again.
    }
    if ((previous == null || bytes.length > previous.bytes.length)
        && computeSizeWith(name, bytes) > store.maxBytes) {
      throw new IllegalArgumentException(
          "session attribute \"%s\": cannot store a %s: %s"
              .formatted(name, value.getClass().getName(), store.repository.describeSizeLimit()));
    }
    return replaceAttribute(name, Attribute.ofAssigned(value, bytes));
  }

  private long computeSizeWith(String name, byte[] bytes) {
    long size = (long) name.length() + bytes.length;
    for (Map.Entry<String, Attribute> entry : local.attributes.entrySet()) {
      if (entry.getValue().value != null && !entry.getKey().equals(name)) {
        size += entry.getKey().length() + entry.getValue().bytes.length;
      }
    }
    return size;
  }

  /** Removes an attribute, and returns its value. */
  public @Nullable Object removeAttribute(String name) {
    return local.attributes.containsKey(name)
        ? replaceAttribute(name, Attribute.ofRemoved())
        : null;
  }

  private @Nullable Object replaceAttribute(String name, Attribute attribute) {
    Attribute previous = local.attributes.put(name, attribute);
    candidateNames.add(name);
    return previous == null ? null : previous.activateValue(activation);
  }

  /**
   * Writes what has changed, in one round trip or none. It writes nothing to a session that has
   * ended. After a failure, the changes are dropped on this node too.
   *
   * @throws IllegalArgumentException if a mutated value cannot be stored, or exceeds the size limit
   * @throws RedisException if Redis failed
   */
  public void save() {
    if (ended || (!isNew && unsavedTimeout == null && candidateNames.isEmpty())) {
      return;
    }
    var _ = callLocked(() -> writeChanges(null));
  }

  /**
   * Replaces the id at once. {@code forLogin} is for a session that is about to hold a login.
   *
   * @throws IllegalStateException if the session has ended, or another request has replaced its id
   */
  public void changeId(boolean forLogin) {
    String newId = SessionIds.createReplacement(id, forLogin);
    if (!isNew && (ended || !callLocked(() -> writeChanges(newId)))) {
      throw new IllegalStateException(
          "the HTTP session has ended, or a parallel request has changed its id");
    }
    id = newId;
  }

  /** Returns false if Redis refused the changes because the session has ended. */
  private boolean writeChanges(@Nullable String newId) {
    Map<String, Attribute> candidates = new HashMap<>();
    for (String name : candidateNames) {
      Attribute attribute = local.attributes.get(name);
      if (attribute != null && attribute.failure == null) {
        candidates.put(name, attribute);
      }
    }
    try {
      List<Entry> entries = new ArrayList<>();
      candidates
          .entrySet()
          .removeIf(each -> !addEntryIfChanged(each.getKey(), each.getValue(), entries));
      boolean changed = isNew || newId != null || unsavedTimeout != null || !entries.isEmpty();
      return !changed || writeEntries(entries, isNew ? id : newId);
    } catch (RuntimeException | Error e) {
      local.forgetAttributes(candidates.keySet());
      candidateNames.clear();
      unsavedTimeout = null;
      if (isNew) {
        markEnded();
      }
      throw e;
    } finally {
      candidates.forEach(this::settleAttribute);
    }
  }

  private void settleAttribute(String name, Attribute attribute) {
    attribute.pending = false;
    if (attribute.value == null) {
      local.attributes.remove(name, attribute);
    }
  }

  /** Returns false if a parallel request is changing the value, and so will save it later. */
  private boolean addEntryIfChanged(String name, Attribute attribute, List<Entry> entries) {
    Object value = attribute.value;
    if (value == null) {
      entries.add(Entry.ofRemoved(name));
      return true;
    }
    byte[] baseline = local.findBaseline(name);
    try {
      byte[] bytes =
          attribute.mutable
              ? callPassivated(value, () -> serializeValue(name, value, attribute, baseline))
              : attribute.bytes;
      if (!Arrays.equals(bytes, baseline)) {
        entries.add(new Entry(name, store.versions.createVersion(), bytes));
      }
      return true;
    } catch (IllegalArgumentException e) {
      if (!isConcurrentChange(e)) {
        throw e;
      }
      return false;
    }
  }

  /** Avoids the codec's read-back for bytes that have passed it. */
  private byte[] serializeValue(
      String name, Object value, Attribute attribute, byte @Nullable [] baseline) {
    byte[] expected = attribute.pending || baseline == null ? attribute.bytes : baseline;
    return AttributeCodec.matchesBaseline(value, expected)
        ? expected
        : store.codec.encode(name, value);
  }

  private boolean writeEntries(List<Entry> entries, @Nullable String newId) {
    Integer timeout = unsavedTimeout;
    var update =
        new Update(isNew, id, created, newId, timeout, store.versions.createVersion(), entries);
    Saved saved = store.repository.save(local.key, update);
    if (saved == null) {
      markEnded();
      return false;
    }
    local.recordSave(entries, saved.previousVersion(), update.version());
    created = saved.created();
    local.created = saved.created();
    local.id = requireNonNullElse(newId, local.id);
    local.timeout = requireNonNullElse(timeout, local.timeout);
    local.touchedNanos = System.nanoTime();
    local.persistent = true;
    unsavedTimeout = null;
    isNew = false;
    return true;
  }

  /**
   * Deletes the session. Of all callers on all nodes, only one runs its {@code destroyer}, which
   * can still use this handle.
   */
  public void invalidate(Runnable destroyer) {
    boolean removed = !ended && (isNew || callLocked(() -> removeSession(created)));
    destroySession(removed ? destroyer : () -> {});
  }

  void removeIfExpired(Runnable destroyer) {
    if (callLocked(() -> removeSession(null))) {
      id = local.id;
      destroySession(destroyer);
    }
  }

  private boolean removeSession(@Nullable Long expectedCreated) {
    Snapshot snapshot =
        store.repository.remove(local.key, expectedCreated, local.getKnownVersions());
    if (snapshot != null) {
      var _ = applySnapshot(snapshot);
    }
    return snapshot != null;
  }

  private void destroySession(Runnable destroyer) {
    markEnded();
    try {
      destroyer.run();
    } finally {
      local.invalidated = true;
    }
  }

  private void markEnded() {
    ended = true;
    store.cache.evict(local);
  }

  private boolean isConcurrentChange(IllegalArgumentException failure) {
    return local.handleCount.get() > 1 && AttributeCodec.suggestsConcurrentChange(failure);
  }

  private byte[] callPassivated(Object value, Supplier<byte[]> serializer) {
    activation.notifyWillPassivate(value);
    try {
      return serializer.get();
    } finally {
      activation.notifyDidActivate(value);
    }
  }

  /** Also sets the context class loader, which the container's objects need to deserialize. */
  private boolean callLocked(BooleanSupplier operation) {
    acquireLock();
    Thread thread = Thread.currentThread();
    ClassLoader previousLoader = thread.getContextClassLoader();
    try {
      thread.setContextClassLoader(store.loader);
      return operation.getAsBoolean();
    } finally {
      thread.setContextClassLoader(previousLoader);
      local.lock.unlock();
    }
  }

  private void acquireLock() {
    try {
      if (!local.lock.tryLock() && !local.lock.tryLock(store.lockTimeout.toNanos(), NANOSECONDS)) {
        store.cache.evict(local); // It may hold changes that cannot be saved.
        throw new RedisException(
            Reason.TIMEOUT,
            false,
            "cannot use the HTTP session: a parallel request did not load or save it within commandTimeout");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      store.cache.evict(local);
      throw new RedisException(
          Reason.INTERRUPTED, false, "interrupted while waiting for the HTTP session", e);
    }
  }

  /** Releases the node's copy. Call {@link #save} first. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      store.cache.release(local);
    }
  }
}
