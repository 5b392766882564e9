package io.keyway.redis.toolkit.internal.cache.region;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisClockTest {
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final long START_MICROS = 5_000_000_000L;

  private final RedisClock clock = new RedisClock();

  @BeforeEach
  void addFirstSample() {
    assertThat(clock.addSample(START_MICROS, -1_000, 0)).isFalse();
  }

  @Test
  void theBoundAllowsForDriftInBothDirections() {
    assertThat(clock.toLowerBound(SECOND_NANOS)).isEqualTo(START_MICROS + 999_800);
    assertThat(clock.toLowerBound(-SECOND_NANOS)).isEqualTo(START_MICROS - 1_000_200);
  }

  @Test
  void aSlowReplyIsNoStepAndKeepsTheBetterBound() {
    assertThat(clock.addSample(START_MICROS + 1_000_000, SECOND_NANOS, 9 * SECOND_NANOS)).isFalse();
    assertThat(clock.toLowerBound(0)).isEqualTo(START_MICROS);
  }

  @ParameterizedTest
  @ValueSource(longs = {-200_000, 200_000})
  void aStepIsReportedAndReplacesTheBound(long stepMicros) {
    long redisMicros = START_MICROS + 1_000_000 + stepMicros;

    assertThat(clock.addSample(redisMicros, SECOND_NANOS, SECOND_NANOS)).isTrue();
    assertThat(clock.toLowerBound(SECOND_NANOS)).isEqualTo(redisMicros);
  }
}
