package io.keyway.redis.jca.outbound;

import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the applications that use one factory, and closes the handles that they leave open.
 */
final class ApplicationTracker implements Consumer<ApplicationLifecycle> {
  private static final System.Logger LOG = SafeLogger.getLogger(ApplicationTracker.class.getName());

  private final Set<RedisManagedConnection> connections;

  /** Takes a live view of one factory's managed connections. */
  ApplicationTracker(Set<RedisManagedConnection> connections) {
    this.connections = connections;
  }

  /** Returns the calling application, whose end this then follows, or null if it is unknown. */
  @Nullable ApplicationLifecycle trackCaller(ClientRegistry timers) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    ApplicationLifecycle application = ApplicationLifecycle.findCurrent();
    if (application == null && WildFlyDeployment.isApplicationLoader(loader)) {
      application = ApplicationLifecycle.open(loader);
    }
    if (application != null
        && application.addCloseListener(this)
        && WildFlyDeployment.isApplicationLoader(loader)) {
      // Closing a handle takes the container's locks, so it must not run on the I/O thread.
      Runnable close = application::close;
      WildFlyDeployment.runAfterUndeploy(
          loader, timers, () -> timers.getListenerExecutor().execute(close));
    }
    return application;
  }

  @Override
  public void accept(ApplicationLifecycle application) {
    List<ConnectionHandle> leaked =
        connections.stream()
            .flatMap(connection -> connection.listHandles().stream())
            .filter(handle -> handle.isBorrowedBy(application))
            .toList();
    if (!leaked.isEmpty()) {
      LOG.log(
          Level.WARNING,
          "Closing {0} Redis connections that an undeployed application left open",
          leaked.size());
    }
    for (ConnectionHandle handle : leaked) {
      try {
        handle.discardConnection(); // A blocking command in flight must not consume an element.
      } catch (RuntimeException e) {
        LOG.log(Level.WARNING, "could not return a connection to the container's pool", e);
      }
    }
  }
}
