package io.keyway.redis.config;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks up a setting by name, and suggests a setting for an unknown name if one is likely. */
final class SettingNames {
  /** Other clients' names whose meaning is only similar, so they are suggested and not accepted. */
  private static final Map<String, Setting<?>> SIMILAR_SETTINGS =
      Map.ofEntries(
          entry("auth", Setting.PASSWORD),
          entry("pass", Setting.PASSWORD),
          entry("hostname", Setting.HOST),
          entry("connectiontimeout", Setting.CONNECT_TIMEOUT),
          entry("readtimeout", Setting.COMMAND_TIMEOUT),
          entry("writetimeout", Setting.COMMAND_TIMEOUT),
          entry("sockettimeout", Setting.COMMAND_TIMEOUT),
          entry("sotimeout", Setting.COMMAND_TIMEOUT),
          entry("maxtotal", Setting.MAX_LEASES),
          entry("maxactive", Setting.MAX_LEASES),
          entry("maxconnections", Setting.MAX_LEASES),
          entry("poolsize", Setting.MAX_LEASES),
          entry("maxpoolsize", Setting.MAX_LEASES),
          entry("maxwait", Setting.ACQUIRE_TIMEOUT),
          entry("pooltimeout", Setting.ACQUIRE_TIMEOUT),
          entry("idletimeout", Setting.MAX_IDLE_TIME));

  /** One substituted or transposed character, or two inserted or deleted ones. */
  private static final int MAX_TYPO_DISTANCE = 2;

  /** Shorter names are within that distance of unrelated ones, as ttl is of tls. */
  private static final int MIN_TYPO_LENGTH = 5;

  private SettingNames() {}

  static Optional<Setting<?>> find(String rawName) {
    return Setting.all().stream()
        .filter(setting -> setting.name().equalsIgnoreCase(rawName.strip()))
        .findFirst();
  }

  static Setting<?> require(String rawName) {
    return find(rawName).orElseThrow(() -> Settings.invalid(describeUnknownName(rawName.strip())));
  }

  /** Converts to lower case and removes word separators, so that client_name equals clientName. */
  static String normalize(String rawName) {
    return ValueParsers.toLowerCase(rawName.strip()).replaceAll("[_-]", "");
  }

  private static String describeUnknownName(String name) {
    // Properties.load keeps the mark, as one character or as three in ISO 8859-1.
    if (name.startsWith("\uFEFF") || name.startsWith("\u00EF\u00BB\u00BF")) {
      return "a setting's name starts with a byte order mark: save its file without one";
    }
    // With a separator mistyped, as in password:secret, the name holds a value.
    if (!name.matches("[\\w.-]{1,64}")) {
      return "a setting's name is empty or contains invalid characters: write name=value";
    }
    return "unknown setting "
        + name
        + findSuggestion(normalize(name))
            .map(setting -> ": did you mean " + setting + "?")
            .orElse("");
  }

  private static Optional<Setting<?>> findSuggestion(String name) {
    return ForeignParameters.findSetting(name)
        .or(() -> Optional.ofNullable(SIMILAR_SETTINGS.get(name)))
        .or(() -> find("tls" + name.replaceFirst("^ssl", "")))
        .or(() -> findMisspelled(name));
  }

  /**
   * Returns the only setting within {@link #MAX_TYPO_DISTANCE} of {@code name}, if there is one.
   */
  private static Optional<Setting<?>> findMisspelled(String name) {
    int maxDistance = name.length() < MIN_TYPO_LENGTH ? 1 : MAX_TYPO_DISTANCE;
    List<Setting<?>> candidates =
        Setting.all().stream()
            .filter(setting -> computeEditDistance(name, normalize(setting.name())) <= maxDistance)
            .toList();
    return candidates.size() == 1 ? Optional.of(candidates.getFirst()) : Optional.empty();
  }

  /** Counts insertions and deletions, so a substitution or a transposition has distance 2. */
  private static int computeEditDistance(String a, String b) {
    int[][] commonLength = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i < a.length(); i++) {
      for (int j = 0; j < b.length(); j++) {
        commonLength[i + 1][j + 1] =
            a.charAt(i) == b.charAt(j)
                ? commonLength[i][j] + 1
                : Math.max(commonLength[i][j + 1], commonLength[i + 1][j]);
      }
    }
    return a.length() + b.length() - 2 * commonLength[a.length()][b.length()];
  }
}
