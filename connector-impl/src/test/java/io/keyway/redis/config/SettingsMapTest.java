package io.keyway.redis.config;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisServer;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@link RedisClient#create(Map)}. */
class SettingsMapTest {
  @Test
  void aClientUsesTheUrlAndTheEntriesThatOverrideIt() {
    try (RedisServer server = RedisServer.start();
        RedisClient client =
            RedisClient.create(Map.of("url", server.url() + "/1?clientName=shop", "database", 2))) {
      assertThat(client.redis().execute("CLIENT", "INFO").asString())
          .contains(" name=shop ", " db=2 ");
    }
  }

  @Test
  void typedValuesEqualTheirTextForm() {
    Map<String, Object> typed =
        Map.of(
            "url",
            URI.create("redis://cache"),
            "maxLeases",
            3L,
            "tls",
            true,
            "commandTimeout",
            Duration.ofMillis(1500),
            "passwordFile",
            Path.of("password"),
            "tlsTrustStore",
            new File("trust.p12"));

    assertThat(Settings.of(typed))
        .isEqualTo(
            Settings.fromUrl(
                "rediss://cache?maxLeases=3&commandTimeout=1.5s&passwordFile=password&tlsTrustStore=trust.p12"));
  }

  @Test
  void propertiesContributeTheirDefaultsAndNonStringValues() {
    Properties defaults = new Properties();
    defaults.putAll(Map.of("host", "cache", "port", "1", "database", "1"));
    Properties properties = new Properties(defaults);
    properties.putAll(Map.of("port", 7000, "database", "2"));

    assertThat(Settings.of(properties)).isEqualTo(Settings.fromUrl("redis://cache:7000/2"));
  }

  @ParameterizedTest
  @CsvSource({"maxLease, 2", "maxLeases, 0", "commandTimeout, 5", "tlsKeyStore, keys.p12"})
  void anInvalidEntryHasTheMessageOfTheUrlParameter(String name, String value) {
    RedisException expected =
        assertThrows(
            RedisException.class, () -> RedisClient.create("redis://cache?" + name + "=" + value));
    RedisException actual =
        assertThrows(
            RedisException.class, () -> RedisClient.create(Map.of("host", "cache", name, value)));

    assertThat(actual).hasMessage(expected.getMessage());
    assertThat(actual.reason()).isEqualTo(INVALID_SETTINGS);
  }

  @Test
  void anUnsupportedValueTypeIsRejectedWithoutShowingTheValue() {
    assertThatThrownBy(
            () -> RedisClient.create(Map.of("host", "cache", "password", "hunter2".toCharArray())))
        .hasMessage(
            "password must be a String, Number, Boolean, Duration, Path, File or URI, not char[]");
  }

  @Test
  void anEmptyMapIsRejected() {
    assertThatThrownBy(() -> RedisClient.create(Map.of())).hasMessageStartingWith("no host is set");
  }
}
