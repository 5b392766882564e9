package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs on a fake clock, which starts just before overflow and which only the test advances. */
class AdaptiveSpinWaitTest {
  private long nowNanos = Long.MAX_VALUE - MILLISECONDS.toNanos(10);
  private long yieldMillis;
  private int yieldCount;
  private final AdaptiveSpinWait spinWait =
      new AdaptiveSpinWait(
          () -> nowNanos,
          () -> {
            yieldCount++;
            advanceMillis(yieldMillis);
          });

  @Test
  void yieldsOnlyUntilTheConditionHolds() {
    assertThat(spinForYields(0)).isTrue();
    assertThat(yieldCount).isZero();
    assertThat(spinForYields(5)).isTrue();
    assertThat(yieldCount).isEqualTo(5);
  }

  @Test
  void failsAfter64Yields() {
    assertThat(spinForYields(65)).isFalse();
    assertThat(yieldCount).isEqualTo(64);
    assertThat(isSuspended()).isFalse();
  }

  @Test
  void suspendsAfter128FailedSpins() {
    failSpins(127);
    assertThat(isSuspended()).isFalse();
    failSpins(1);
    assertThat(spinForYields(1)).isFalse();
    assertThat(yieldCount).isZero();
  }

  @Test
  void twoSuccessfulSpinsOffsetOneFailure() {
    failSpins(127);
    spinForYields(1);
    spinForYields(1);
    failSpins(1);
    assertThat(isSuspended()).isFalse();
    spinForYields(1);
    failSpins(1);
    assertThat(isSuspended()).isFalse();
    failSpins(1);
    assertThat(isSuspended()).isTrue();
  }

  @Test
  void suspendsAfter24MillisOfSlowYields() {
    yieldMillis = 2;
    assertThat(spinForYields(64)).isFalse();
    assertThat(yieldCount).isEqualTo(12);
    assertThat(measureSuspensionMillis()).isEqualTo(16);
  }

  @Test
  void yieldOfOneMillisecondIsNotSlow() {
    yieldMillis = 1;
    assertThat(spinForYields(64)).isTrue();
  }

  @Test
  void oneLongStallCountsAsFourMillis() {
    yieldMillis = 10_000;
    assertThat(spinForYields(5)).isTrue();
    assertThat(spinForYields(1)).isFalse();
  }

  @Test
  void infrequentSlowYieldsDoNotAccumulate() {
    yieldMillis = 4;
    for (int i = 0; i < 100; i++) {
      assertThat(spinForYields(1)).isTrue();
      advanceMillis(8);
    }
  }

  @Test
  void backoffQuadruplesUpToOneSecond() {
    assertThat(Stream.generate(this::suspendAndMeasureMillis).limit(5).toList())
        .containsExactly(16, 64, 256, 1000, 1000);
  }

  @Test
  void backoffResetsAfterAPeriodWithoutSuspension() {
    suspendAndMeasureMillis();
    assertThat(suspendAndMeasureMillis()).isEqualTo(64);
    advanceMillis(63);
    assertThat(suspendAndMeasureMillis()).isEqualTo(256);
    advanceMillis(256);
    assertThat(suspendAndMeasureMillis()).isEqualTo(16);
  }

  /** Spins on a condition that holds after {@code requiredYields}. */
  private boolean spinForYields(int requiredYields) {
    yieldCount = 0;
    return spinWait.spinUntil(required -> yieldCount >= required, requiredYields);
  }

  private void failSpins(int count) {
    for (int i = 0; i < count; i++) {
      assertThat(spinForYields(Integer.MAX_VALUE)).isFalse();
    }
  }

  private boolean isSuspended() {
    return !spinForYields(0);
  }

  private int suspendAndMeasureMillis() {
    failSpins(128);
    return measureSuspensionMillis();
  }

  private int measureSuspensionMillis() {
    int millis = 0;
    for (; isSuspended() && millis < 10_000; millis++) {
      advanceMillis(1);
    }
    return millis;
  }

  private void advanceMillis(long millis) {
    nowNanos += MILLISECONDS.toNanos(millis);
  }
}
