package io.keyway.redis.sessions.undertow;

import io.undertow.servlet.ServletExtension;
import io.undertow.servlet.api.DeploymentInfo;
import io.undertow.servlet.api.ThreadSetupHandler;
import io.undertow.util.AttachmentKey;
import jakarta.servlet.ServletContext;

/**
 * Replaces a deployment's session manager. Undertow loads this class; applications do not use it.
 */
public final class SessionServletExtension implements ServletExtension {
  /** For Undertow. */
  public SessionServletExtension() {}

  @Override
  public void handleDeployment(DeploymentInfo info, ServletContext servletContext) {
    WeldSupport.checkConfiguration(info.getClassLoader());
    AttachmentKey<RequestSessions> key = AttachmentKey.create(RequestSessions.class);
    info.setSessionManagerFactory(deployment -> new RedisSessionManager(deployment, key));
    info.setSessionPersistenceManager(null);
    info.addThreadSetupAction(
        new ThreadSetupHandler() {
          @Override
          public <T, C> Action<T, C> create(Action<T, C> action) {
            return (exchange, context) -> {
              if (exchange == null) {
                return action.call(null, context);
              }
              RequestSessions request = RequestSessions.of(exchange, key);
              request.beginAction();
              try {
                return action.call(exchange, context);
              } finally {
                request.endAction();
              }
            };
          }
        });
  }
}
