package io.keyway.redis.it;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.Identity;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.app.LoaderReporter;
import io.keyway.redis.it.broadcast.BroadcastServlet;
import io.keyway.redis.it.broadcast.Observers;
import io.keyway.redis.it.broadcast.Prices;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.JvmInspector;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.messaging.BitmapListenerBean;
import io.keyway.redis.it.messaging.PatternListenerBean;
import io.keyway.redis.it.sessions.SessionArchives;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Undeploy leaves nothing: no socket, thread, MBean or class loader. GlassFish and Payara keep
 * class loaders themselves.
 */
@ArquillianTest
@Tag("portable")
@RunAsClient
class UndeployIT {
  private Application inspector;

  @BeforeEach
  void deployInspector() throws Exception {
    inspector = JvmInspector.deploy();
  }

  @AfterEach
  void undeployInspector() {
    inspector.close();
  }

  @Test
  void undeployFailsCallsInFlightRunsTheirCallbacksAndLeavesNoSocketOrThread() throws Exception {
    try (Application counter = Application.deploy(Archives.war("counter", CounterServlet.class))) {
      callInEveryMode(counter);
      assertThat(counter.get("count/leaked?key=leaked")).isEqualTo("1");
      assertThat(counter.get("count/blocked?key=in-flight")).isEqualTo("1");
      await().until(() -> redis().info("clients").get("blocked_clients").equals("1"));
      assertThat(inspector.get("threads")).contains("keyway-io");
    }

    ServerEnvironment.undeployAdapter();
    try {
      assertThat(inspector.get("property?name=in-flight")).isEqualTo("CLOSED, may have run: true");
      assertThat(inspector.get("threads")).isEmpty();
      assertThat(inspector.get("mbeans")).isEqualTo("[]");
      await().untilAsserted(() -> assertThat(redis().clients()).isEmpty());
    } finally {
      ServerEnvironment.deployAdapter();
    }
  }

  @Test
  @Tag("not-glassfish")
  @Tag("not-payara")
  void theAdaptersClassLoaderIsCollectedAfterFiveRedeployments() throws Exception {
    ServerEnvironment.redeployAdapter(redis().url());
    for (int round = 0; round < 5; round++) {
      var war =
          Archives.war(
              "counter", CounterServlet.class, BitmapListenerBean.class, PatternListenerBean.class);
      try (Application counter = Application.deploy(war)) {
        callInEveryMode(counter);
        sendToMessageDrivenBeans();
        inspector.get("watch-adapter");
        assertThat(inspector.get("retained")).isNotEqualTo("0");
      }
      ServerEnvironment.redeployAdapter(redis().url());
    }

    JvmInspector.awaitCollection(inspector);
  }

  @Test
  @Tag("not-glassfish")
  @Tag("not-payara")
  void anApplicationsClassLoaderIsCollectedThoughItsCallsStartedTheAdaptersThreads()
      throws Exception {
    assertAnApplicationIsCollected(redis().url());
  }

  @Test
  @Tag("not-glassfish")
  @Tag("not-payara")
  void bothClassLoadersAreCollectedWithMutualTls() throws Exception {
    Identity client = Certificates.rsaClient();
    try (RedisServer secure = RedisServer.builder().mutualTls().start()) {
      assertAnApplicationIsCollected(
          secure.url()
              + "?connectTimeout=1m&commandTimeout=1m&tlsCertificateAuthority="
              + Certificates.authority()
              + "&tlsCertificateFile="
              + client.certificate()
              + "&tlsPrivateKeyFile="
              + client.pkcs8Key());
      inspector.get("watch-adapter");
    } finally {
      ServerEnvironment.redeployAdapter(redis().url());
    }
    JvmInspector.awaitCollection(inspector);
  }

  @Test
  @Tag("wildfly")
  void theClassLoaderOfAnApplicationWithSessionsIsCollected() throws Exception {
    try (Application application =
        Application.deploy(
            SessionArchives.createPlainWar("plain").addClass(LoaderReporter.class))) {
      inspector.get("watch-application?name=" + LoaderReporter.PROPERTY);
      assertThat(application.get("do/bean")).isEqualTo("1");
    }

    JvmInspector.awaitCollection(inspector);
  }

  @Test
  @Tag("wildfly")
  void anApplicationsClassLoaderIsCollectedAfterBroadcastEvents() throws Exception {
    var war =
        Archives.war(
            "prices", Prices.class, Observers.class, BroadcastServlet.class, LoaderReporter.class);
    try (Application prices = Application.deploy(war)) {
      assertThat(inspector.get("watch-application?name=" + LoaderReporter.PROPERTY)).isEqualTo("1");
      prices.get("events/commit?value=committed");
      prices.get("events/async?value=later");
      await().until(() -> prices.get("events/list").equals("[committed, async later]"));
    }

    JvmInspector.awaitCollection(inspector);
  }

  private void assertAnApplicationIsCollected(String url) throws Exception {
    ServerEnvironment.redeployAdapter(url);
    try (Application counter =
        Application.deploy(Archives.war("counter", CounterServlet.class, LoaderReporter.class))) {
      assertThat(inspector.get("watch-application?name=" + LoaderReporter.PROPERTY)).isEqualTo("1");
      callInEveryMode(counter);
      // Sequential calls from one thread make that application thread run the event loop.
      assertThat(counter.get("count/many?key=undeploy")).containsOnlyDigits();
      assertThat(inspector.get("retained")).isEqualTo("1");
    }

    JvmInspector.awaitCollection(inspector);
    assertThat(inspector.get("threads")).contains("keyway-io");
  }

  private static void sendToMessageDrivenBeans() {
    redis().call("PUBLISH", "news", "hello");
    redis().call("XADD", BitmapListenerBean.STREAM, "*", "n", "0");
    await().until(() -> redis().call("DEL", BitmapListenerBean.BITMAP_KEY).equals(1L));
  }

  private static void callInEveryMode(Application counter) throws Exception {
    for (String mode : List.of("shared", "async", "new-thread", "leased", "near")) {
      assertThat(counter.get("count/" + mode + "?key=undeploy")).containsOnlyDigits();
    }
  }
}
