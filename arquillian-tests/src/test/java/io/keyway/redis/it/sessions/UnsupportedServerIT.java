package io.keyway.redis.it.sessions;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server that would keep sessions in its own memory refuses the jar. */
@ArquillianTest
@Tag("portable")
@Tag("not-wildfly")
@RunAsClient
class UnsupportedServerIT {
  @Test
  void theDeploymentFailsAndNamesTheJar() {
    WebArchive war =
        Archives.war("unsupported", CounterServlet.class)
            .addAsLibrary(SessionArchives.getSessionsJar());

    assertThatThrownBy(() -> Application.deploy(war))
        .hasMessageContaining("connector-sessions supports only WildFly");
  }
}
