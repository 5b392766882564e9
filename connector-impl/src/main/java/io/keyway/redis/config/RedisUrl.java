package io.keyway.redis.config;

import static io.keyway.redis.config.Settings.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Splits a URL into its parts, then percent-decodes each part once.
 *
 * <p>{@link java.net.URI} is unsuitable: it loses hosts with underscores, rejects unencoded
 * passwords, and repeats the whole URL in its errors. Here the query starts at the first {@code ?}
 * and the login ends at the last {@code @} before it, so a password may hold a raw {@code @ : / #}.
 */
final class RedisUrl {
  private static final String URL_SYNTAX =
      "redis://[user:password@]host[:port][,host:port...][/database][?setting=value&...]";
  private static final Pattern URL_PATTERN =
      Pattern.compile(
          "(?<scheme>[a-z+-]+)://(?:(?<login>[^?]*)@)?(?<server>[^?/]*)(?:/(?<path>[^?]*))?(?:\\?(?<query>.*))?",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  private static final Pattern SUPPORTED_SCHEME =
      Pattern.compile(
          "(?:(?:redis|valkey)(?<secure>s)?|tcp|(?<tls>tls))(?<tlsSuffix>\\+(?:ssl|tls))?(?:[+-](?<topology>sentinel|cluster))?");
  private static final Pattern URL_SEPARATOR =
      Pattern.compile("(?i)[,;\\s]+(?=(?:redis|valkey|sentinel|tcp|tls)[a-z+-]*://)");

  /** Lettuce's form of the master name. A # in a password parameter is part of the password. */
  private static final Pattern MASTER_FRAGMENT =
      Pattern.compile(
          "(?is)(?!.*[?&][^=&]*password=)(?<url>[a-z]+-sentinel://.*)#(?<master>[^#@/?&=]+)");

  /**
   * What {@link #URL_PATTERN} takes for the login of {@code login@a:1,login@b:2}. Only an exact
   * repetition of four or more characters matches, because a raw password may contain @ and commas.
   */
  private static final Pattern REPEATED_LOGIN =
      Pattern.compile("(?<login>.{4,})@[^@]+[,;|](?:[\"']?\\w+://)?\\k<login>(?:@.*)?");

  private final SettingSource source = new SettingSource();

  private RedisUrl() {}

  /** Parses one URL, a list of URLs, or a StackExchange.Redis connection string. */
  static Map<Setting<?>, Object> parse(String rawValue) {
    String text = ValueParsers.stripQuotes(rawValue);
    if (StackExchangeString.matches(text)) {
      return StackExchangeString.parse(text);
    }
    List<Map<Setting<?>, Object>> urls =
        URL_SEPARATOR.splitAsStream(text).map(url -> new RedisUrl().parseUrl(url)).toList();
    return urls.size() == 1 ? urls.getFirst() : mergeUrls(urls);
  }

  /** Concatenates the hosts. Any other part applies to all of them, and must not differ. */
  private static Map<Setting<?>, Object> mergeUrls(List<Map<Setting<?>, Object>> urls) {
    if (urls.stream().map(url -> url.getOrDefault(Setting.TLS, false)).distinct().count() > 1) {
      throw invalid("url lists URLs with and without TLS: use one scheme for all of them");
    }
    SettingSource merged = new SettingSource();
    List<ConfiguredAddress> addresses = new ArrayList<>();
    for (Map<Setting<?>, Object> url : urls) {
      if (!(url.remove(Setting.HOST) instanceof HostList hosts)) {
        throw invalid("url lists a URL without a host");
      }
      Integer port = (Integer) url.remove(Setting.PORT);
      for (ConfiguredAddress entry : hosts.entries()) {
        addresses.add(entry.port() == null ? new ConfiguredAddress(entry.host(), port) : entry);
      }
      url.forEach(merged::putParsed);
    }
    merged.putParsed(Setting.HOST, new HostList(addresses.stream().distinct().toList()));
    return merged.values();
  }

  private Map<Setting<?>, Object> parseUrl(String url) {
    Matcher fragment = MASTER_FRAGMENT.matcher(url);
    if (fragment.matches()) {
      set(Setting.SENTINEL_MASTER, fragment.group("master"));
      return parseUrl(fragment.group("url"));
    }
    if (url.matches("[^?]*#insecure")) {
      throw ForeignParameters.createVerificationException("#insecure");
    }
    Matcher parts = URL_PATTERN.matcher(url);
    Matcher scheme = matchScheme(parts.matches() ? parts.group("scheme") : "");
    // Parse the query first: an unencoded ? in the password is detected there, and corrupts every
    // other part.
    if (parts.group("query") != null) {
      readQuery(parts.group("query"));
    }
    if (Stream.of("secure", "tls", "tlsSuffix").anyMatch(group -> scheme.group(group) != null)) {
      enableTls();
    }
    if (scheme.group("topology") != null) {
      set(Setting.TOPOLOGY, scheme.group("topology"));
    }
    if (parts.group("login") != null) {
      readLogin(parts.group("login"));
    }
    readServer(parts.group("server"));
    if (parts.group("path") != null) {
      readPath(parts.group("path").replaceFirst("/$", ""), scheme.group().endsWith("+sentinel"));
    }
    return source.values();
  }

  private static Matcher matchScheme(String rawScheme) {
    String name = ValueParsers.toLowerCase(rawScheme);
    if (name.endsWith("unix") || name.endsWith("socket")) {
      throw invalid(
          "url names a Unix domain socket, which is not supported: use redis://host:port");
    }
    Matcher scheme = SUPPORTED_SCHEME.matcher(name.equals("sentinel") ? "redis-sentinel" : name);
    if (!scheme.matches()) {
      throw invalid(
          "url must start with redis://, rediss://, valkey:// or valkeys://, as in " + URL_SYNTAX);
    }
    return scheme;
  }

  /**
   * With {@code allowsMaster}, the path has the form {@code [master/]database} or {@code master}.
   */
  private void readPath(String path, boolean allowsMaster) {
    if (allowsMaster && !path.matches("\\d*")) {
      String[] masterAndDatabase = path.split("/", 2);
      set(Setting.SENTINEL_MASTER, masterAndDatabase[0]);
      set(Setting.DATABASE, masterAndDatabase.length > 1 ? masterAndDatabase[1] : "");
    } else {
      set(Setting.DATABASE, path);
    }
  }

  private void enableTls() {
    if (Boolean.FALSE.equals(source.values().put(Setting.TLS, true))) {
      throw Settings.createTlsConflictException();
    }
  }

  /** A login without a colon is a password, as it is for redis-cli. */
  private void readLogin(String login) {
    if (REPEATED_LOGIN.matcher(login).matches()) {
      throw invalid(
          "url has a login before several hosts: write it once, as in user:password@a:1,b:2, and write an @ in a password as %40");
    }
    int colon = login.indexOf(':');
    set(Setting.USERNAME, login.substring(0, Math.max(colon, 0)));
    set(Setting.PASSWORD, login.substring(colon + 1));
  }

  private void readServer(String server) {
    int colon = server.lastIndexOf(':');
    if (server.contains(",") || colon <= server.lastIndexOf(']')) {
      set(Setting.HOST, server);
    } else if (server.indexOf(':') < colon && !server.startsWith("[")) {
      throw invalid(
          "url has several colons in its host: write an IPv6 address as [::1]:6379, and a login as user:password@host");
    } else {
      set(Setting.HOST, server.substring(0, colon));
      set(Setting.PORT, server.substring(colon + 1));
    }
  }

  private void readQuery(String query) {
    boolean mayBePassword = query.contains("@");
    for (String parameter : query.split("&", -1)) {
      if (parameter.isBlank()) {
        continue;
      }
      String[] nameAndValue = parameter.split("=", 2);
      String name = nameAndValue[0];
      if (nameAndValue.length == 2
          && !parameter.contains("@")
          && ForeignParameters.isRedundant(name, nameAndValue[1])) {
        continue;
      }
      Optional<Setting<?>> known = ForeignParameters.findSetting(name);
      if (mayBePassword && (nameAndValue.length < 2 || known.isEmpty())) {
        throw invalid(
            "url has an unknown parameter, or a password with a raw ? or &: write them as %3F and %26");
      }
      Setting<?> setting = known.orElseGet(() -> SettingNames.require(name));
      if (nameAndValue.length < 2) {
        throw invalid(setting + " has no value in the url: write " + setting + "=value");
      }
      if (setting == Setting.URL) {
        throw invalid("url cannot be a parameter of itself");
      }
      set(setting, nameAndValue[1]);
      mayBePassword |= setting.isSecret();
    }
  }

  private void set(Setting<?> setting, String encoded) {
    String text;
    try {
      // URLDecoder is made for forms, where + means a space.
      text = URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException _) { // Not kept as the cause: it contains the value.
      throw createEscapeException(setting);
    }
    if (text.contains("\uFFFD")) {
      throw createEscapeException(setting);
    }
    source.set(setting, text);
  }

  private static RuntimeException createEscapeException(Setting<?> setting) {
    return invalid(setting + " in the url is not percent-encoded UTF-8: write a % sign as %25");
  }
}
