package io.keyway.redis.it;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.CounterBean;
import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default factory when its Redis is missing, in one way or another. */
@ArquillianTest
@Tag("portable")
@RunAsClient
class OutageIT {
  @AfterEach
  void restore() {
    ServerEnvironment.redeployAdapter(redis().url());
  }

  @Test
  void anApplicationDeploysWithoutRedisAndRecoversAfterEachRestart() throws Exception {
    try (RedisServer dedicatedRedis = RedisServer.start("--requirepass", "s3cret:pa$$w@rd")) {
      dedicatedRedis.stop();
      ServerEnvironment.redeployAdapter(
          dedicatedRedis.url().replace("//", "//:s3cret:pa$$w%40rd@"));

      try (Application counter = deployCounter()) {
        for (int outage = 0; outage < 2; outage++) {
          assertThat(counter.get("count/shared?key=n"))
              .startsWith("CONNECT_FAILED: ")
              .contains(":" + dedicatedRedis.port());

          dedicatedRedis.restart();

          assertThat(counter.get("count/shared?key=n")).isEqualTo("1");
          assertThat(counter.get("count/leased?key=n")).isEqualTo("2");
          assertThat(counter.get("count/async?key=n")).isEqualTo("3");
          dedicatedRedis.stop();
          // A call made before the adapter has seen the close is lost, not refused.
          await().until(() -> counter.get("count/sockets").equals("0"));
        }
      }
    }
    assertThat(ServerEnvironment.server().log()).doesNotContain("s3cret");
  }

  @Test
  void withoutAUrlTheArchiveDeploysAndCallsSayWhatToSet() throws Exception {
    ServerEnvironment.redeployAdapter(null);

    try (Application counter = deployCounter()) {
      assertThat(counter.get("count/shared?key=n"))
          .startsWith("INVALID_SETTINGS: ")
          .contains("redis.url", "REDIS_URL");
    }
  }

  @Test
  @Tag("wildfly")
  void aBadSettingFailsTheDeploymentAndTheLogSaysWhy() {
    String url = redis().url().replace("//", "//:s3cret@") + "?comandTimeout=2s";

    assertThatIllegalStateException().isThrownBy(() -> ServerEnvironment.redeployAdapter(url));

    assertThat(ServerEnvironment.server().log())
        .contains("commandTimeout")
        .doesNotContain("s3cret");
  }

  /** The other servers make a factory when it is first looked up. */
  @Test
  @Tag("not-wildfly")
  void aBadSettingFailsTheApplicationThatInjectsTheFactoryAndSaysWhy() {
    ServerEnvironment.redeployAdapter(
        redis().url().replace("//", "//:s3cret@") + "?comandTimeout=2s");

    assertThatIllegalStateException()
        .isThrownBy(() -> Application.deploy(Archives.war("tally", CounterBean.class)).close())
        .withMessageContaining("could not create it");
    assertThat(ServerEnvironment.server().log())
        .contains("did you mean commandTimeout")
        .doesNotContain("s3cret");
  }

  private static Application deployCounter() {
    return Application.deploy(Archives.war("counter", CounterServlet.class));
  }
}
