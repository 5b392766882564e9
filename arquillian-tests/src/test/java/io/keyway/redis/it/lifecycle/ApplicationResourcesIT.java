package io.keyway.redis.it.lifecycle;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.liberty.ManagedLiberty;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an application opened through JNDI ends with it, and another application's does not. */
@ArquillianTest
@Tag("portable")
@RunAsClient
class ApplicationResourcesIT {
  @Test
  void inAWar() throws Exception {
    assertResourcesEndAtUndeploy(Archives.war("leaking", LeakingServlet.class));
  }

  @Test
  void inAnEar() throws Exception {
    assertResourcesEndAtUndeploy(
        ShrinkWrap.create(EnterpriseArchive.class, "leaking.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsModule(createPlainWar()));
  }

  @Test
  @Tag("wildfly")
  void withoutConnectorCdi() throws Exception {
    assertResourcesEndAtUndeploy(
        createPlainWar().setManifest(new StringAsset("Dependencies: deployment.redis.rar\n")));
  }

  private static WebArchive createPlainWar() {
    return ShrinkWrap.create(WebArchive.class, "leaking.war").addClass(LeakingServlet.class);
  }

  private static void assertResourcesEndAtUndeploy(Archive<?> archive) throws Exception {
    // Open Liberty itself closes a request's handles when the request ends.
    int leaseCount = ServerEnvironment.server() instanceof ManagedLiberty ? 0 : 1;
    String path = "leak?lease=" + (leaseCount > 0) + "&name=";
    try (Application other = Application.deploy(Archives.war("other", LeakingServlet.class))) {
      await().untilAsserted(() -> assertThat(other.get(path + "other")).isEqualTo("" + leaseCount));
      try (Application leaking = Application.deploy(archive)) {
        assertThat(leaking.get(path + "leaking")).isEqualTo("" + 2 * leaseCount);
        assertThat(countResources("leaking")).containsExactly(1L, 1L);
      }

      await()
          .atMost(30, SECONDS)
          .untilAsserted(() -> {
            assertThat(countResources("leaking")).containsExactly(0L, 0L);
            assertThat(other.get(path + "other")).isEqualTo("" + leaseCount);
          });
      assertThat(countResources("other")).containsExactly(1L, 1L);
    }
  }

  /** Returns the numbers of subscribers and of locks. */
  private static List<Object> countResources(String name) {
    return List.of(
        ((List<?>) redis().call("PUBSUB", "NUMSUB", name)).get(1),
        redis().call("EXISTS", "keyway:lock:{" + name + "}"));
  }
}
