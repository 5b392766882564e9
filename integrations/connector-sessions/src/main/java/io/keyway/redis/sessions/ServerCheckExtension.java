package io.keyway.redis.sessions;

import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;

/**
 * Fails the deployment on a server without Undertow, which would keep sessions in its own memory.
 * The container loads this class; applications do not use it.
 */
public class ServerCheckExtension implements Extension {
  /** For the container. */
  public ServerCheckExtension() {}

  void checkServer(@Observes AfterDeploymentValidation event) {
    try {
      Class.forName("io.undertow.servlet.ServletExtension", false, getClass().getClassLoader());
    } catch (ClassNotFoundException _) {
      event.addDeploymentProblem(
          new DeploymentException(
              "connector-sessions supports only WildFly: this server would not store HTTP sessions"
                  + " in Redis. Remove connector-sessions from the application."));
    }
  }
}
