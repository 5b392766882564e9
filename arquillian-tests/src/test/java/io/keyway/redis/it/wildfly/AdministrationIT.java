package io.keyway.redis.it.wildfly;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.util.HashSet;
import java.util.Set;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Changes and tests the default factory through the management API, as the console and CLI do. */
@ArquillianTest
@RunAsClient
class AdministrationIT {
  private static final String FACTORY =
      "/deployment=redis.rar/subsystem=resource-adapters/ironjacamar=ironjacamar"
          + "/resource-adapter=redis.rar/connection-definitions=java\\:\\/eis\\/redis";

  /** Without these arguments, WildFly refuses to test a pool that has one part for each login. */
  private static final String TEST_POOL =
      FACTORY + ":test-connection-in-pool(user-name=unused,password=unused)";

  private final Management management = ((ManagedWildFly) ServerEnvironment.server()).management();
  private final Set<String> changed = new HashSet<>();

  @AfterEach
  void restore() {
    changed.forEach(name -> ServerEnvironment.server().setSystemProperty(name, null));
    ServerEnvironment.redeployAdapter(redis().url());
  }

  @Test
  void aTestGivesEachCauseUntilItPassesAndFailsAgainOnceRedisStops() {
    try (RedisServer dedicatedRedis = RedisServer.builder().tls().start()) {
      dedicatedRedis.call("ACL", "SETUSER", "shop", "on", ">right-s3cret", "+@all");
      set("url", dedicatedRedis.url().replace("//", "//shop:wrong-s3cret@"));
      set("commandTimeout", "30");
      assertThatThrownBy(this::redeploy).hasMessageContaining("commandTimeout must be");

      set("commandTimeout", "30s");
      redeploy();
      assertTestsFailWith("certificate");

      set("tlsCertificateAuthority", Certificates.authority().toString());
      redeploy();
      assertTestsFailWith("WRONGPASS");

      set("password", "right-s3cret");
      redeploy();
      assertTestsPass(dedicatedRedis);
      assertTestsPass(dedicatedRedis); // The pool now has a connection.

      dedicatedRedis.stop();
      assertThatThrownBy(() -> management.run(TEST_POOL))
          .hasMessageContaining(dedicatedRedis.address());
      assertTestsFailWith("Connection refused");
    }
    assertThat(ServerEnvironment.server().log()).doesNotContain("-s3cret");
  }

  @Test
  void aRunningApplicationGetsAChangedSettingWithoutAReload() throws Exception {
    try (RedisServer dedicatedRedis = RedisServer.start();
        Application counter = Application.deploy(Archives.war("counter", CounterServlet.class))) {
      set("port", String.valueOf(dedicatedRedis.port()));
      set("database", "3");
      redeploy();

      assertThat(counter.get("count/shared?key=n")).isEqualTo("1");
      assertThat(dedicatedRedis.info("keyspace")).containsOnlyKeys("db3");
      assertThat(management.run(":read-attribute(name=server-state)").asString())
          .isEqualTo("running");
    }
  }

  private void assertTestsPass(RedisServer server) {
    long pings = server.countCommandCalls("ping");
    management.run(TEST_POOL);
    assertThat(connectionTest()).isEqualTo("Passed: " + server.address() + "/0 answered PING");
    assertThat(server.countCommandCalls("ping")).isEqualTo(pings + 2);
  }

  private void assertTestsFailWith(String cause) {
    assertThatThrownBy(() -> management.run(TEST_POOL))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
    assertThat(connectionTest()).startsWith("Failed: ").contains(cause).doesNotContain("s3cret");
  }

  private String connectionTest() {
    return management
        .run(FACTORY + "/statistics=extended:read-attribute(name=ConnectionTest)")
        .asString();
  }

  private void set(String setting, String value) {
    String name = "keyway.default." + setting;
    changed.add(name);
    ServerEnvironment.server().setSystemProperty(name, value);
  }

  private void redeploy() {
    management.run("/deployment=redis.rar:redeploy");
  }
}
