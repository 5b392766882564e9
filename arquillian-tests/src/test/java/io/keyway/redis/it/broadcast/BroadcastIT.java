package io.keyway.redis.it.broadcast;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.ManualPage;
import io.keyway.redis.it.app.Passivation;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Two deployments with one application name stand for two nodes: they share nothing but Redis. The
 * second one has the name of the first through {@code keyway.application.name}.
 */
@ArquillianTest
@Tag("portable")
@RunAsClient
class BroadcastIT {
  private static final String CHANNEL = "keyway:broadcast:prices";

  @Test
  void eventsReachEveryNodeOnceAfterTheCommitUntilUndeployment() throws Exception {
    try (Application first = deploy("prices")) {
      first.get("events/set-name?value=prices");
      try (Application second = deploy("prices-node")) {
        first.get("events/set-name");
        assertThat(countSubscribers(CHANNEL)).isEqualTo(2);
        assertEventsReachBoth(first, second);
      }
      await().until(() -> countSubscribers(CHANNEL) == 1);
      assertAnotherApplicationIsApartAndStartsWithoutASubscription(first);
    }
    await().until(() -> countSubscribers(CHANNEL) == 0);
  }

  private static void assertEventsReachBoth(Application first, Application second)
      throws Exception {
    first.get("events/roll-back?value=rolled-back");
    first.get("events/commit?value=committed");
    first.get("events/fire?value=poison");
    redis().call("PUBLISH", CHANNEL, "no envelope");
    redis().call("PUBLISH", CHANNEL, "Sjava.io.File[]\n{}");
    redis().call("PUBLISH", CHANNEL, "S" + Prices.PriceChanged.class.getName() + "[]\n{s3cret");
    assertThat(first.get("events/unencodable")).startsWith("refused");
    second.get("events/fire?value=immediate");
    second.get("events/us?value=Boston");
    second.get("events/eu?value=Oslo");
    first.get("events/async?value=later");

    awaitEvents(first, "committed", "immediate", "eu [Oslo]", "async later");
    awaitEvents(second, "committed", "immediate", "eu [Oslo]", "async later");
    assertThat(ServerEnvironment.server().log())
        .contains("Skipping undecodable broadcast events of " + Prices.PriceChanged.class.getName())
        .doesNotContain("s3cret");
  }

  private static void assertAnotherApplicationIsApartAndStartsWithoutASubscription(
      Application first) throws Exception {
    redis().call("ACL", "SETUSER", "default", "-subscribe");
    try (Application other = deploy("other-prices")) {
      redis().call("ACL", "SETUSER", "default", "+subscribe");
      await()
          .until(() ->
              redis()
                  .call("PUBSUB", "CHANNELS", "*:other-prices")
                  .equals(List.of("keyway:broadcast:other-prices")));

      first.get("events/fire?value=foreign");
      other.get("events/fire?value=own");

      awaitEvents(other, "own");
    } finally {
      redis().call("ACL", "SETUSER", "default", "+subscribe");
    }
  }

  @Test
  @Tag("wildfly")
  void inAnEarWithTwoFactoriesOfOneServerEachEventArrivesOnce() throws Exception {
    String channel = "keyway:broadcast:prices-ear";
    var ear =
        ShrinkWrap.create(EnterpriseArchive.class, "prices-ear.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsModule(
                ShrinkWrap.create(JavaArchive.class, "prices.jar")
                    .addClasses(Prices.class, SecondFactory.class))
            .addAsModule(
                ShrinkWrap.create(WebArchive.class, "prices-ear.war")
                    .addClasses(Observers.class, BroadcastServlet.class)
                    .addClasses(PassivatingServlet.class, Passivation.class));
    try (Application application = Application.deploy(ear)) {
      assertThat(countSubscribers(channel)).isEqualTo(2);

      application.get("events/commit?value=committed");
      awaitEvents(application, "committed");
      assertThat(application.get("passivated?value=passivated")).isEqualTo("fired");
      awaitEvents(application, "committed", "passivated");
      application.get("events/eu?value=Oslo");
      application.get("events/async?value=later");
      awaitEvents(application, "committed", "passivated", "eu [Oslo]", "async later");
    }
    await().until(() -> countSubscribers(channel) == 0);
  }

  @Test
  void theManualShowsTheTestedBean() {
    assertThat(ManualPage.readJavaBlocks("broadcast.md"))
        .startsWith(ManualPage.readExamples(Prices.class).getFirst());
  }

  private static Application deploy(String name) {
    return Application.deploy(
        Archives.war(name, Prices.class, Observers.class, BroadcastServlet.class));
  }

  private static long countSubscribers(String channel) {
    return (Long) ((List<?>) redis().call("PUBSUB", "NUMSUB", channel)).getLast();
  }

  private static void awaitEvents(Application node, String... expected) {
    await()
        .atMost(30, SECONDS)
        .untilAsserted(
            () -> assertThat(node.get("events/list")).isEqualTo(List.of(expected).toString()));
  }
}
