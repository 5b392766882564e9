package io.keyway.redis.config;

import static io.keyway.redis.config.SettingsAssertions.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connection strings of other clients and of hosting platforms. */
class ForeignConnectionStringTest {
  /** Returns the values of all settings except host and port, which the addresses cover. */
  private static List<? extends Optional<?>> listValues(Settings settings) {
    return Setting.all().stream()
        .filter(setting -> setting != Setting.HOST && setting != Setting.PORT)
        .map(settings::find)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis-sentinel://h:26379/0?sentinelMasterId=shop | redis://h?topology=sentinel&sentinelMaster=shop
          rediss-sentinel://p#w@a,b:2/1#shop | rediss://p#w@a,b:2/1?topology=sentinel&sentinelMaster=shop
          redis-sentinel://h?timeout=2s#shop | redis://h?topology=sentinel&sentinelMaster=shop&commandTimeout=2s
          redis-sentinel://h?master_name=m&password=a#b | redis://:a#b@h?topology=sentinel&sentinelMaster=m
          redis+sentinel://:pw@a:1,b:2/shop/3 | redis://:pw@a:1,b:2/3?topology=sentinel&sentinelMaster=shop
          redis+sentinel://a/shop?sentinel_password=s | redis://a?topology=sentinel&sentinelMaster=shop&sentinelPassword=s
          sentinel://a:1;sentinel://b?master_name=shop | redis://a:1,b:26379?topology=sentinel&sentinelMaster=shop
          rediss+cluster://a:1,b:2 | rediss://a:1,b:2?topology=cluster
          redis://u:pw@a:1,redis://u:pw@b:2?topology=cluster | redis://u:pw@a:1,b:2?topology=cluster
          rediss://[::1]:1, rediss://b?topology=cluster | rediss://[::1]:1,b?topology=cluster
          redis://:p@ss,word@h | redis://:p%40ss%2Cword@h
          redis+ssl://h | rediss://h
          tls://h:1 | rediss://h:1
          tcp://10.0.0.5:6379 | redis://10.0.0.5
          \uFEFFredis://h | redis://h
          redis://h?db=2&ssl=true&client_name=web | rediss://h/2?clientName=web
          redis://h?dial_timeout=3s&libraryName=x | redis://h?connectTimeout=3s
          redis://default:pw@h:1?family=0 | redis://default:pw@h:1
          rediss://:pw@h?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs=/ca | rediss://:pw@h?tlsCertificateAuthority=/ca
          h:6380,password=a+b/%c=,ssl=True,abortConnect=False | rediss://:a+b/%25c=@h:6380
          h,ssl=true,user=u,password=p,defaultDatabase=2 | rediss://u:p@h:6380/2
          h:1,connectTimeout=1500,syncTimeout=2000 | redis://h:1?connectTimeout=1500ms&commandTimeout=2s
          a,b,serviceName=shop | redis://a,b?topology=sentinel&sentinelMaster=shop
          """)
  void aForeignStringEqualsItsKeywayUrl(String foreignString, String url) {
    Settings actual = Settings.fromUrl(foreignString);
    Settings expected = Settings.fromUrl(url);

    assertThat(actual.addresses()).isEqualTo(expected.addresses());
    assertThat(listValues(actual)).isEqualTo(listValues(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://:hunter2@a:1,redis://:hunter2@b:2 | needs topology=sentinel or topology=cluster
          redis://a,rediss://b?topology=cluster | with and without TLS
          redis://a/1,redis://b/2 | database is given twice
          redis://a,redis:// | without a host
          redis-sentinel://h | needs sentinelMaster
          redis-sentinel://h?topology=cluster | topology is given twice
          rediss://:hunter2@h?ssl_cert_reqs=none | disables TLS verification with ssl_cert_reqs
          rediss://h?verifyPeer=CA | disables TLS verification with verifyPeer
          rediss://:hunter2@h:1/#insecure | disables TLS verification with #insecure
          rediss://h?ssl=false | asks for TLS
          redis://h?timeout=5 | with a unit
          unix:///run/redis.sock | Unix domain socket
          redis-socket://:hunter2@/run/redis.sock | Unix domain socket
          h:6379 | must start with redis://
          h,keepAlive=60 | unknown setting keepAlive
          user:pa,hunter2=x@host | must start with redis://
          h:6380,password=hunter2,ssl=True,sslProtocols=Tls12 | unknown setting sslProtocols
          h:6380,password=a,hunter2=b | a password that contains a comma
          redis://u:hunter2@a:1,u:hunter2@b:2?topology=cluster | a login before several hosts
          redis://u:hunter2@a,u:hunter2@b?topology=cluster | a login before several hosts
          redis-sentinel://hunter2@a:1,hunter2@b:2/0#shop | a login before several hosts
          "redis://:hunter2@a:1/0","redis://:hunter2@b:2/0" | a login before several hosts
          redis://u:1?family=hunter2@h | a password with a raw ?
          """)
  void anAmbiguousOrUnsupportedStringIsRejectedWithItsCause(
      String foreignString, String expectedCause) {
    assertRejected(foreignString).contains(expectedCause).doesNotContain("hunter2");
  }
}
