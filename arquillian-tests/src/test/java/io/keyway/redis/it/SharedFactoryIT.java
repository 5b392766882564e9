package io.keyway.redis.it;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Applications that share the default factory. */
@ArquillianTest
@RunAsClient
class SharedFactoryIT {
  private static final List<String> MODES = List.of("shared", "async", "leased");
  private static final int MAX_CALLS = 50_000;

  private final AtomicBoolean redeploying = new AtomicBoolean(true);

  @Test
  void twoWarsAndAnEarShareTheFactoryWhileOneIsRedeployedUnderLoad() throws Exception {
    EnterpriseArchive ear =
        ShrinkWrap.create(EnterpriseArchive.class, "suite.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsModule(
                ShrinkWrap.create(WebArchive.class, "suite.war")
                    .addClass(CounterServlet.class)
                    .addAsWebInfResource(EmptyAsset.INSTANCE, "beans.xml"));
    ExecutorService callers = Executors.newCachedThreadPool();
    try (Application stable = Application.deploy(Archives.war("stable", CounterServlet.class));
        Application suite = Application.deploy(ear)) {
      List<Future<?>> load = new ArrayList<>();
      for (String mode : MODES) {
        load.add(callers.submit(() -> incrementUntilRedeployed(stable, mode, "stable-" + mode)));
        load.add(callers.submit(() -> incrementUntilRedeployed(suite, mode, "suite-" + mode)));
      }

      try {
        for (int round = 1; round <= 3; round++) {
          try (Application redeployed =
              Application.deploy(Archives.war("redeployed", CounterServlet.class))) {
            for (String mode : MODES) {
              assertThat(redeployed.get("count/" + mode + "?key=redeployed-" + mode))
                  .isEqualTo(String.valueOf(round));
            }
          }
        }
      } finally {
        redeploying.set(false);
      }

      for (Future<?> caller : load) {
        caller.get(1, MINUTES);
      }
      // Once the leases are reset, only a shared socket has INCR as its latest command.
      await()
          .untilAsserted(() ->
              assertThat(redis().clients())
                  .filteredOn(client -> client.get("cmd").equals("incr"))
                  .hasSize(1));
    } finally {
      callers.shutdownNow();
    }
  }

  /** Each response must be the next number: no call failed, ran twice or got another's reply. */
  private Void incrementUntilRedeployed(Application application, String mode, String key)
      throws Exception {
    int calls = 0;
    do {
      assertThat(application.get("count/" + mode + "?key=" + key))
          .isEqualTo(String.valueOf(++calls));
    } while (redeploying.get() && calls < MAX_CALLS);
    return null;
  }
}
