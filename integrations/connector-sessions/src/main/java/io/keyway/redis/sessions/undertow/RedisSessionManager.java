package io.keyway.redis.sessions.undertow;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.sessions.store.SessionIds;
import io.keyway.redis.sessions.store.SessionSettings;
import io.keyway.redis.sessions.store.SessionStore;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.ExtensionContext;
import io.undertow.server.HttpServerExchange;
import io.undertow.server.session.Session;
import io.undertow.server.session.SessionConfig;
import io.undertow.server.session.SessionListener;
import io.undertow.server.session.SessionListener.SessionDestroyedReason;
import io.undertow.server.session.SessionListeners;
import io.undertow.server.session.SessionManager;
import io.undertow.server.session.SessionManagerStatistics;
import io.undertow.servlet.api.Deployment;
import io.undertow.servlet.api.DeploymentInfo;
import io.undertow.servlet.handlers.ServletRequestContext;
import io.undertow.util.AttachmentKey;
import jakarta.enterprise.inject.spi.CDI;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One deployment's session manager. */
final class RedisSessionManager implements SessionManager {
  private static final System.Logger LOG = System.getLogger(RedisSessionManager.class.getName());

  /** The extensions in a deployment's name, such as {@code company.ear.portal.war}. */
  private static final Pattern ARCHIVE_SUFFIX = Pattern.compile("\\.[we]ar(?=\\.|$)");

  final Deployment deployment;
  final SessionStore store;
  final SessionListeners listeners = new SessionListeners();

  private final AttachmentKey<RequestSessions> requestKey;
  private final SessionSettings settings;
  private volatile int defaultTimeout;
  private volatile @Nullable ExpiryScheduler scheduler;

  RedisSessionManager(Deployment deployment, AttachmentKey<RequestSessions> requestKey) {
    this.deployment = deployment;
    this.requestKey = requestKey;
    DeploymentInfo info = deployment.getDeploymentInfo();
    var application = ApplicationSettings.of(info.getClassLoader());
    settings = SessionSettings.of(application, buildName(info, application));
    var qualifier =
        RedisFactory.Literal.of(
            application.find("keyway.sessions.factory").orElse(RedisFactory.DEFAULT));
    ExtensionContext context =
        callInContext(
            deployment,
            () ->
                ExtensionContext.of(
                    CDI.current().select(RedisConnectionFactory.class, qualifier).get()));
    store = new SessionStore(context, settings, info.getClassLoader());
  }

  /** Follows the archive's name, since Weld finds a stored bean only under the same one. */
  private static String buildName(DeploymentInfo info, ApplicationSettings application) {
    String archive =
        application
            .find("keyway.application.name")
            .orElseGet(() -> ARCHIVE_SUFFIX.matcher(info.getDeploymentName()).replaceAll(""));
    String host =
        Set.of("default-host", "localhost").contains(info.getHostName())
            ? ""
            : "." + info.getHostName();
    return archive
        + host
        + (info.getContextPath().equals("/" + archive) ? "" : info.getContextPath());
  }

  private static <T> T callInContext(Deployment deployment, Supplier<T> task) {
    try {
      return deployment.<T, Object>createThreadSetupAction((_, _) -> task.get()).call(null, null);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("cannot enter the application's context", e);
    }
  }

  @Override
  public void start() {
    Consumer<Runnable> inContext =
        task ->
            callInContext(
                deployment,
                () -> {
                  task.run();
                  return true;
                });
    scheduler =
        new ExpiryScheduler(
            store, settings, deployment::getDeploymentState, inContext, this::removeIfExpired);
  }

  /** Destroys no session, since the other nodes and the next deployment continue them. */
  @Override
  public void stop() {
    store.markStopping();
    ExpiryScheduler running = scheduler;
    if (running != null) {
      running.close();
    }
  }

  private void removeIfExpired(String key) {
    var session = new RedisSession(this, null, "");
    store.removeIfExpired(
        key,
        session,
        handle -> {
          session.attach(handle);
          try {
            listeners.sessionDestroyed(session, null, SessionDestroyedReason.TIMEOUT);
          } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "A listener of an expired HTTP session failed", e);
          }
        });
  }

  @Override
  public Session createSession(HttpServerExchange exchange, SessionConfig config) {
    // Undertow leaves a requested id only if another application's session has it.
    String requestedId = config.findSessionId(exchange);
    String id = store.isAvailable(requestedId) ? requestedId : SessionIds.createId();
    RequestSessions request = RequestSessions.of(exchange, requestKey);
    var session = new RedisSession(this, request, id);
    session.attach(store.createSession(id, defaultTimeout, session));
    request.addSession(session);
    config.setSessionId(exchange, id);
    listeners.sessionCreated(session, exchange);
    return session;
  }

  @Override
  public @Nullable Session getSession(HttpServerExchange exchange, SessionConfig config) {
    RequestSessions request = RequestSessions.of(exchange, requestKey);
    RedisSession session = request.getCurrentSession();
    if (session == null) {
      String id = config.findSessionId(exchange);
      if (!SessionIds.isWellFormed(id)) {
        return null;
      }
      session = new RedisSession(this, request, id);
      request.addSession(session);
    }
    return session.isPresent() ? session : null;
  }

  @Override
  public @Nullable Session getSession(@Nullable String id) {
    if (id == null) {
      return null;
    }
    ServletRequestContext context = ServletRequestContext.current();
    RequestSessions request =
        context == null ? null : context.getExchange().getAttachment(requestKey);
    RedisSession current = request == null ? null : request.getCurrentSession();
    if (current != null && current.hasId(id)) {
      return current.isPresent() ? current : null;
    }
    var session = new RedisSession(this, null, id);
    try {
      return session.probe() ? session : null;
    } catch (RedisException e) {
      if (context == null || request != null) {
        throw e;
      }
      return null; // Undertow asks for another application, whose request must not fail.
    }
  }

  @Override
  public String getDeploymentName() {
    return deployment.getDeploymentInfo().getDeploymentName();
  }

  @Override
  public void registerSessionListener(SessionListener listener) {
    listeners.addSessionListener(listener);
  }

  @Override
  public void removeSessionListener(SessionListener listener) {
    listeners.removeSessionListener(listener);
  }

  @Override
  public void setDefaultSessionTimeout(int seconds) {
    defaultTimeout = seconds;
  }

  @Override
  public Set<String> getTransientSessions() {
    return Set.of();
  }

  /** No session belongs to this node. */
  @Override
  public Set<String> getActiveSessions() {
    return Set.of();
  }

  @Override
  public Set<String> getAllSessions() {
    return Set.of();
  }

  @Override
  public @Nullable SessionManagerStatistics getStatistics() {
    return null;
  }
}
