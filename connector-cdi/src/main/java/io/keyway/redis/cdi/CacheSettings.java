package io.keyway.redis.cdi;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.Quantities;
import io.keyway.redis.toolkit.CacheOptions;
import java.time.Duration;
import java.util.function.BiFunction;

/** Reads the options of one injected cache from the settings {@code keyway.cache.NAME.*}. */
final class CacheSettings {
  private static final Duration DEFAULT_TTL = Duration.ofMinutes(10);
  private static final String DURATION = "a duration from 1ms to 365d, such as 30s or 10m";
  private static final String DURATION_OR_ZERO = "0 or " + DURATION;

  private final ApplicationSettings settings;
  private final String prefix;
  private CacheOptions options;

  private CacheSettings(ApplicationSettings settings, String name) {
    this.settings = settings;
    this.prefix = "keyway.cache." + name + ".";
    this.options = CacheOptions.ttl(DEFAULT_TTL);
  }

  /** Throws a {@link RedisException} that names an invalid setting. */
  static CacheOptions readOptions(ApplicationSettings settings, String name) {
    var reader = new CacheSettings(settings, name);
    reader.applySetting("ttl", DURATION, (_, text) -> CacheOptions.ttl(parseDuration(text)));
    reader.applySetting(
        "absentTtl", DURATION_OR_ZERO, (base, text) -> base.absentTtl(parseDuration(text)));
    reader.applySetting(
        "jitter", "from 0 to below 1", (base, text) -> base.jitter(Double.parseDouble(text)));
    reader.applySetting(
        "staleFor", DURATION_OR_ZERO, (base, text) -> base.staleFor(parseDuration(text)));
    reader.applySetting(
        "loadTimeout", DURATION, (base, text) -> base.loadTimeout(parseDuration(text)));
    reader.applySetting(
        "holdOff", DURATION_OR_ZERO, (base, text) -> base.holdOff(parseDuration(text)));
    return settings.getBoolean(reader.prefix + "near", false)
        ? reader.options.near()
        : reader.options;
  }

  private void applySetting(
      String option, String expected, BiFunction<CacheOptions, String, CacheOptions> setter) {
    options =
        settings
            .find(prefix + option, expected, text -> setter.apply(options, text))
            .orElse(options);
  }

  private static Duration parseDuration(String text) {
    return text.matches("0 *(ms|s|m|h|d)?|PT0S") ? Duration.ZERO : Quantities.parseDuration(text);
  }
}
