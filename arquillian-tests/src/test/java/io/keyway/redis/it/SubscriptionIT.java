package io.keyway.redis.it;

import static io.keyway.redis.it.app.Subscriber.CHANNEL;
import static io.keyway.redis.it.app.Subscriber.REPORT;
import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.KeepAliveTimers;
import io.keyway.redis.it.app.JvmInspectorServlet;
import io.keyway.redis.it.app.LoaderReporter;
import io.keyway.redis.it.app.Subscriber;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;

/** A subscription that an application makes through an injected factory. */
@ArquillianTest
@Tag("portable")
@RunAsClient
class SubscriptionIT {
  @Test
  void itRunsOnContainerThreadsWithTheApplicationsLoaderAndEndsAtUndeploy() throws Exception {
    var inspectorWar =
        ShrinkWrap.create(WebArchive.class, "inspector.war").addClass(JvmInspectorServlet.class);
    var subscriberWar = Archives.war("subscriber", Subscriber.class, LoaderReporter.class);
    try (Application inspector = Application.deploy(inspectorWar)) {
      Application subscriber = Application.deploy(subscriberWar);
      try (subscriber) {
        assertThat(inspector.get("watch-application?name=" + LoaderReporter.PROPERTY))
            .isEqualTo("1");

        assertThat(redis().call("PUBLISH", CHANNEL, "hello")).isEqualTo(1L);

        await().until(() -> redis().call("EXISTS", REPORT).equals(1L));
        assertThat(redis().call("LRANGE", REPORT, "0", "-1"))
            .isEqualTo(
                List.of("hello", "own loader: true", "container thread: true", "subscriptions: 1"));
        assertKeepAliveUsesHeartbeatInterval();
      }

      await().until(() -> redis().call("PUBSUB", "NUMSUB", CHANNEL).equals(List.of(CHANNEL, 0L)));
      if (ServerEnvironment.server().releasesClassLoaders()) {
        await()
            .atMost(40, SECONDS)
            .pollInterval(1, SECONDS)
            .until(() -> inspector.get("retained").equals("0"));
      }
    }
  }

  /** The socket options are in the module jdk.net, which a server may hide from deployments. */
  private static void assertKeepAliveUsesHeartbeatInterval() {
    if (OS.LINUX.isCurrentOs()) {
      await()
          .untilAsserted(() ->
              assertThat(KeepAliveTimers.listTimersTo(redis().port()))
                  .isNotEmpty()
                  .allMatch(timer -> timer.toSeconds() <= 15));
    }
  }
}
