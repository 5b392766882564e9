package io.keyway.redis.toolkit.internal;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.OnceGuard.Claim;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;

class OnceGuardTest {
  private static OnceGuard guard(Toolkit toolkit) {
    return toolkit.onceGuard("pay", ofHours(1));
  }

  @InEach
  void oneOfManySubmissionsIsFirst(Deployment deployment) {
    var claims =
        ConcurrentCallers.runAll(
            16,
            i -> guard(i % 2 == 0 ? deployment.toolkit() : deployment.otherToolkit()).claim("17"));

    assertThat(claims).filteredOn(Claim::isFirst).hasSize(1);
    assertThat(claims).allMatch(claim -> claim.earlierResult().isEmpty());
    assertThat(guard(deployment.toolkit()).claim("18").isFirst()).isTrue();
  }

  @InEach
  void laterSubmissionsGetTheResultWhichIsFinal(Deployment deployment) {
    OnceGuard guard = guard(deployment.toolkit());
    for (String result : new String[] {"", "pending receipt\nü"}) {
      Claim first = guard.claim("id" + result.length());

      assertThat(first.complete(result)).isTrue();
      assertThat(first.complete("another")).isFalse();
      assertThat(first.release()).isFalse();

      Claim repeat = guard.claim("id" + result.length());
      assertThat(repeat.isFirst()).isFalse();
      assertThat(repeat.earlierResult()).contains(result);
      assertThatIllegalStateException().isThrownBy(repeat::release);
      assertThatIllegalStateException().isThrownBy(() -> repeat.complete("mine"));
    }
    assertThat(deployment.executeOnKey("GET", "once:{pay:id0}").asString()).matches("@\\d+ done ");
    assertThat(deployment.readRemainingTime("once:{pay:id0}")).isBetween(ofMinutes(55), ofHours(1));
  }

  @InEach
  void aReleasedIdCanBeSubmittedAgain(Deployment deployment) {
    assertThat(guard(deployment.toolkit()).claim("17").release()).isTrue();

    assertThat(guard(deployment.toolkit()).claim("17").isFirst()).isTrue();
  }

  @InEach
  void anInterruptedThreadCanStillFinishItsClaim(Deployment deployment) {
    Claim done = guard(deployment.toolkit()).claim("17");
    Claim released = guard(deployment.toolkit()).claim("18");

    Thread.currentThread().interrupt();
    try {
      assertThat(done.complete("receipt")).isTrue();
      assertThat(released.release()).isTrue();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @InEach
  void anExpiredClaimCannotModifyItsSuccessor(Deployment deployment) {
    Claim expired = deployment.toolkit().onceGuard("pay", ofMillis(20)).claim("17");
    Claim successor = await().until(() -> guard(deployment.toolkit()).claim("17"), Claim::isFirst);

    assertThat(expired.release()).isFalse();
    assertThat(expired.complete("stale")).isFalse();
    assertThat(successor.complete("fresh")).isTrue();
  }
}
