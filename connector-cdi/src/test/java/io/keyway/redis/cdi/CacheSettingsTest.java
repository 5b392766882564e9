package io.keyway.redis.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.toolkit.CacheOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheSettingsTest {
  private static final String PREFIX = "keyway.cache.names.";

  private static CacheOptions readOptions(Map<String, String> settings) {
    settings.forEach((name, value) -> System.setProperty(PREFIX + name, value));
    return CacheSettings.readOptions(
        ApplicationSettings.of(ClassLoader.getPlatformClassLoader()), "names");
  }

  @AfterEach
  void clearSettings() {
    System.getProperties().keySet().removeIf(name -> name.toString().startsWith(PREFIX));
  }

  @Test
  void eachOptionHasASetting() {
    assertThat(readOptions(Map.of()).ttl()).hasMinutes(10);

    CacheOptions options =
        readOptions(
            Map.of(
                "ttl",
                "1h",
                "absentTtl",
                "0",
                "jitter",
                "0.5",
                "staleFor",
                "2m",
                "loadTimeout",
                "3s",
                "holdOff",
                "4s",
                "near",
                "true"));

    assertThat(
            List.of(
                options.ttl(),
                options.absentTtl(),
                options.staleFor(),
                options.loadTimeout(),
                options.holdOff()))
        .map(Duration::toSeconds)
        .containsExactly(3600L, 0L, 120L, 3L, 4L);
    assertThat(options.jitter()).isEqualTo(0.5);
    assertThat(options.isNear()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"ttl,0", "ttl,10", "jitter,1", "staleFor,-1s", "loadTimeout,0s", "near,maybe"})
  void anInvalidSettingIsRefusedByName(String option, String value) {
    assertThatThrownBy(() -> readOptions(Map.of(option, value)))
        .hasMessageContaining(PREFIX + option + " must be");
  }
}
