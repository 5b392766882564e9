package io.keyway.redis.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.ApplicationSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** This module has MicroProfile Config's API and no implementation. SerializationIT has both. */
class ApplicationSettingsTest {
  private static final String NAME = "keyway.test.setting";

  private final ApplicationSettings settings = ApplicationSettings.of(getClass().getClassLoader());

  @AfterEach
  void clearProperties() {
    System.clearProperty(NAME);
    System.clearProperty("path");
  }

  @Test
  void aSystemPropertyOverridesTheEnvironment() {
    assertThat(settings.find("path")).contains(System.getenv("PATH"));
    System.setProperty("path", " value ");
    assertThat(settings.find("path")).contains("value");
  }

  @Test
  void aBlankValueIsAbsent() {
    System.setProperty(NAME, " ");

    assertThat(settings.getPositiveInt(NAME, 7)).isEqualTo(7);
  }

  @Test
  void anInvalidValueNamesTheSettingAndNotTheValue() {
    System.setProperty(NAME, "hunter2");

    assertThatThrownBy(() -> settings.getBoolean(NAME, true))
        .isInstanceOf(RedisException.class)
        .hasMessage(NAME + " must be true or false");
  }
}
