package io.keyway.redis.it.sessions;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static io.keyway.redis.it.harness.ServerEnvironment.server;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.app.JvmInspectorServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Sessions on one WildFly node. {@link TwoNodeSessionsIT} has the rest. */
@ArquillianTest
@RunAsClient
class SessionsIT {
  @Test
  void aSessionSurvivesARedeploymentWhichLeavesNoThread() throws Exception {
    var browser = new Browser(List.of(server().address() + "plain"), null);
    WebArchive war = SessionArchives.createPlainWar("plain");
    try (Application inspector =
        Application.deploy(
            ShrinkWrap.create(WebArchive.class, "inspector.war")
                .addClass(JvmInspectorServlet.class))) {
      try (Application _ = Application.deploy(war)) {
        browser.call("set?name=a&value=1");
        assertThat(browser.call("bean")).isEqualTo("1");
        assertThat(inspector.get("threads")).contains("keyway-sessions-plain");
      }
      assertThat(redis().call("KEYS", "*:sessions:plain:*").toString())
          .contains("expiry")
          .doesNotContain(browser.getSessionId());
      await()
          .untilAsserted(
              () -> assertThat(inspector.get("threads")).doesNotContain("keyway-sessions"));

      try (Application _ = Application.deploy(war)) {
        assertThat(browser.call("get?name=a")).isEqualTo("1");
        assertThat(browser.call("bean")).isEqualTo("2");
      }
    }
  }

  @Test
  void aBeansEntityManagerAndEntitySurviveARedeployment() {
    assertThat(callInTwoDeployments("persistence?tag=a")).containsExactly("[a]", "[a, a]");
  }

  @Test
  void aBeansDataSourceAndUserTransactionSurviveARedeployment() {
    assertThat(callInTwoDeployments("persistence")).containsExactly("1", "2");
  }

  private static List<String> callInTwoDeployments(String operation) {
    var browser = new Browser(List.of(server().address() + "persistence"), null);
    return Stream.generate(
            () -> {
              try (Application _ = Application.deploy(SessionArchives.createPersistenceWar())) {
                return browser.call(operation);
              }
            })
        .limit(2)
        .toList();
  }

  @Test
  void aWeldConfigurationThatWouldBreakUpgradesFailsTheDeployment() {
    WebArchive war =
        Archives.war("own-weld")
            .addAsLibrary(SessionArchives.getSessionsJar())
            .addAsResource(new StringAsset(""), "weld.properties");

    assertThatThrownBy(() -> Application.deploy(war))
        .hasMessageContaining("beanIdentifierIndexOptimization=false");
  }
}
