package io.keyway.redis.sessions.undertow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.sessions.store.SessionSettings;
import io.keyway.redis.sessions.store.SessionStore;
import io.undertow.servlet.api.DeploymentManager.State;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Ends expired sessions, and keeps those of long requests from expiring. It owns two threads. */
final class ExpiryScheduler implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(ExpiryScheduler.class.getName());
  private static final long TOUCH_INTERVAL_MILLIS = 250;
  private static final long STOP_TIMEOUT_SECONDS = 10;

  private final SessionStore store;
  private final Supplier<State> deploymentState;
  private final Consumer<String> remover;
  private final ScheduledExecutorService executor;

  /** Whether the previous scan failed, so that an outage is logged once. Only scans use it. */
  private boolean failing;

  /** {@code remover} takes a key from {@link SessionStore#findDueKeys}. */
  ExpiryScheduler(
      SessionStore store,
      SessionSettings settings,
      Supplier<State> deploymentState,
      Consumer<Runnable> inContext,
      Consumer<String> remover) {
    this.store = store;
    this.deploymentState = deploymentState;
    this.remover = remover;
    executor =
        Executors.newScheduledThreadPool(
            2,
            Thread.ofPlatform()
                .name("keyway-sessions-" + settings.name() + "-", 1)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .factory());
    long interval = Math.max(1, settings.expiryInterval().toMillis());
    var _ =
        executor.scheduleWithFixedDelay(
            () -> runIfStarted(() -> inContext.accept(this::scan)),
            interval,
            interval,
            MILLISECONDS);
    var _ =
        executor.scheduleWithFixedDelay(
            () -> runIfStarted(store::touchSessionsInUse),
            TOUCH_INTERVAL_MILLIS,
            TOUCH_INTERVAL_MILLIS,
            MILLISECONDS);
  }

  /** Undertow undeploys an application that fails to start without stopping its session manager. */
  private void runIfStarted(Runnable task) {
    try {
      switch (deploymentState.get()) {
        case STARTED -> task.run();
        case DEPLOYED -> {} // The application is still starting.
        case UNDEPLOYED -> executor.shutdown();
      }
    } catch (RuntimeException | Error e) { // It would cancel the periodic task.
      LOG.log(Level.ERROR, "A task that expires HTTP sessions failed", e);
    }
  }

  private void scan() {
    List<Throwable> failures = new ArrayList<>();
    try {
      List<String> keys;
      do {
        keys = store.findDueKeys(failures::add);
        Collections.shuffle(keys); // Nodes that scan together then share the work.
        keys.stream().takeWhile(_ -> !executor.isShutdown()).forEach(remover);
      } while (!keys.isEmpty() && failures.isEmpty() && !executor.isShutdown());
    } catch (RedisException e) {
      failures.add(e);
    }
    if (!failures.isEmpty() && !failing) {
      LOG.log(
          Level.WARNING,
          "Listeners of expired HTTP sessions are delayed: {0}",
          failures.getFirst().getMessage());
    }
    failing = !failures.isEmpty();
  }

  /** Lets running listeners finish, since no other node would run them again. */
  @Override
  public void close() {
    executor.shutdown();
    try {
      if (!executor.awaitTermination(STOP_TIMEOUT_SECONDS, SECONDS)) {
        LOG.log(
            Level.WARNING,
            "Interrupting a session listener that is still running {0}s after undeployment began",
            STOP_TIMEOUT_SECONDS);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      executor.shutdownNow();
    }
  }
}
