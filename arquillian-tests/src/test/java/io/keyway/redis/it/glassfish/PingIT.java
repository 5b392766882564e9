package io.keyway.redis.it.glassfish;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.GlassFish;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Changes and pings the default factory's pool with the commands behind the console's buttons. */
@ArquillianTest
@RunAsClient
@Tag("portable")
@Tag("not-liberty")
@Tag("not-wildfly")
class PingIT {
  private static final String PING = "ping-connection-pool redis";

  private final GlassFish server = ((ManagedGlassFish) ServerEnvironment.server()).fixture();

  @AfterEach
  void restore() {
    ServerEnvironment.redeployAdapter(redis().url());
  }

  @Test
  void aPingGivesEachCauseUntilItPassesAndFailsAgainOnceRedisStops() {
    try (RedisServer dedicatedRedis = RedisServer.builder().tls().start()) {
      set("url", dedicatedRedis.url().replace("//", "//shop:s3cret@"));
      set("commandTimeout", "30");
      assertPingFailsWith("commandTimeout must be");

      set("commandTimeout", "30s");
      assertPingFailsWith("certificate");

      set("tlsCertificateAuthority", Certificates.authority().toString());
      assertPingFailsWith("WRONGPASS");

      dedicatedRedis.call("ACL", "SETUSER", "shop", "on", ">s3cret", "+@all");
      long pings = dedicatedRedis.countCommandCalls("ping");
      server.asadmin(PING);
      assertThat(dedicatedRedis.countCommandCalls("ping")).isEqualTo(pings + 1);

      dedicatedRedis.stop();
      assertPingFailsWith("Connection refused");
    }
  }

  @Test
  void anApplicationGetsAChangedSettingWhenItRestarts() throws Exception {
    try (RedisServer dedicatedRedis = RedisServer.start();
        Application counter = Application.deploy(Archives.war("counter", CounterServlet.class))) {
      assertThat(counter.get("count/shared?key=moved")).isEqualTo("1");

      set("url", dedicatedRedis.url());
      server.asadmin("disable counter");
      server.asadmin("enable counter");

      assertThat(counter.get("count/shared?key=moved")).isEqualTo("1");
      assertThat(dedicatedRedis.call("GET", "moved")).isEqualTo("1");
    }
  }

  private void assertPingFailsWith(String cause) {
    assertThatThrownBy(() -> server.asadmin(PING))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  private void set(String property, String value) {
    server.asadmin(
        "set \"resources.connector-connection-pool.redis.property.%s=%s\""
            .formatted(property, value));
  }
}
