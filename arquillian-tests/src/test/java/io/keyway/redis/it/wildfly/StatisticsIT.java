package io.keyway.redis.it.wildfly;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.app.Factories;
import io.keyway.redis.it.app.MBeanReader;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.injection.DefiningEjb;
import io.keyway.redis.it.messaging.BitmapListenerBean;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.dmr.ModelNode;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an operator sees through JMX, in WildFly's statistics and in its log. */
@ArquillianTest
@RunAsClient
class StatisticsIT {
  private final Management management = ((ManagedWildFly) ServerEnvironment.server()).management();
  private Application console;

  @BeforeEach
  void deployConsole() {
    console =
        Application.deploy(
            ShrinkWrap.create(WebArchive.class, "jmx.war").addClass(MBeanReader.class));
  }

  @AfterEach
  void undeployConsole() {
    console.close();
  }

  @Test
  void aFactoryReportsItsStatisticsAndOutageFromDeploymentToUndeployment() throws Exception {
    try (RedisServer dedicatedRedis =
        RedisServer.start("--user", "shop", "on", ">hush-hush", "~*", "+@all")) {
      ServerEnvironment.redeployAdapter(dedicatedRedis.url().replace("//", "//shop:hush-hush@"));
      assertThat(readMBeanAttributes())
          .contains(
              "eis/redis Servers=" + dedicatedRedis.address() + "/0",
              "eis/redis SharedSockets=0",
              Factories.ONE_LEASE + " Servers=" + redis().address() + "/0");

      try (Application counter =
          Application.deploy(
              Archives.war("counter", CounterServlet.class, BitmapListenerBean.class))) {
        assertJmxMatchesWildFlyStatistics(counter);
        assertConsumerTotals(dedicatedRedis);
        assertOutageIsLoggedOnce(counter, dedicatedRedis);
      }
      assertThat(readMBeanAttributes()).noneMatch(line -> line.contains("hush"));

      ServerEnvironment.undeployAdapter();
      assertThat(readMBeanAttributes()).isEmpty();
    } finally {
      ServerEnvironment.redeployAdapter(redis().url());
    }
  }

  private void assertJmxMatchesWildFlyStatistics(Application counter) throws Exception {
    for (String mode : List.of("shared", "leased", "leased", "leaked")) {
      counter.get("count/" + mode + "?key=n");
    }
    await().until(() -> readMBeanAttributes().contains("eis/redis Resets=2"));

    assertThat(readMBeanAttributes())
        .contains("eis/redis Leased=1")
        .doesNotContain("eis/redis LatencyP99Micros=0");
    for (String line : readMBeanAttributes()) {
      String[] attribute = line.split("[ =]", 3);
      if (attribute[0].equals("eis/redis")) {
        assertThat(readStatistic(0, attribute[1]).asString()).as(line).isEqualTo(attribute[2]);
      }
    }
    String added = Factories.ONE_LEASE.replace('/', '-');
    String other = getDocumentedCommand(1).replaceAll("=(keyway|sessions)/", "=" + added + "/");
    assertThat(management.run(other).get("Name").asString()).isEqualTo(Factories.ONE_LEASE);
  }

  private void assertConsumerTotals(RedisServer dedicatedRedis) throws Exception {
    await().until(() -> readStatistic(2, "Connected").asInt() == 1);
    dedicatedRedis.call("XADD", "numbers", "*", "n", "1");
    await().until(() -> readStatistic(2, "Delivered").asInt() == 1);

    assertThat(readStatistic(2, "Consumers").asInt()).isEqualTo(1);
    assertThat(readStatistic(2, "Lag").asInt()).isZero();
  }

  private void assertOutageIsLoggedOnce(Application counter, RedisServer dedicatedRedis)
      throws Exception {
    int before = ServerEnvironment.server().log().length();
    dedicatedRedis.stop();
    for (int call = 0; call < 10; call++) {
      assertThat(counter.get("count/shared?key=n")).startsWith("CONNECT");
    }
    dedicatedRedis.restart();
    assertThat(counter.get("count/shared?key=n")).isEqualTo("1");

    assertThat(ServerEnvironment.server().log().substring(before))
        .containsOnlyOnce("Redis is unreachable")
        .containsOnlyOnce("Redis at " + dedicatedRedis.address() + " is reachable again");
  }

  @Test
  void withAnEmptyPoolWildFlyDoesNotLogEachCallOfAnOutage() throws Exception {
    try (RedisServer dedicatedRedis = RedisServer.start()) {
      dedicatedRedis.stop();
      ServerEnvironment.redeployAdapter(dedicatedRedis.url());
      int before = ServerEnvironment.server().log().length();
      try (Application counter =
          Application.deploy(Archives.war("counter", CounterServlet.class))) {
        assertOutageIsLoggedOnce(counter, dedicatedRedis);
      }
      assertThat(ServerEnvironment.server().log().substring(before))
          .containsOnlyOnce("IJ000604: Throwable");
    } finally {
      ServerEnvironment.redeployAdapter(redis().url());
    }
  }

  @Test
  void theMBeanOfAnApplicationDefinedFactoryIsUnregisteredAtUndeploy() throws Exception {
    String defined = "app/redis/own ";
    try (Application defining = Application.deploy(Archives.war("defining", DefiningEjb.class))) {
      assertThat(readMBeanAttributes()).contains(defined + "Servers=" + redis().address() + "/3");
    } finally {
      redis().call("EVAL", "redis.call('SELECT', 3) return redis.call('DEL', 'defined')", "0");
    }
    assertThat(readMBeanAttributes()).noneMatch(line -> line.startsWith(defined)).isNotEmpty();
  }

  private ModelNode readStatistic(int command, String attribute) throws Exception {
    return management.run(
        getDocumentedCommand(command).replaceFirst("name=\\w+", "name=" + attribute));
  }

  private static String getDocumentedCommand(int index) throws Exception {
    return DocumentedCommands.readUnderHeading("WildFly's statistics").get(index);
  }

  private List<String> readMBeanAttributes() throws Exception {
    return console.get("factories").lines().toList();
  }
}
