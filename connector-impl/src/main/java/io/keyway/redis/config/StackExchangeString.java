package io.keyway.redis.config;

import static io.keyway.redis.config.Settings.invalid;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Parses the connection string of StackExchange.Redis, which Azure's portal shows: {@code
 * host:6380,password=secret,ssl=True}. Values are not percent-encoded.
 */
final class StackExchangeString {
  private static final Pattern PREFIX = Pattern.compile("[\\w.:\\[\\], -]+,\\s*\\w+\\s*=");

  /** Its options without an equivalent. A message may name them, as they are not a password. */
  private static final Pattern UNSUPPORTED_OPTION =
      Pattern.compile(
          "channelprefix|checkcertificaterevocation|configchannel|configcheckseconds|connectretry"
              + "|keepalive|proxy|resolvedns|responsetimeout|setlib|sslprotocols|tiebreaker|tunnel|version");

  private static final int DEFAULT_TLS_PORT = 6380;

  private StackExchangeString() {}

  static boolean matches(String text) {
    // An @ before any password option marks a login without a scheme, which no error may quote.
    return PREFIX.matcher(text).lookingAt() && !text.matches("(?is)(?:(?!password).)*@.*");
  }

  static Map<Setting<?>, Object> parse(String text) {
    SettingSource source = new SettingSource();
    List<String> hosts = new ArrayList<>();
    boolean afterHosts = false;
    for (String element : ValueParsers.splitEntries(text).toList()) {
      String[] nameAndValue = element.split("=", 2);
      if (nameAndValue.length == 2) {
        afterHosts = true;
        readOption(source, nameAndValue[0], nameAndValue[1].strip());
      } else if (afterHosts) {
        // It may be the rest of a password, which must not be resolved as a host name.
        throw invalid(
            "url has an element without = after its options: list the hosts first, and set a password that contains a comma as a separate property");
      } else {
        hosts.add(element);
      }
    }
    source.set(Setting.HOST, String.join(",", hosts));
    Map<Setting<?>, Object> values = source.values();
    if (values.containsKey(Setting.SENTINEL_MASTER)) {
      values.putIfAbsent(Setting.TOPOLOGY, TopologyKind.SENTINEL);
    } else if (Boolean.TRUE.equals(values.get(Setting.TLS))) {
      values.putIfAbsent(Setting.PORT, DEFAULT_TLS_PORT);
    }
    return values;
  }

  private static void readOption(SettingSource source, String rawName, String value) {
    if (ForeignParameters.isRedundant(rawName, value)) {
      return;
    }
    String name =
        SettingNames.normalize(rawName).matches("a?synctimeout") ? "commandTimeout" : rawName;
    Setting<?> setting = ForeignParameters.findSetting(name).orElse(null);
    if (setting == null
        && !UNSUPPORTED_OPTION.matcher(SettingNames.normalize(name)).matches()
        && source.values().keySet().stream().anyMatch(Setting::isSecret)) {
      throw invalid(
          "url has an unknown option after its password, or a password that contains a comma");
    }
    if (setting == null) {
      setting = SettingNames.require(name);
    }
    if (setting == Setting.URL) {
      throw invalid("url cannot be a parameter of itself");
    }
    boolean isMillis = setting.name().endsWith("Timeout") && value.matches("\\d+");
    source.set(setting, isMillis ? value + "ms" : value);
  }
}
