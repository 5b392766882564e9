package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.Quantities;
import java.lang.annotation.Annotation;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** One annotation's attributes, with the application's settings as overrides. */
final class AnnotationSettings {
  private static final Duration MIN_LEASE_TIME = Duration.ofMillis(100);

  private final ApplicationSettings settings = loadApplicationSettings();
  private final String description;
  private final String name;
  private final String prefix;

  /**
   * Creates the settings of one annotation.
   *
   * @param location the annotated member's qualified name, and the default of {@code declaredName}
   */
  AnnotationSettings(
      Class<? extends Annotation> annotationType, String declaredName, String location) {
    String typeName = annotationType.getSimpleName();
    this.description = "@" + typeName + " on " + location;
    this.name = declaredName.isBlank() ? location : declaredName.strip();
    this.prefix =
        "keyway."
            + Character.toLowerCase(typeName.charAt(0))
            + typeName.substring(1)
            + "."
            + name
            + ".";
  }

  static ApplicationSettings loadApplicationSettings() {
    return ApplicationSettings.of(
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(),
            AnnotationSettings.class.getClassLoader()));
  }

  String getName() {
    return name;
  }

  Duration getDuration(String attribute, String declaredValue, Duration minimum) {
    return getValue(
        attribute,
        declaredValue,
        text -> {
          Duration duration =
              text.matches("0+(ms|s)?") ? Duration.ZERO : Quantities.parseDuration(text);
          if (duration.compareTo(minimum) < 0) {
            throw new IllegalArgumentException("must be at least " + minimum.toMillis() + "ms");
          }
          return duration;
        });
  }

  Duration getLeaseTime(String declaredValue) {
    return getDuration("leaseTime", declaredValue, MIN_LEASE_TIME);
  }

  int getCount(String attribute, int declaredValue, int maximum) {
    return getValue(
        attribute,
        Integer.toString(declaredValue),
        text -> {
          long count = text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
          if (count < 1 || count > maximum) {
            throw new IllegalArgumentException("must be an integer from 1 to " + maximum);
          }
          return (int) count;
        });
  }

  boolean getBoolean(String attribute, boolean declaredValue) {
    return settings.getBoolean(prefix + attribute, declaredValue);
  }

  private <T> T getValue(String attribute, String declaredValue, Function<String, T> parser) {
    Optional<String> override = settings.find(prefix + attribute);
    try {
      return parser.apply(override.orElse(declaredValue.strip()));
    } catch (IllegalArgumentException e) {
      throw createError(
          (override.isPresent() ? prefix + attribute : attribute) + " " + e.getMessage());
    }
  }

  RedisException createError(String problem) {
    return new RedisException(Reason.INVALID_SETTINGS, false, description + ": " + problem);
  }
}
