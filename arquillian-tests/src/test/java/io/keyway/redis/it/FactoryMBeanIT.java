package io.keyway.redis.it;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.app.MBeanReader;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** JMX shows a factory on every server, whether or not it has WildFly's interfaces. */
@ArquillianTest
@RunAsClient
@Tag("portable")
class FactoryMBeanIT {
  @Test
  void aFactoryInUseHasAnMBean() throws Exception {
    try (Application watched =
        Application.deploy(Archives.war("watched", CounterServlet.class, MBeanReader.class))) {
      assertThat(watched.get("count/shared?key=watched")).isEqualTo("1");

      String attributes = watched.get("factories");

      assertThat(attributes)
          .contains(" Servers=" + redis().address() + "/0")
          .containsPattern(" RecentCalls=[1-9]");
    }
  }
}
