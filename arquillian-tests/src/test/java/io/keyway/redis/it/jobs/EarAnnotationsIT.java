package io.keyway.redis.it.jobs;

import static io.keyway.redis.it.jobs.JobsClient.sendGet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.time.Duration;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** The annotations in the modules of an EAR, with connector-cdi among its libraries. */
@ArquillianTest
public class EarAnnotationsIT {
  @Test
  public void theAnnotationsApplyInEjbAndWebModules() {
    EnterpriseArchive ear =
        ShrinkWrap.create(EnterpriseArchive.class, "jobs-ear.ear")
            .addAsLibrary(Archives.cdiJar())
            .addAsModule(ShrinkWrap.create(JavaArchive.class, "beans.jar").addClass(EarEjb.class))
            .addAsModule(
                ShrinkWrap.create(WebArchive.class, "jobs-ear.war").addClass(EarResource.class));
    String url = ServerEnvironment.server().address() + "jobs-ear/lock";

    try (Application _ = Application.deploy(ear)) {
      assertThat(sendGet(url, "Tenant", "a").body()).matches("@\\d+ \\d+ \\S+");
      assertThat(sendGet(url, "Tenant", "a").statusCode()).isEqualTo(429);
      assertThat(sendGet(url, "Tenant", "b").statusCode()).isEqualTo(200);
      await()
          .atMost(Duration.ofSeconds(30))
          .until(
              () -> ServerEnvironment.redis().call("HGET", "keyway:jobs-ear:job:report", "result"),
              "SUCCEEDED"::equals);
    }
  }
}
