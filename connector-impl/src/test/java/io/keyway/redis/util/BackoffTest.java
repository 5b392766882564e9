package io.keyway.redis.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BackoffTest {
  private final Backoff backoff = new Backoff(100, 500);

  @Test
  void doublesUpToTheMaximumUntilReset() {
    assertThat(LongStream.generate(backoff::nextDelayNanos).limit(5))
        .containsExactly(100L, 200L, 400L, 500L, 500L);
    backoff.reset();
    assertThat(backoff.nextDelayNanos()).isEqualTo(100);
  }

  @Test
  void jitterStaysInTheUpperHalfOfTheDelay() {
    assertThat(backoff.nextJitteredDelayNanos()).isBetween(50L, 99L);
    assertThat(backoff.nextJitteredDelayNanos()).isBetween(100L, 199L);
  }
}
