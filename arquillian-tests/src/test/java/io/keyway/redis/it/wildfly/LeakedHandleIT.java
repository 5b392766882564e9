package io.keyway.redis.it.wildfly;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.it.app.CounterServlet;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.Test;

@ArquillianTest
@RunAsClient
class LeakedHandleIT {
  @Test
  void handlesThatWereNeverClosedReturnToThePoolAtUndeploy() throws Exception {
    ServerEnvironment.redeployAdapter(redis().url());
    // The second deployment can borrow only if the first one's handles have returned.
    for (int round = 1; round <= 2; round++) {
      try (Application counter =
          Application.deploy(Archives.war("counter", CounterServlet.class))) {
        assertThat(counter.get("count/whole-pool?key=whole-pool")).isEqualTo("1024");
      }
    }
  }
}
