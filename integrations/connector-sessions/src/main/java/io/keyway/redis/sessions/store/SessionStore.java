package io.keyway.redis.sessions.store;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.ExtensionContext;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One application's sessions, as one node sees them. It is thread-safe, and owns no thread. */
public final class SessionStore {
  private static final System.Logger LOG = System.getLogger(SessionStore.class.getName());

  final SessionRepository repository;
  final AttributeCodec codec;
  final LocalSessionCache cache;
  final ClassLoader loader;
  final AttributeVersions versions = new AttributeVersions(System.currentTimeMillis());
  final int maxBytes;
  final Duration lockTimeout;

  /** Once set, a failure to deserialize may be due to the undeployment, and ends no session. */
  volatile boolean stopping;

  /** Creates the store of the application that {@code loader} belongs to, without a round trip. */
  public SessionStore(ExtensionContext context, SessionSettings settings, ClassLoader loader) {
    this.repository = new SessionRepository(context, settings);
    this.codec = new AttributeCodec(loader);
    this.cache = new LocalSessionCache(settings.localBytes());
    this.loader = loader;
    this.maxBytes = settings.maxBytes();
    this.lockTimeout = context.commandTimeout();
  }

  /** Records that the application is being undeployed. Requests in flight can still finish. */
  public void markStopping() {
    stopping = true;
  }

  /** Creates a session, which the first save stores. Zero or fewer seconds mean no timeout. */
  public SessionHandle createSession(String id, int timeoutSeconds, Activation activation) {
    String key = repository.getKey(id);
    cache.clearKey(key);
    var handle = new SessionHandle(this, key, id, activation);
    handle.initializeNew(timeoutSeconds);
    return handle;
  }

  /**
   * Loads a session in one round trip. One that no longer deserializes is logged and ended.
   *
   * @param touch whether to restart the session's timeout
   * @return null if no live session has {@code id}
   * @throws RedisException if Redis failed
   */
  public @Nullable SessionHandle loadSession(String id, boolean touch, Activation activation) {
    return SessionIds.isWellFormed(id)
        ? openHandle(id, activation, handle -> handle.load(touch))
        : null;
  }

  /**
   * Loads the session that had {@code id} when a trusted caller last saw it, whatever its id is
   * now. It does not restart the timeout.
   */
  public @Nullable SessionHandle reloadSession(
      String id, long creationTime, Activation activation) {
    return openHandle(id, activation, handle -> handle.reload(creationTime));
  }

  private @Nullable SessionHandle openHandle(
      String id, Activation activation, Predicate<SessionHandle> loader) {
    var handle = new SessionHandle(this, repository.getKey(id), id, activation);
    boolean found = false;
    try {
      found = loader.test(handle);
      return found ? handle : null;
    } finally {
      if (!found) {
        handle.close();
      }
    }
  }

  /** Returns whether {@link #createSession} can take over an id that another application issued. */
  public boolean isAvailable(@Nullable String id) {
    return id != null && SessionIds.isWellFormed(id) && !repository.exists(repository.getKey(id));
  }

  /**
   * Returns the keys of sessions that may have expired. An unreachable cluster node does not hide
   * those of the others.
   */
  public List<String> findDueKeys(Consumer<Throwable> onFailure) {
    List<String> keys = new ArrayList<>();
    for (CompletableFuture<List<String>> shard : repository.findDueKeys()) {
      try {
        keys.addAll(shard.join());
      } catch (CompletionException e) {
        onFailure.accept(requireNonNullElse(e.getCause(), e));
      }
    }
    return keys;
  }

  /**
   * Deletes a session from {@link #findDueKeys} if it has expired, and passes it to {@code
   * destroyer}. That happens on only one node.
   */
  public void removeIfExpired(
      String key, Activation activation, Consumer<SessionHandle> destroyer) {
    try (var handle = new SessionHandle(this, key, "", activation)) {
      handle.removeIfExpired(() -> destroyer.accept(handle));
    }
  }

  /** Restarts the timeout of each session that a request has been using for a third of it. */
  public void touchSessionsInUse() {
    for (LocalSession session : cache.listSessionsInUse()) {
      long nowNanos = System.nanoTime();
      if (session.persistent
          && session.timeout > 0
          && nowNanos - session.touchedNanos > SECONDS.toNanos(session.timeout) / 3) {
        try {
          repository.touch(session.key);
          session.touchedNanos = nowNanos;
        } catch (RedisException e) {
          LOG.log(Level.DEBUG, "The next call tries again", e);
        }
      }
    }
  }
}
