package io.keyway.redis.it;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.app.JvmInspectorServlet;
import io.keyway.redis.it.app.LoaderReporter;
import io.keyway.redis.it.app.LockHolder;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** A lock that an application takes through an injected toolkit, and never releases. */
@ArquillianTest
@RunAsClient
class LockUndeployIT {
  @Test
  void itsRenewalEndsAtUndeployAndKeepsNothingOfTheApplication() throws Exception {
    var inspectorWar =
        ShrinkWrap.create(WebArchive.class, "inspector.war").addClass(JvmInspectorServlet.class);
    try (Application inspector = Application.deploy(inspectorWar)) {
      long renewals = redis().countCommandCalls("PEXPIRE");
      Application holder =
          Application.deploy(Archives.war("holder", LockHolder.class, LoaderReporter.class));
      try (holder) {
        assertThat(inspector.get("watch-application?name=" + LoaderReporter.PROPERTY))
            .isEqualTo("1");
        await().until(() -> redis().countCommandCalls("PEXPIRE") > renewals);
        assertThat(redis().call("EXISTS", LockHolder.KEY)).isEqualTo(1L);
      }

      await().until(() -> redis().call("EXISTS", LockHolder.KEY).equals(0L));
      assertThat(redis().call("PUBSUB", "CHANNELS", "keyway:lock:*")).isEqualTo(List.of());
      await()
          .atMost(40, SECONDS)
          .pollInterval(1, SECONDS)
          .until(() -> inspector.get("retained").equals("0"));
    }
  }
}
