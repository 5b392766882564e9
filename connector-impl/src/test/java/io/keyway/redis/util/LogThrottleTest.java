package io.keyway.redis.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogThrottleTest {
  @Test
  void permitsTheFirstMessageAndThenOnePerInterval() {
    LogThrottle throttle = new LogThrottle(1000);
    long startNanos = System.nanoTime();
    assertThat(throttle.tryAcquire(startNanos)).isTrue();
    assertThat(throttle.tryAcquire(startNanos + 999)).isFalse();
    assertThat(throttle.tryAcquire(startNanos + 1000)).isTrue();
    assertThat(throttle.tryAcquire(startNanos + 1001)).isFalse();
  }
}
