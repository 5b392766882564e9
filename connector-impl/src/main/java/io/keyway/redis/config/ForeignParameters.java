package io.keyway.redis.config;

import static java.util.Map.entry;

import io.keyway.redis.RedisException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The connection string parameters of other clients. Names are in {@link SettingNames#normalize}
 * form.
 */
final class ForeignParameters {
  /** Parameters that have the same meaning as a setting. */
  private static final Map<String, Setting<?>> ALIASES =
      Map.ofEntries(
          entry("db", Setting.DATABASE),
          entry("defaultdatabase", Setting.DATABASE),
          entry("ssl", Setting.TLS),
          entry("user", Setting.USERNAME),
          entry("name", Setting.CLIENT_NAME),
          entry("timeout", Setting.COMMAND_TIMEOUT),
          entry("dialtimeout", Setting.CONNECT_TIMEOUT),
          entry("socketconnecttimeout", Setting.CONNECT_TIMEOUT),
          entry("sentinelmasterid", Setting.SENTINEL_MASTER),
          entry("mastername", Setting.SENTINEL_MASTER),
          entry("servicename", Setting.SENTINEL_MASTER),
          entry("sslhost", Setting.TLS_SERVER_NAME),
          entry("sslcacerts", Setting.TLS_CERTIFICATE_AUTHORITY),
          entry("sslcertfile", Setting.TLS_CERTIFICATE_FILE),
          entry("sslkeyfile", Setting.TLS_PRIVATE_KEY_FILE),
          entry("sslpassword", Setting.TLS_PRIVATE_KEY_PASSWORD));

  /** Parameters that control only the other client's internals. */
  private static final Set<String> IGNORED =
      Set.of(
          "abortconnect",
          "allowadmin",
          "decoderesponses",
          "family",
          "libraryname",
          "libraryversion");

  /** Parameters that control TLS verification, each with a regex of the values that enable it. */
  private static final Map<String, String> VERIFICATION_VALUES =
      Map.of(
          "sslcertreqs", "(cert_)?required",
          "sslcheckhostname", "true|1",
          "verifypeer", "full|true|1",
          "skipverify", "false|0");

  private ForeignParameters() {}

  /** Returns the setting for a setting's name or an alias, ignoring case and word separators. */
  static Optional<Setting<?>> findSetting(String rawName) {
    String name = SettingNames.normalize(rawName);
    return SettingNames.find(name).or(() -> Optional.ofNullable(ALIASES.get(name)));
  }

  /**
   * Returns whether the parameter has no effect in Keyway.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS} if it disables TLS verification
   */
  static boolean isRedundant(String rawName, String value) {
    String name = SettingNames.normalize(rawName);
    String enablingValues = VERIFICATION_VALUES.get(name);
    if (enablingValues != null
        && !ValueParsers.toLowerCase(value.strip()).matches(enablingValues)) {
      throw createVerificationException(rawName.strip());
    }
    return enablingValues != null || IGNORED.contains(name);
  }

  static RedisException createVerificationException(String parameter) {
    return Settings.invalid(
        "url disables TLS verification with "
            + parameter
            + ", which is not supported: remove it, and set tlsCertificateAuthority for a private CA, or tlsServerName for another name");
  }
}
