package io.keyway.redis.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.keyway.redis.RedisException;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Run by {@code support/fuzz}. Any text is either usable settings or a one-line refusal. */
class UrlFuzzer {
  static Stream<byte[]> seeds() {
    Stream<String> everySetting =
        Setting.all().stream()
            .map(setting -> "rediss://h?" + setting + "=" + setting.defaultText().orElse("x"));
    return Stream.concat(
            Stream.of("valkey://app:p%40ss@[::1]:7000/2?drainTimeout=PT1S&tls=no"), everySetting)
        .map(url -> url.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest
  void aUrlIsAcceptedOrRefusedCleanly(byte[] input) {
    String url = new String(input, UTF_8);
    Settings settings;
    try {
      settings = Settings.fromUrl(url);
    } catch (RedisException refusal) {
      assertThat(refusal.reason()).isEqualTo(RedisException.Reason.INVALID_SETTINGS);
      assertThat(refusal.getMessage()).doesNotContain("\n").hasSizeLessThan(200);
      return;
    }
    assertThat(
            Settings.fromUrl("redis://" + settings.address().toString().replace("%", "%25"))
                .address())
        .isEqualTo(settings.address());
    if (url.startsWith("rediss:")) {
      assertThat(settings.get(Setting.TLS)).isTrue();
    }
  }
}
