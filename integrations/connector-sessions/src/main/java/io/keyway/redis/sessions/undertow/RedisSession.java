package io.keyway.redis.sessions.undertow;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.RedisException;
import io.keyway.redis.sessions.store.Activation;
import io.keyway.redis.sessions.store.SessionHandle;
import io.keyway.redis.sessions.store.SessionIds;
import io.undertow.server.HttpServerExchange;
import io.undertow.server.session.Session;
import io.undertow.server.session.SessionConfig;
import io.undertow.server.session.SessionListener.SessionDestroyedReason;
import io.undertow.server.session.SessionManager;
import io.undertow.servlet.handlers.ServletRequestContext;
import io.undertow.servlet.spec.HttpSessionImpl;
import jakarta.servlet.http.HttpSessionActivationListener;
import jakarta.servlet.http.HttpSessionEvent;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A session as one request sees it, in one of four states.
 *
 * <ul>
 *   <li>Deferred: the request has an id, and only the container has asked for the session.
 *   <li>Attached: it is loaded or new, and {@link RequestSessions} saves it.
 *   <li>Absent: the load found nothing. The container may still hold this object, so it acts as an
 *       empty session, and forwards to a new one from the first write.
 *   <li>Detached: the request has ended, and the application has kept the session. Each call then
 *       loads and saves it.
 * </ul>
 */
final class RedisSession implements Session, Activation {
  private final RedisSessionManager manager;

  /** Null once detached, and for an expired session. */
  private volatile @Nullable RequestSessions request;

  private volatile @Nullable SessionHandle handle;
  private volatile String id;
  private volatile boolean absent;
  private volatile boolean destroying;

  // For a detached session.
  private volatile int timeout;
  private volatile long creationTime;

  /** Thrown again, so that an error page does not wait for Redis a second time. Guarded by this. */
  private @Nullable RedisException loadFailure;

  RedisSession(RedisSessionManager manager, @Nullable RequestSessions request, String id) {
    this.manager = manager;
    this.request = request;
    this.id = id;
  }

  void attach(SessionHandle loaded) {
    id = loaded.getId();
    handle = loaded;
  }

  synchronized void detach() {
    SessionHandle current = handle;
    if (current != null) {
      recordState(current);
      absent = current.isInvalidated();
      current.close();
    }
    request = null;
    handle = null;
  }

  private void recordState(SessionHandle source) {
    id = source.getId();
    timeout = source.getTimeout();
    creationTime = source.getCreationTime();
  }

  /** A session that was loaded once stays usable after a later request has changed its id. */
  private @Nullable SessionHandle loadDetached() {
    return creationTime == 0
        ? manager.store.loadSession(id, false, this)
        : manager.store.reloadSession(id, creationTime, this);
  }

  boolean hasId(String candidate) {
    return id.equals(candidate);
  }

  /** Returns whether the session exists, or true if it is deferred and the container asks. */
  boolean isPresent() {
    if (handle == null && !absent && (request == null || Callers.isContainer())) {
      return true;
    }
    SessionHandle current = loadHandle();
    return current != null && !current.isInvalidated();
  }

  /** Returns whether a detached session exists. */
  boolean probe() {
    try (SessionHandle temporary = manager.store.loadSession(id, false, this)) {
      if (temporary != null) {
        recordState(temporary);
      }
      return temporary != null;
    }
  }

  /** Loads a deferred session. Returns null if it is absent or detached. */
  private @Nullable SessionHandle loadHandle() {
    SessionHandle current = handle;
    return current != null ? current : loadDeferred();
  }

  private synchronized @Nullable SessionHandle loadDeferred() {
    if (loadFailure != null && request != null) {
      throw loadFailure;
    }
    if (handle == null && !absent && request != null) {
      try {
        handle = manager.store.loadSession(id, true, this);
      } catch (RedisException e) {
        loadFailure = e;
        throw e;
      }
      absent = handle == null;
    }
    return handle;
  }

  void save() {
    SessionHandle current = handle;
    if (current == null || current.isInvalidated()) {
      return;
    }
    ServletRequestContext context = ServletRequestContext.current();
    if (context != null && context.isRunningInsideHandler()) {
      WeldSupport.attachNewConversation(context.getOriginalRequest());
    }
    current.save();
  }

  /**
   * Returns the session that takes this absent one's calls, or this one if it is not absent.
   *
   * @return null if there is none, and {@code create} is false
   */
  private @Nullable RedisSession findTarget(boolean create) {
    RequestSessions owner = request;
    if (owner == null || loadHandle() != null) {
      return this;
    }
    if (create && owner.getCurrentSession() == this) {
      ServletRequestContext context =
          owner.exchange.getAttachment(ServletRequestContext.ATTACHMENT_KEY);
      context.getOriginalRequest().getSession(true);
    }
    RedisSession current = owner.getCurrentSession();
    return current == this ? null : current;
  }

  private RedisSession getTarget() {
    return requireNonNull(findTarget(true));
  }

  private <T extends @Nullable Object> T callHandle(Function<SessionHandle, T> operation) {
    SessionHandle current = handle;
    RequestSessions owner = request;
    if (current != null) {
      if (current.isInvalidated()) {
        throw createInvalidException();
      }
      if (owner != null) {
        owner.recordUse();
      }
      return operation.apply(current);
    }
    try (SessionHandle temporary = absent ? null : loadDetached()) {
      if (temporary == null) {
        absent = true;
        throw createInvalidException();
      }
      T result = operation.apply(temporary);
      temporary.save();
      recordState(temporary);
      return result;
    }
  }

