package io.keyway.redis.config;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The values that one source, the URL or the properties, has set. */
final class SettingSource {
  private final Map<Setting<?>, Object> values = new HashMap<>();

  static SettingSource fromProperties(Map<?, ?> properties) {
    Map<Object, @Nullable Object> entries = new HashMap<>(properties);
    if (properties instanceof Properties withDefaults) {
      // The Map view of a Properties omits its defaults.
      for (String name : withDefaults.stringPropertyNames()) {
        entries.putIfAbsent(name, withDefaults.getProperty(name));
      }
    }
    SettingSource source = new SettingSource();
    entries.forEach((name, value) -> {
      Setting<?> setting = SettingNames.require(String.valueOf(name));
      source.set(setting, toText(setting, value));
    });
    return source;
  }

  /** Rejects other types: the {@code toString()} of a {@code char[]} would pass as a password. */
  private static String toText(Setting<?> setting, @Nullable Object value) {
    return switch (value) {
      case null -> "";
      case CharSequence _, Number _, Boolean _, Duration _, Path _, File _, URI _ ->
          value.toString();
      default ->
          throw Settings.invalid(
              "%s must be a String, Number, Boolean, Duration, Path, File or URI, not %s"
                  .formatted(setting, value.getClass().getTypeName()));
    };
  }

  /** Parses and stores a value. Throws if this source already has another value for the setting. */
  void set(Setting<?> setting, String rawValue) {
    setting.parse(rawValue).ifPresent(value -> putParsed(setting, value));
  }

  /** As {@link #set}, for a {@code value} that the setting's parser returned. */
  void putParsed(Setting<?> setting, Object value) {
    if (!values.computeIfAbsent(setting, _ -> value).equals(value)) {
      throw Settings.invalid(setting + " is given twice, with different values");
    }
  }

  Map<Setting<?>, Object> values() {
    return values;
  }
}
