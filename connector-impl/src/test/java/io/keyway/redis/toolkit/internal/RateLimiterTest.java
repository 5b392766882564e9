package io.keyway.redis.toolkit.internal;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.RateLimiter.Decision;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Where time must pass, a test stores the state that an earlier call would have left. */
class RateLimiterTest {
  private static List<RateLimiter> createBothLimiters(Toolkit toolkit, int limit, Duration period) {
    return List.of(
        toolkit.tokenBucket("api", limit, period), toolkit.slidingWindow("api", limit, period));
  }

  private static String microsAgo(Duration age) {
    return Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now().minus(age)));
  }

  @InEach
  void eachKeyGetsItsLimitAndARefusalTakesNothing(Deployment deployment) {
    for (RateLimiter limiter : createBothLimiters(deployment.toolkit(), 5, ofDays(1))) {
      assertThat(limiter.tryAcquire("ann", 3)).isEqualTo(new Decision(true, 2, ZERO));
      Decision refusal = limiter.tryAcquire("ann", 3);
      assertThat(refusal.allowed()).isFalse();
      assertThat(refusal.remaining()).isEqualTo(2);
      assertThat(limiter.tryAcquire("ann", 2)).isEqualTo(new Decision(true, 0, ZERO));
      assertThat(limiter.tryAcquire("ann").allowed()).isFalse();
      assertThat(limiter.tryAcquire("bob", 5)).isEqualTo(new Decision(true, 0, ZERO));
    }
  }

  @InEach
  void concurrentCallersOfTwoClientsGetExactlyTheLimit(Deployment deployment) {
    var sides =
        List.of(
            createBothLimiters(deployment.toolkit(), 50, ofDays(365)),
            createBothLimiters(deployment.otherToolkit(), 50, ofDays(365)));
    for (int kind : List.of(0, 1)) {
      List<List<Decision>> decisions =
          ConcurrentCallers.runAll(
              16,
              caller ->
                  IntStream.range(0, 10)
                      .mapToObj(turn -> sides.get(caller % 2).get(kind).tryAcquire("hot"))
                      .toList());

      assertThat(decisions.stream().flatMap(List::stream).filter(Decision::allowed))
          .extracting(Decision::remaining)
          .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 50).boxed().toList());
    }
  }

  @InEach
  void aBucketRefillsEvenlyUpToItsCapacity(Deployment deployment) {
    RateLimiter limiter = deployment.toolkit().tokenBucket("api", 10, ofHours(10));
    String prefix = deployment.namespace() + ":bucket:{api:";
    deployment.client().redis().set(prefix + "ann}", "10 " + microsAgo(ofMinutes(210)));
    deployment.client().redis().set(prefix + "bob}", "10 " + microsAgo(ofDays(7)));

    Decision refusal = limiter.tryAcquire("ann", 5);
    assertThat(refusal.remaining()).isEqualTo(3);
    assertThat(refusal.retryAfter()).isBetween(ofMinutes(85), ofMinutes(90));
    assertThat(limiter.tryAcquire("ann", 3)).isEqualTo(new Decision(true, 0, ZERO));
    assertThat(ofMillis(deployment.executeOnKey("PTTL", "bucket:{api:ann}").asLong()))
        .isBetween(ofMinutes(565), ofMinutes(571));
    assertThat(limiter.tryAcquire("bob")).isEqualTo(new Decision(true, 9, ZERO));
  }

  @InEach
  void aWindowCountsOnlyThePermitsWithinIt(Deployment deployment) {
    RateLimiter limiter = deployment.toolkit().slidingWindow("api", 3, ofHours(1));
    for (int expired = 0; expired <= 9; expired++) {
      String key = deployment.namespace() + ":window:{api:" + expired + "}";
      for (int i = 0; i < expired; i++) {
        deployment.client().redis().rpush(key, microsAgo(ofMinutes(61)));
      }
      deployment.client().redis().rpush(key, microsAgo(ofMinutes(40)), microsAgo(ofMinutes(10)));

      assertThat(limiter.tryAcquire("" + expired, 2).retryAfter())
          .isBetween(ofMinutes(15), ofMinutes(20));
      assertThat(limiter.tryAcquire("" + expired, 3).retryAfter())
          .isBetween(ofMinutes(45), ofMinutes(50));
      assertThat(limiter.tryAcquire("" + expired)).isEqualTo(new Decision(true, 0, ZERO));
      assertThat(deployment.client().redis().llen(key)).isEqualTo(3);
    }
  }

  @InEach
  void aWindowWhosePermitsHaveAllExpiredIsEmpty(Deployment deployment) {
    for (int expired = 1; expired <= 6; expired++) {
      String key = deployment.namespace() + ":window:{api:" + expired + "}";
      deployment
          .client()
          .redis()
          .rpush(key, Collections.nCopies(expired, microsAgo(ofMinutes(61))));

      assertThat(deployment.toolkit().slidingWindow("api", 6, ofHours(1)).tryAcquire("" + expired))
          .isEqualTo(new Decision(true, 5, ZERO));
    }
  }

  @InEach
  void aClockThatWasSetBackGivesNoPermits(Deployment deployment) {
    String ahead = microsAgo(ofHours(-1));
    deployment.client().redis().set(deployment.namespace() + ":bucket:{api:ann}", "1 " + ahead);
    deployment.client().redis().rpush(deployment.namespace() + ":window:{api:ann}", ahead);

    for (RateLimiter limiter : createBothLimiters(deployment.toolkit(), 1, ofMinutes(1))) {
      assertThat(limiter.tryAcquire("ann").allowed()).isFalse();
    }
  }

  @InEach
  void aLoweredLimitAppliesImmediately(Deployment deployment) {
    createBothLimiters(deployment.toolkit(), 10, ofDays(1))
        .forEach(limiter -> limiter.tryAcquire("ann", 8));

    for (RateLimiter limiter : createBothLimiters(deployment.toolkit(), 2, ofDays(1))) {
      Decision refusal = limiter.tryAcquire("ann");
      assertThat(refusal.allowed()).isFalse();
      assertThat(refusal.remaining()).isZero();
      assertThat(refusal.retryAfter()).isBetween(ofHours(11), ofDays(1));
    }
  }

  @InEach
  void keysExpireOnceTheirStateIsObsolete(Deployment deployment) {
    List<RateLimiter> limiters = createBothLimiters(deployment.toolkit(), 2, ofMillis(50));
    limiters.forEach(limiter -> limiter.tryAcquire("ann", 2));

    await().until(() -> !deployment.executeOnKey("EXISTS", "bucket:{api:ann}").asBoolean());
    await().until(() -> !deployment.executeOnKey("EXISTS", "window:{api:ann}").asBoolean());
    assertThat(limiters).allMatch(limiter -> limiter.tryAcquire("ann", 2).allowed());
  }

  @InEach
  void theLargestLimitsWorkAndAFullWindowStaysSmall(Deployment deployment) {
    RateLimiter window = deployment.toolkit().slidingWindow("api", 10_000, ofDays(3650));
    RateLimiter bucket = deployment.toolkit().tokenBucket("api", Integer.MAX_VALUE, ofDays(3650));

    assertThat(window.tryAcquire("ann", 9_999)).isEqualTo(new Decision(true, 1, ZERO));
    assertThat(window.tryAcquire("ann").allowed()).isTrue();
    assertThat(window.tryAcquire("ann").retryAfter()).isBetween(ofDays(3649), ofDays(3650));
    String key = deployment.namespace() + ":window:{api:ann}";
    assertThat(deployment.client().redis().execute("MEMORY", "USAGE", key, "SAMPLES", "0").asLong())
        .isLessThan(128 * 1024);
    assertThat(bucket.tryAcquire("ann", Integer.MAX_VALUE).allowed()).isTrue();
    assertThat(bucket.tryAcquire("ann", Integer.MAX_VALUE).retryAfter())
        .isBetween(ofDays(3649), ofDays(3651));
  }

  @InEach
  void numbersOutOfRangeAreRefusedByName(Deployment deployment) {
    Toolkit toolkit = deployment.toolkit();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> toolkit.slidingWindow("api", 10_001, ofHours(1)))
        .withMessage("a sliding window's limit must be between 1 and 10000, but is 10001");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> toolkit.tokenBucket("api", 0, ofHours(1)))
        .withMessageStartingWith("capacity");
    for (Duration period : List.of(ZERO, ofMillis(-1), ChronoUnit.FOREVER.getDuration())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> toolkit.tokenBucket("api", 1, period))
          .withMessageStartingWith("refillTime must be between 1ms and 3650 days");
    }
    for (int permits : List.of(-1, 0, 6)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> toolkit.tokenBucket("api", 5, ofHours(1)).tryAcquire("ann", permits))
          .withMessageStartingWith("permits must be between 1 and 5");
    }
  }

  @InEach
  void aRefusalExtendsTheKeyToALengthenedPeriod(Deployment deployment) {
    createBothLimiters(deployment.toolkit(), 1, ofMinutes(1)).forEach(l -> l.tryAcquire("ann"));

    assertThat(createBothLimiters(deployment.toolkit(), 1, ofHours(1)))
        .noneMatch(limiter -> limiter.tryAcquire("ann").allowed());

    for (String key : List.of("bucket:{api:ann}", "window:{api:ann}")) {
      assertThat(ofMillis(deployment.executeOnKey("PTTL", key).asLong()))
          .isBetween(ofMinutes(55), ofMinutes(61));
    }
  }
}