  private static IllegalStateException createInvalidException() {
    return new IllegalStateException("the HTTP session has been invalidated or has expired");
  }

  @Override
  public String getId() {
    return getTarget().id;
  }

  @Override
  public long getCreationTime() {
    return getTarget().callHandle(SessionHandle::getCreationTime);
  }

  @Override
  public long getLastAccessedTime() {
    return getTarget().callHandle(SessionHandle::getLastAccessedTime);
  }

  /** Undertow also calls this to test whether the session is valid, and expects the exception. */
  @Override
  public int getMaxInactiveInterval() {
    if (!isPresent()) {
      throw createInvalidException();
    }
    SessionHandle current = handle;
    return current == null ? timeout : current.getTimeout();
  }

  @Override
  public void setMaxInactiveInterval(int seconds) {
    var _ =
        getTarget()
            .callHandle(current -> {
              current.setTimeout(seconds);
              return true;
            });
  }

  /** Elytron looks for these in every request. They are set only under an id that shows it. */
  private static boolean isLoginAttribute(String name) {
    return name.startsWith("org.wildfly.")
        && (name.contains("identity") || name.contains("Identity"));
  }

  /**
   * Returns the session that may have the attribute, or null. Loads it only if the id cannot tell.
   */
  private @Nullable RedisSession findHolder(String name) {
    boolean knownAbsent =
        handle == null && !absent && !SessionIds.mayHoldLogin(id) && isLoginAttribute(name);
    return knownAbsent ? null : findTarget(false);
  }

  @Override
  public @Nullable Object getAttribute(String name) {
    RedisSession target = findHolder(name);
    return target == null ? null : target.readAttribute(name);
  }

  private @Nullable Object readAttribute(String name) {
    Object value = this.<@Nullable Object>callHandle(current -> current.getAttribute(name));
    SessionHandle current = handle;
    if (current != null && current.isDiscarded()) {
      absent = true;
      handle = null;
      current.close();
    }
    return value;
  }

  @Override
  public Set<String> getAttributeNames() {
    RedisSession target = findTarget(false);
    return target == null ? Set.of() : target.callHandle(SessionHandle::getAttributeNames);
  }

  @Override
  public @Nullable Object setAttribute(String name, @Nullable Object value) {
    return value == null ? removeAttribute(name) : getTarget().assignAttribute(name, value);
  }

  private @Nullable Object assignAttribute(String name, Object value) {
    RequestSessions owner = request;
    if (owner != null && isLoginAttribute(name) && !SessionIds.mayHoldLogin(id)) {
      if (owner.exchange.isResponseStarted()) {
        throw new IllegalStateException(
            "cannot store a login in the HTTP session after the response has committed");
      }
      replaceId(owner.exchange, manager.deployment.getServletContext().getSessionConfig(), true);
    }
    Object previous =
        this.<@Nullable Object>callHandle(current -> current.setAttribute(name, value));
    if (previous == null) {
      manager.listeners.attributeAdded(this, name, value);
    } else {
      manager.listeners.attributeUpdated(this, name, value, previous);
    }
    return previous;
  }

  @Override
  public @Nullable Object removeAttribute(String name) {
    RedisSession target = findHolder(name);
    Object previous =
        target == null
            ? null
            : target.<@Nullable Object>callHandle(current -> current.removeAttribute(name));
    if (previous != null) {
      manager.listeners.attributeRemoved(target, name, previous);
    }
    return previous;
  }

  @Override
  public String changeSessionId(HttpServerExchange exchange, SessionConfig config) {
    return getTarget().replaceId(exchange, config, Callers.isElytron());
  }

  private String replaceId(HttpServerExchange exchange, SessionConfig config, boolean forLogin) {
    String oldId = id;
    id =
        callHandle(current -> {
          current.changeId(forLogin);
          return current.getId();
        });
    config.setSessionId(exchange, id);
    manager.listeners.sessionIdChanged(this, oldId);
    return id;
  }

  @Override
  public void invalidate(@Nullable HttpServerExchange exchange) {
    RedisSession target = findTarget(false);
    if (target != null && !target.destroying) {
      target.destroySession(exchange);
    }
  }

  private void destroySession(@Nullable HttpServerExchange exchange) {
    RequestSessions owner = request;
    var _ =
        callHandle(current -> {
          handle = current; // The listeners of a detached session cannot load it any more.
          destroying = true;
          try {
            current.invalidate(() ->
                manager.listeners.sessionDestroyed(
                    this, exchange, SessionDestroyedReason.INVALIDATED));
          } finally {
            destroying = false;
            if (owner == null) {
              detach();
            } else if (exchange != null && current.isInvalidated()) {
              manager.deployment.getServletContext().getSessionConfig().clearSession(exchange, id);
            }
          }
          return true;
        });
  }

  /** {@link RequestSessions} saves earlier than this is called. */
  @Override
  public void requestDone(HttpServerExchange exchange) {}

  @Override
  public SessionManager getSessionManager() {
    return manager;
  }

  @Override
  public void notifyWillPassivate(Object value) {
    if (value instanceof HttpSessionActivationListener listener) {
      listener.sessionWillPassivate(createEvent());
    }
  }

  @Override
  public void notifyDidActivate(Object value) {
    if (value instanceof HttpSessionActivationListener listener) {
      listener.sessionDidActivate(createEvent());
    }
  }

  private HttpSessionEvent createEvent() {
    return new HttpSessionEvent(
        HttpSessionImpl.forSession(this, manager.deployment.getServletContext(), false));
  }
}
