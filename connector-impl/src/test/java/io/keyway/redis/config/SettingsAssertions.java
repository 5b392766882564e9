package io.keyway.redis.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.RedisException;
import java.util.Map;
import org.assertj.core.api.AbstractStringAssert;

/** Asserts that settings are rejected, and returns an assertion on the message. */
final class SettingsAssertions {
  private SettingsAssertions() {}

  static AbstractStringAssert<?> assertRejected(String url) {
    return assertRejected(Map.of("url", url));
  }

  static AbstractStringAssert<?> assertRejected(Map<String, String> properties) {
    RedisException failure = assertThrows(RedisException.class, () -> Settings.of(properties));
    assertThat(failure.reason()).isEqualTo(RedisException.Reason.INVALID_SETTINGS);
    assertThat(failure.mayHaveRun()).isFalse();
    assertThat(failure).as("a cause could show the value").hasNoCause();
    return assertThat(failure.getMessage());
  }
}
