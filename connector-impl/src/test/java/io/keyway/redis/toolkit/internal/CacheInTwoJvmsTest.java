package io.keyway.redis.toolkit.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

/** Cache-aside under contention from this JVM and a second one. */
@Tag("crashes")
class CacheInTwoJvmsTest {
  @AutoClose private final OtherJvm other = new OtherJvm();

  @InEach
  void twoHundredConcurrentMissesCauseOneLoad(Deployment deployment) throws Exception {
    runInBothJvms(deployment, "miss");

    assertThat(deployment.executeOnKey("GET", "misses").asLong()).isEqualTo(200);
    assertThat(deployment.executeOnKey("GET", "loads").asLong()).isOne();
  }

  @InEach
  void noStaleValueSurvivesItsInvalidation(Deployment deployment) throws Exception {
    runInBothJvms(deployment, "change");

    assertChangedAndCached(deployment);
  }

  @InEach
  void noneSurvivesInANearCacheEither(Deployment deployment) throws Exception {
    runInBothJvms(deployment, "change-near");

    assertChangedAndCached(deployment);
  }

  private static void assertChangedAndCached(Deployment deployment) {
    assertThat(deployment.executeOnKey("GET", "row").asLong())
        .isEqualTo(2 * CacheUser.WRITERS * CacheUser.WRITES);
    assertThat(deployment.executeOnKey("GET", "hits").asLong()).isPositive();
  }

  private void runInBothJvms(Deployment deployment, String scenario) throws Exception {
    other.start(CacheUser.class, deployment, scenario);
    new CacheUser(deployment.client(), deployment.namespace(), scenario).runScenario();
    other.awaitSuccess();
  }
}
