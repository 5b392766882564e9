package io.keyway.redis.config;

import static io.keyway.redis.config.SettingsAssertions.assertRejected;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.RedisException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final Settings DEFAULTS = Settings.fromUrl("redis://cache");

  private static Map<String, String> propertiesWith(String name, String value) {
    return Map.of("url", "redis://cache", name, value);
  }

  private static <T> T parseValue(Setting<T> setting, String rawValue) {
    return Settings.of(propertiesWith(setting.name(), rawValue)).get(setting);
  }

  static Stream<Setting<?>> limitsAndTimeouts() {
    return Setting.all().stream().filter(setting -> setting.name().matches("max.*|.*Timeout"));
  }

  @Test
  void defaultsAreBoundedAndNeedNoLogin() {
    assertThat(DEFAULTS.get(Setting.PROTOCOL)).isEqualTo(Protocol.RESP3);
    assertThat(DEFAULTS.get(Setting.COMMAND_TIMEOUT)).isEqualTo(Duration.ofSeconds(5));
    assertThat(DEFAULTS.get(Setting.MAX_IDLE_TIME)).isEqualTo(Duration.ofMinutes(4));
    assertThat(DEFAULTS.get(Setting.MAX_PENDING_BYTES)).isEqualTo(16 * 1024 * 1024);
    assertThat(DEFAULTS.get(Setting.SHARING)).isTrue();
    assertThat(DEFAULTS.get(Setting.SHARED_COMMANDS)).isEmpty();
    assertThat(DEFAULTS.readPassword()).isEmpty();
    assertThat(limitsAndTimeouts()).allMatch(setting -> DEFAULTS.find(setting).isPresent());
  }

  @Test
  void aSeparatePropertyOverridesTheUrlsPart() {
    Settings settings =
        Settings.of(
            Map.of(
                "url",
                "redis://app:old@a:1/2?maxLeases=3",
                "host",
                "b",
                "password",
                "new",
                "maxLeases",
                "4",
                "tls",
                "true"));

    assertThat(settings).isEqualTo(Settings.fromUrl("rediss://app:new@b:1/2?maxLeases=4"));
  }

  @Test
  void separatePropertiesNeedNoUrl() {
    Settings settings =
        Settings.of(
            Map.of(
                "host",
                "::1",
                "port",
                "7000",
                "username",
                "app",
                "password",
                "p%41",
                "database",
                "2"));

    assertThat(settings).isEqualTo(Settings.fromUrl("redis://app:p%2541@[::1]:7000/2"));
  }

  @ParameterizedTest
  @MethodSource("limitsAndTimeouts")
  void aSettingHasTheSameNameAsParameterAndAsProperty(Setting<?> setting) {
    String value = DEFAULTS.get(setting) instanceof Duration ? "7s" : "7";

    assertThat(Settings.fromUrl("redis://cache?" + setting + "=" + value))
        .isEqualTo(Settings.of(propertiesWith(setting.name(), value)))
        .isNotEqualTo(DEFAULTS);
  }

  @ParameterizedTest
  @MethodSource("limitsAndTimeouts")
  void limitsAndTimeoutsMustBePositive(Setting<?> setting) {
    String unit = DEFAULTS.get(setting) instanceof Duration ? "s" : "";

    for (String number : List.of("0", "-1", "9".repeat(25))) {
      assertRejected(propertiesWith(setting.name(), number + unit))
          .startsWith(setting + " must be");
    }
  }

  @Test
  void maxDepthCannotBeSetAbove128() {
    assertThat(parseValue(Setting.MAX_DEPTH, "128")).isEqualTo(128);
    assertRejected(propertiesWith("maxDepth", "129")).contains("from 1 to 128");
  }

  @ParameterizedTest
  @ValueSource(strings = {"en", "tr"})
  void namesAndEnumValuesIgnoreLetterCaseInAnyLocale(String language) {
    Locale originalLocale = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(language));
    try {
      Settings settings =
          Settings.fromUrl(
              "REDIS://REDIS?MAXIDLETIME=1MIN&maxlinebytes=1KIB&Protocol=Resp2&sharedCommands=bf.info");

      assertThat(settings.address().host()).isEqualTo("redis");
      assertThat(settings.get(Setting.MAX_IDLE_TIME)).isEqualTo(Duration.ofMinutes(1));
      assertThat(settings.get(Setting.MAX_LINE_BYTES)).isEqualTo(1024);
      assertThat(settings.get(Setting.PROTOCOL)).isEqualTo(Protocol.RESP2);
      assertThat(settings.get(Setting.SHARED_COMMANDS)).containsExactly("BF.INFO");
    } finally {
      Locale.setDefault(originalLocale);
    }
  }

  @Test
  void spacesAndQuotesAroundAValueOtherThanASecretAreIgnored() {
    Settings settings =
        Settings.of(Map.of(" host ", " cache\r\n", "port", "\"7000\"", "password", " 'pw' "));

    assertThat(settings.address()).isEqualTo(new Address("cache", 7000));
    assertThat(settings.readPassword()).contains(" 'pw' ");
  }

  @ParameterizedTest
  @CsvSource(
      value = {"null", "''", "'  '"},
      nullValues = "null")
  void anEmptyOptionalValueIsIgnored(String empty) {
    String url = "rediss://app:pw@cache:7000/1?maxLeases=2";
    Map<String, String> properties = new HashMap<>();
    Setting.all().forEach(setting -> properties.put(setting.name(), empty));
    properties.put("url", url);

    assertThat(Settings.of(properties)).isEqualTo(Settings.fromUrl(url));
  }

  @ParameterizedTest
  @CsvSource({
    "500ms,PT0.5S",
    "5s,PT5S",
    "2m,PT2M",
    "PT5S,PT5S",
    "pt1m,PT1M",
    "1.5 s,PT1.5S",
    "30 Seconds,PT30S",
    "1h,PT1H",
    "365d,P365D"
  })
  void durationsCarryAUnit(String rawValue, Duration expected) {
    assertThat(parseValue(Setting.COMMAND_TIMEOUT, rawValue)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5000", "1,5s", "5 weeks", "soon"})
  void aBareNumberIsRejectedWithAnExample(String rawValue) {
    assertRejected(propertiesWith("commandTimeout", rawValue))
        .contains("commandTimeout", "500ms, 5s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"366d", "9223372036854775807ms", "PT9223372036854775807S", "-PT5S"})
  void aDurationThatCouldOverflowADeadlineIsRejected(String rawValue) {
    assertRejected(propertiesWith("commandTimeout", rawValue)).contains("at most 365d");
  }

  @ParameterizedTest
  @CsvSource({
    "100,100",
    "64KB,65536",
    "64 kb,65536",
    "16MiB,16777216",
    "16Mi,16777216",
    "1.5g,1610612736"
  })
  void sizesAreBinary(String rawValue, int bytes) {
    assertThat(parseValue(Setting.MAX_BULK_BYTES, rawValue)).isEqualTo(bytes);
  }

  @Test
  void sharedCommandsAreSeparatedByCommasOrSpaces() {
    assertThat(parseValue(Setting.SHARED_COMMANDS, "json.get, JSON.SET bf.add,"))
        .containsExactlyInAnyOrder("JSON.GET", "JSON.SET", "BF.ADD");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          maxBulkBytes   | 2048MiB            | less than 2GiB
          maxBulkBytes   | 1,024              | such as 65536
          sharing        | flase              | true or false
          protocol       | resp4              | resp3 or resp2
          topology       | ring               | standalone, sentinel or cluster
          host           | cache/1            | a name or an IP address
          host           | a, b               | several servers
          clientName     | my shop            | without spaces
          clientName     | café               | ASCII
          sharedCommands | JSON.GET;JSON.SET  | separated by commas
          passwordFile   | -----BEGIN PRIVATE | not its content
          """)
  void aBadValueIsRejectedWithTheExpectedFormat(String name, String value, String expectedHint) {
    assertRejected(propertiesWith(name, value))
        .startsWith(name)
        .contains(expectedHint)
        .doesNotContain(value);
  }

  @ParameterizedTest
  @CsvSource({
    "comandTimeout,commandTimeout",
    "connectionTimeout,connectTimeout",
    "maxLease,maxLeases",
    "hostname,host",
    "keyStore,tlsKeyStore",
    "sslTrustStore,tlsTrustStore",
    "pasword,password",
    "read_timeout,commandTimeout",
    "maxWait,acquireTimeout"
  })
  void anUnknownNameIsRejectedWithTheNearestKnownOne(String rawValue, String nearest) {
    String message = "unknown setting " + rawValue + ": did you mean " + nearest + "?";

    assertRejected(propertiesWith(rawValue, "1")).isEqualTo(message);
    assertRejected("redis://:pw@cache?" + rawValue + "=1").isEqualTo(message);
  }

  @ParameterizedTest
  @CsvSource({"connect_timeout,connectTimeout", "ssl,tls", "db,database", "timeout,commandTimeout"})
  void aUrlAliasIsRejectedAsAProperty(String alias, String settingName) {
    assertRejected(propertiesWith(alias, "1")).endsWith("did you mean " + settingName + "?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"max_retries", "minIdleTime", "ttl", "pool", "health_check_interval", "maxIdle"})
  void anUnrelatedNameGetsNoSuggestion(String name) {
    assertRejected("redis://cache?" + name + "=1").isEqualTo("unknown setting " + name);
  }

  @Test
  void aByteOrderMarkInANameIsReported() {
    assertRejected(propertiesWith("\uFEFFport", "1")).contains("byte order mark");
  }

  @Test
  void aTlsUrlNeverGoesPlaintext() {
    assertRejected("rediss://cache?tls=false").contains("asks for TLS, but tls is false");
    assertRejected(Map.of("url", "rediss://cache", "tls", "false")).contains("asks for TLS");
  }

  @Test
  void tlsSettingsWithTlsOffAreRejected() {
    assertThat(Setting.all())
        .filteredOn(setting -> setting.name().matches("tls.+"))
        .isNotEmpty()
        .allSatisfy(setting ->
            assertRejected(propertiesWith(setting.name(), "PATH")) // Also the name of a variable.
                .startsWith(setting + " is set, but TLS is off"));
  }

  @ParameterizedTest
  @CsvSource({
    "passwordFile=a&password=b, are both set",
    "tlsCertificateAuthority=a&tlsTrustStore=b, are both set",
    "tlsCertificateFile=a&tlsKeyStore=b, are both set",
    "tlsPrivateKeyFile=a, without tlsCertificateFile",
    "tlsPrivateKeyPassword=a, without tlsCertificateFile or tlsKeyStore",
    "tlsKeyStorePassword=a, without tlsKeyStore",
    "tlsTrustStorePassword=a, without tlsTrustStore"
  })
  void aSettingThatWouldBeIgnoredIsRejected(String query, String message) {
    assertRejected("rediss://cache?" + query).contains(message);
  }

  @Test
  void toStringShowsNoSecret() {
    Settings settings =
        Settings.fromUrl(
            "rediss://app:hunter2@cache?tlsKeyStore=k.p12&tlsKeyStorePassword=hunter2&tlsPrivateKeyPassword=hunter2&tlsTrustStore=t.p12&tlsTrustStorePassword=hunter2");

    assertThat(settings.toString())
        .contains("host=cache", "username=app", "password=***")
        .doesNotContain("hunter2");
  }

  @Test
  void settingsWithTheSameEffectAreEqual() {
    assertThat(Settings.fromUrl("valkey://CACHE:6379/0?commandTimeout=5000ms&protocol=3"))
        .isEqualTo(DEFAULTS)
        .hasSameHashCodeAs(DEFAULTS);
    assertThat(DEFAULTS.withLogin(null, "a")).isNotEqualTo(DEFAULTS.withLogin(null, "b"));
  }

  @Test
  void withLoginReplacesTheWholeLogin() {
    Settings settings = Settings.fromUrl("redis://app:@cache?passwordFile=secret.txt");

    assertThat(settings.withLogin(null, "pw")).isEqualTo(Settings.fromUrl("redis://:pw@cache"));
    assertThat(settings.withLogin("other", "")).isEqualTo(Settings.fromUrl("redis://other:@cache"));
  }

  @Test
  void thePasswordFileIsReadAtEachLoginWithoutItsTrailingLineEnd(@TempDir Path directory)
      throws IOException {
    Path file = directory.resolve("password");
    Settings settings = Settings.of(propertiesWith("passwordFile", file.toString()));

    for (String form : List.of("%s", "%s\n", "%s\r\n", "%s\n\n", "%s\n  \n", "\uFEFF%s\r\n")) {
      String password = " pä ss " + form.length();
      Files.writeString(file, form.formatted(password));
      assertThat(settings.readPassword()).contains(password);
    }
  }

  @Test
  void aPasswordCanComeFromTheEnvironmentAndStaysOutOfToString() {
    Settings settings = Settings.of(propertiesWith("passwordEnv", " KEYWAY_TEST_PASSWORD "));

    assertThat(settings.readPassword()).contains("fixture-secret");
    assertThat(settings.toString()).doesNotContain("fixture-secret");
    assertThat(settings.withLogin(null, "pw").readPassword()).contains("pw");
    assertRejected(propertiesWith("passwordEnv", "hunter2"))
        .contains("is set")
        .doesNotContain("hunter2");
    assertRejected(Map.of("url", "redis://:pw@cache", "passwordEnv", "PATH")).contains("both set");
  }

  @Test
  void theSentinelsPasswordHasSourcesOfItsOwn(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("password"), "in the file\n");
    String url = "redis://cache?topology=sentinel&sentinelMaster=shop&passwordEnv=PATH";

    assertThat(Settings.fromUrl(url).forSentinels().readPassword()).isEmpty();
    assertThat(
            Settings.fromUrl(url + "&sentinelPasswordFile=" + file).forSentinels().readPassword())
        .contains("in the file");
    assertThat(
            Settings.fromUrl(url + "&sentinelPasswordEnv=KEYWAY_TEST_PASSWORD")
                .forSentinels()
                .readPassword())
        .contains("fixture-secret");
  }

  @Test
  void anUnreadablePasswordFileFailsTheLoginAndIsNamed(@TempDir Path directory) throws IOException {
    Path utf16 = Files.writeString(directory.resolve("utf16"), "hunter2", UTF_16);

    for (Path file : List.of(directory.resolve("missing"), directory, utf16)) {
      Settings settings = Settings.of(propertiesWith("passwordFile", file.toString()));
      RedisException failure = assertThrows(RedisException.class, settings::readPassword);
      assertThat(failure.reason()).isEqualTo(RedisException.Reason.AUTHENTICATION);
      assertThat(failure).hasMessageContainingAll("passwordFile " + file, "UTF-8");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n", "# production\nhunter2\n"})
  void aPasswordFileHoldsExactlyOneLine(String content, @TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve("password"), content);
    Settings settings = Settings.of(propertiesWith("passwordFile", file.toString()));

    assertThat(assertThrows(RedisException.class, settings::readPassword))
        .hasMessage("passwordFile " + file + " must hold the password as its only line");
  }
}
