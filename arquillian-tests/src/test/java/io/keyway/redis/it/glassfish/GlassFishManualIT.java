package io.keyway.redis.it.glassfish;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.GlassFish;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.it.harness.ServerEnvironment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the manual's asadmin commands, in their order, with the test's Redis as the server. */
@ArquillianTest
@RunAsClient
@Tag("portable")
@Tag("not-liberty")
@Tag("not-wildfly")
class GlassFishManualIT {
  @Test
  void everyCommandInTheManualSucceeds() throws Exception {
    GlassFish server = ((ManagedGlassFish) ServerEnvironment.server()).fixture();
    String commands =
        String.join("", ServerEnvironment.readCodeBlocks("docs/glassfish.md", "asadmin"))
            .replace("cache-1", Loopback.HOST)
            .replace(":6379", ":" + redis().port());
    ServerEnvironment.undeployAdapter();
    ServerEnvironment.server().setSystemProperty("redis.url", null);
    long hellos = redis().countCommandCalls("hello");

    try {
      commands.lines().forEach(server::asadmin);

      assertThat(redis().countCommandCalls("hello")).isGreaterThanOrEqualTo(hellos + 3);
    } finally {
      ServerEnvironment.redeployAdapter(redis().url());
    }
  }
}
