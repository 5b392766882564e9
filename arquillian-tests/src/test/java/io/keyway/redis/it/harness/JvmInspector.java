package io.keyway.redis.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.app.JvmInspectorServlet;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/**
 * Finds class loader leaks of applications that serve requests, with {@link JvmInspectorServlet}.
 */
public final class JvmInspector {
  private JvmInspector() {}

  /** Deploys the servlet. Call it before the inspected application's first request. */
  public static Application deploy() throws Exception {
    Application inspector =
        Application.deploy(
            ShrinkWrap.create(WebArchive.class, "inspector.war")
                .addClass(JvmInspectorServlet.class));
    occupyRequestThreads(inspector);
    return inspector;
  }

  /** Waits until all class loaders that {@code inspector} tracks have been collected. */
  public static void awaitCollection(Application inspector) throws Exception {
    occupyRequestThreads(inspector);
    await()
        .atMost(Duration.ofSeconds(40))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> assertThat(inspector.get("retained")).isEqualTo("0"));
  }

  /**
   * A request thread retains its first and its latest request, whatever the application. This makes
   * those the inspector's, while the threads that called Keyway stay alive.
   */
  private static void occupyRequestThreads(Application inspector) throws Exception {
    ExecutorService callers = Executors.newCachedThreadPool();
    try {
      Callable<String> awaitBarrier = () -> inspector.get("barrier");
      for (Future<String> arrival :
          callers.invokeAll(
              Collections.nCopies(JvmInspectorServlet.BARRIER_PARTIES, awaitBarrier))) {
        assertThat(arrival.get()).containsOnlyDigits();
      }
    } finally {
      callers.shutdownNow();
    }
  }
}
