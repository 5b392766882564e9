package io.keyway.redis.eventloop;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadMonitorTest {
  private long nowNanos;
  private final LoadMonitor monitor = new LoadMonitor(nowNanos);

  @ParameterizedTest
  @CsvSource({
    "40, 10, true, true",
    "40, 200, true, false",
    "400, 10, true, false",
    "40, 10, false, false"
  })
  void isSaturatedOnlyWithFrequentConcurrentCallsToANearServer(
      int roundTripMicros, int intervalMicros, boolean contended, boolean expected) {
    monitor.recordRoundTrip(MICROSECONDS.toNanos(roundTripMicros));
    recordIterations(10_000, intervalMicros, contended);
    assertThat(monitor.isSaturated()).isEqualTo(expected);
  }

  @Test
  void saturationEndsWhenCallsBecomeRare() {
    monitor.recordRoundTrip(0);
    recordIterations(10_000, 10, true);
    recordIterations(2, 1_000_000, true);
    assertThat(monitor.isSaturated()).isFalse();
  }

  @Test
  void lendingSurvivesOccasionalContentionOnly() {
    recordIterations(16, 200, false);
    for (int i = 0; i < 100; i++) {
      recordIterations(1, 200, true);
      assertThat(monitor.isMostlyUncontended()).isTrue();
      recordIterations(3, 200, false);
    }
    recordIterations(5, 200, true);
    assertThat(monitor.isMostlyUncontended()).isFalse();
  }

  private void recordIterations(int count, int intervalMicros, boolean contended) {
    for (int i = 0; i < count; i++) {
      nowNanos += MICROSECONDS.toNanos(intervalMicros);
      monitor.recordIteration(1, !contended, nowNanos);
    }
  }
}
