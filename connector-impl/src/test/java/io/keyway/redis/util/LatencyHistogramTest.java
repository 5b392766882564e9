package io.keyway.redis.util;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LatencyHistogramTest {
  private static final long UNIT = 1024;

  @Test
  void aPercentileIsNeverTooLowAndAtMostAnEighthTooHigh() {
    Random random = new Random(1);
    for (int sample = 0; sample < 20; sample++) {
      long[] times =
          random.doubles(1000).mapToLong(d -> (long) Math.pow(10, 11 * d)).sorted().toArray();
      LatencyWindow window = new LatencyWindow();
      for (long time : times) {
        window.record(time, 0);
      }

      for (int percent = 1; percent <= 100; percent++) {
        long exact = times[percent * 10 - 1];
        assertThat(window.read(0).percentile(percent).toNanos())
            .isBetween(exact, exact + Math.max(UNIT, exact / 8));
      }
    }
  }

  /** The clock's origin is arbitrary, so it can be negative and pass zero. */
  @ParameterizedTest
  @ValueSource(longs = {-1_000_000_000_000L, -30_000_000_000L, 0, 123_456_789_000L})
  void aCallCountsForAMinuteAndThenDropsOut(long start) {
    LatencyWindow window = new LatencyWindow();
    window.record(SECONDS.toNanos(2), start);
    for (int second = 1; second <= 60; second++) {
      window.record(MILLISECONDS.toNanos(1), start + SECONDS.toNanos(second));
    }

    assertThat(window.read(start + SECONDS.toNanos(60)).count()).isEqualTo(61);
    assertThat(window.read(start + SECONDS.toNanos(70)).percentile(100))
        .isBetween(Duration.ofMillis(1), Duration.ofMillis(2));
    assertThat(window.read(start + SECONDS.toNanos(130)).percentile(100)).isZero();
  }

  @Test
  void timesBeyondEitherEndAreStillCounted() {
    LatencyWindow window = new LatencyWindow();
    window.record(-1, 0);
    window.record(DAYS.toNanos(365), 0);

    assertThat(window.read(0).count()).isEqualTo(2);
    assertThat(window.read(0).percentile(100)).isGreaterThan(Duration.ofMinutes(2));
  }

  @ParameterizedTest
  @ValueSource(doubles = {-1, 999, Double.NaN})
  void aPercentileOutOfRangeIsRefused(double percent) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LatencyHistogram.NONE.percentile(percent))
        .withMessageContaining("from 0 to 100");
  }
}
