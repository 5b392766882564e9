package io.keyway.redis.it.liberty;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.Liberty;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Configures the manual's factories, with the test's Redis as the server. */
@ArquillianTest
@RunAsClient
@Tag("portable")
@Tag("liberty")
class LibertyManualIT {
  @Test
  void theManualsFactoriesWork() throws Exception {
    Liberty server = ((ManagedLiberty) ServerEnvironment.server()).fixture();
    String factories =
        String.join("", ServerEnvironment.readCodeBlocks("docs/liberty.md", "xml"))
            .replace("cache-1:6379", Loopback.HOST + ":" + redis().port());
    server.configure("manual", "<server>" + factories + "</server>");

    try (Application user =
        Application.deploy(Archives.war("manual", DocumentedFactoriesEjb.class))) {
      assertThat(redis().info("keyspace")).containsKeys("db1", "db2");
    } finally {
      server.unconfigure("manual");
    }
  }
}
