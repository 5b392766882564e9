package io.keyway.redis.spi;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * One application's settings, such as {@code keyway.serialization.allow}. They come from
 * MicroProfile Config if the application has it, else from system properties and then environment
 * variables. An instance references the application's class loader, and caches no value.
 */
public final class ApplicationSettings {
  private static final String CONFIG_PACKAGE = "org.eclipse.microprofile.config.";

  private final Function<String, Optional<String>> source;

  private ApplicationSettings(Function<String, Optional<String>> source) {
    this.source = source;
  }

  /** Returns the settings of the application that {@code loader} belongs to. */
  public static ApplicationSettings of(ClassLoader loader) {
    // Reflection, because only the application's class loader may see MicroProfile Config.
    try {
      Class<?> configType = Class.forName(CONFIG_PACKAGE + "Config", false, loader);
      Class.forName(CONFIG_PACKAGE + "spi.ConfigProviderResolver", false, loader)
          .getMethod("instance")
          .invoke(null);
      return new ApplicationSettings(name -> readConfig(configType, loader, name));
    } catch (ReflectiveOperationException _) { // The API or its implementation is absent.
      return new ApplicationSettings(ApplicationSettings::readSystem);
    }
  }

  /**
   * Returns the name that keeps this application's keys apart from those of others: the setting
   * {@code keyway.application.name}, else {@code java:app/AppName}. Call it on the application's
   * thread.
   */
  @SuppressWarnings("BanJNDI") // The name is a constant.
  public Optional<String> findApplicationName() {
    return find("keyway.application.name")
        .or(() -> {
          try {
            return Optional.ofNullable(InitialContext.<String>doLookup("java:app/AppName"));
          } catch (NamingException _) {
            return Optional
                .empty(); // There is no container, or the thread has no component context.
          }
        });
  }

  /** Returns settings in which the entries of {@code overrides} take precedence. */
  public ApplicationSettings withOverrides(Map<String, ?> overrides) {
    return new ApplicationSettings(name ->
        Optional.ofNullable(overrides.get(name))
            .map(Object::toString)
            .or(() -> source.apply(name)));
  }

  /** Returns the value without surrounding whitespace, or empty if it is absent or blank. */
  public Optional<String> find(String name) {
    return source.apply(name).map(String::strip).filter(value -> !value.isEmpty());
  }

  /**
   * Returns the parsed value, or empty if it is absent or blank.
   *
   * @param expected describes the valid values, for the exception's message
   * @throws RedisException with reason {@code INVALID_SETTINGS} if {@code parser} throws or returns
   *     null
   */
  public <T> Optional<T> find(String name, String expected, Function<String, T> parser) {
    return find(name)
        .map(value -> {
          try {
            return Objects.requireNonNull(parser.apply(value));
          } catch (RuntimeException _) { // Its message may quote a secret.
            throw new RedisException(Reason.INVALID_SETTINGS, false, name + " must be " + expected);
          }
        });
  }

  /** Returns a boolean, which may also be written as yes, y, on or 1, and no, n, off or 0. */
  public boolean getBoolean(String name, boolean defaultValue) {
    return find(name, "true or false", ApplicationSettings::parseBoolean).orElse(defaultValue);
  }

  /** Returns an integer above zero. */
  public int getPositiveInt(String name, int defaultValue) {
    return find(name, "a positive integer", ApplicationSettings::parsePositiveInt)
        .orElse(defaultValue);
  }

  /** Returns a positive duration with a unit. */
  public Duration getDuration(String name, Duration defaultValue) {
    return find(name, "a positive duration, such as 500ms, 5s or 2m", Quantities::parseDuration)
        .orElse(defaultValue);
  }

  private static boolean parseBoolean(String value) {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "y", "on", "1" -> true;
      case "false", "no", "n", "off", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static int parsePositiveInt(String value) {
    int number = Integer.parseInt(value);
    if (number <= 0) {
      throw new IllegalArgumentException();
    }
    return number;
  }

  private static Optional<String> readConfig(Class<?> configType, ClassLoader loader, String name) {
    try {
      Object config =
          Class.forName(CONFIG_PACKAGE + "ConfigProvider", true, loader)
              .getMethod("getConfig", ClassLoader.class)
              .invoke(null, loader);
      Object value =
          configType
              .getMethod("getOptionalValue", String.class, Class.class)
              .invoke(config, name, String.class);
      return ((Optional<?>) value).map(String.class::cast);
    } catch (ReflectiveOperationException e) {
      throw new RedisException(
          Reason.INVALID_SETTINGS,
          false,
          "MicroProfile Config could not read " + name,
          e instanceof InvocationTargetException ? e.getCause() : e);
    }
  }

  /** Maps the name to environment variables as MicroProfile Config does. */
  private static Optional<String> readSystem(String name) {
    String variable = name.replaceAll("[^A-Za-z0-9]", "_");
    return Stream.of(
            System.getProperty(name),
            System.getenv(name),
            System.getenv(variable),
            System.getenv(variable.toUpperCase(Locale.ROOT)))
        .filter(Objects::nonNull)
        .findFirst();
  }
}
