package io.keyway.redis.config;

import static io.keyway.redis.config.SettingsAssertions.assertRejected;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisException;
import java.net.URLEncoder;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.NotBlank;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedisUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          redis://cache                    | cache:6379          | 0 | false
          redis://cache/                   | cache:6379          | 0 | false
          redis://cache:/                  | cache:6379          | 0 | false
          redis://cache:7000/3/            | cache:7000          | 3 | false
          redis://cache/?database=2&       | cache:6379          | 2 | false
          redis://cache?tls=true           | cache:6379          | 0 | true
          REDISS://Cache.Example           | cache.example:6379  | 0 | true
          valkey://my_app_redis_1:7000     | my_app_redis_1:7000 | 0 | false
          valkeys://10.0.0.5:6380/1        | 10.0.0.5:6380       | 1 | true
          redis://[::1]                    | [::1]:6379          | 0 | false
          redis://[2001:db8::7]:7000/4     | [2001:db8::7]:7000  | 4 | false
          redis://[fe80::1%25eth0]         | [fe80::1%eth0]:6379 | 0 | false
          "redis://cache:7000"             | cache:7000          | 0 | false
          `  'redis://cache:7000/1'  `     | cache:7000          | 1 | false
          """)
  void commonUrlFormsAreParsed(String url, String address, int database, boolean tls) {
    Settings settings = Settings.fromUrl(url);

    assertThat(settings.address()).hasToString(address);
    assertThat(settings.get(Setting.DATABASE)).isEqualTo(database);
    assertThat(settings.get(Setting.TLS)).isEqualTo(tls);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          app:pw            | app | pw
          :pw               |     | pw
          pw                |     | pw
          app:              | app | ''
          :                 |     |
          app:a+b           | app | a+b
          app:a%2540b       | app | a%40b
          a%3Ab:%20c%3F%20  | a:b | ' c? '
          app:p%C3%A4ss     | app | päss
          app:päss          | app | päss
          app:a@b:c/d#e&f=  | app | a@b:c/d#e&f=
          app:6380/1        | app | 6380/1
          """)
  void theLoginIsSplitFirstAndDecodedOnce(String login, String username, String password) {
    Settings settings = Settings.fromUrl("redis://" + login + "@cache:7000/2?maxLeases=3");

    assertThat(settings.find(Setting.USERNAME).orElse(null)).isEqualTo(username);
    assertThat(settings.readPassword().orElse(null)).isEqualTo(password);
    assertThat(settings.address()).isEqualTo(new Address("cache", 7000));
  }

  @Test
  void aParameterMayHoldAnAtSign() {
    Settings settings = Settings.fromUrl("redis://cache:7000?clientName=shop@web1&password=a@b#c");

    assertThat(settings.address()).isEqualTo(new Address("cache", 7000));
    assertThat(settings.find(Setting.CLIENT_NAME)).contains("shop@web1");
    assertThat(settings.readPassword()).contains("a@b#c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://app:ZQ?ZQ@cache              | %3F
          redis://app:12?ZQ=ZQ@cache           | %3F
          redis://app:Z@ZQ?ZQ&ZQ@cache         | %3F
          redis://cache?password=ZQ&ZQ         | %26
          redis://cache?password=ZQ&ZQ=ZQ      | %26
          redis://app:ZQ%ZQ@cache              | %25
          redis://app:ZQ%ffZQ@cache            | %25
          redis://app:ZQ                       | port must be
          redis://app:ZQ:cache                 | user:password@host
          redis://cache?password:ZQ            | name=value
          redis://cache?maxLeases=2;password=ZQ | maxLeases must be
          app:ZQ@cache:6379                    | must start with redis://
          https://app:ZQ@cache                 | must start with redis://
          cache:6380,password=ZQ,ZQ,ssl=True   | contains a comma
          cache:6380,password=ZQ,ZQ=ZQ         | contains a comma
          redis://:ZQ@a,redis://:QZ@b          | password is given twice
          """)
  void aMalformedUrlIsReportedWithoutAnyPartOfItsPassword(String url, String expectedHint) {
    assertRejected(url).contains(expectedHint).doesNotContainIgnoringCase("Z").doesNotContain("Q");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache:0                | port must be an integer from 1 to 65535
          redis://cache:65536            | port must be an integer from 1 to 65535
          redis://cache/main             | database must be an integer
          redis://cache/1?database=2     | database is given twice
          redis://::1                    | write an IPv6 address as [::1]:6379
          redis://[::1                   | host must be a name or an IP address
          redis://${REDIS_HOST}:6379     | host must be a name or an IP address
          redis://a:7000,b:7001          | needs topology=sentinel or topology=cluster
          redis://a,,b?topology=cluster  | host must be a name or an IP address
          redis://a,b:0?topology=cluster | host has a port that must be
          redis://cache?tls              | tls has no value
          redis://cache?url=redis://b    | url cannot be a parameter
          """)
  void aBadPartIsNamed(String url, String message) {
    assertRejected(url).contains(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "redis://",
        "redis:///1",
        "redis://:6379",
        "redis://:pw@",
        "redis://?tls=true"
      })
  void aMissingHostNeverMeansLocalhost(String url) {
    assertRejected(url).startsWith("no host is set");
  }

  @Property(seed = "1", tries = 300)
  void anyEncodedPasswordIsPreserved(
      @ForAll @NotBlank @CharRange(from = ' ', to = '\u04ff') String password) {
    String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");

    assertThat(Settings.fromUrl("redis://:" + encoded + "@cache").readPassword())
        .contains(password);
  }

  @Property(seed = "1")
  void aRawPasswordIsPreservedOrRejectedWithoutBeingShown(
      @ForAll
          @StringLength(min = 1, max = 12)
          @Chars({'Z', '7', '@', ':', '/', '?', '#', '&', '=', '+', '[', ']', ',', '%'})
          String password) {
    try {
      Settings settings = Settings.fromUrl("redis://app:" + password.replace("%", "%Z") + "@cache");
      assertThat(settings.readPassword()).contains(password);
      assertThat(settings.address()).isEqualTo(new Address("cache", 6379));
    } catch (RedisException e) {
      assertThat(password).containsAnyOf("?", "%");
      assertThat(e.getMessage()).doesNotContain("Z", "7");
    }
  }
}
