package io.keyway.redis.config;

import static io.keyway.redis.config.SettingsAssertions.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologySettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://a:7000,B,[::1]:7002?topology=cluster       | [a:7000, b:6379, [::1]:7002]
          redis://:pw@a,b,a,?topology=Cluster&port=7000      | [a:7000, b:7000]
          redis://a,b:5000/2?topology=sentinel&sentinelMaster=m | [a:26379, b:5000]
          redis://a:6379?topology=sentinel&sentinelMaster=m  | [a:6379]
          """)
  void aUrlListsSeveralHosts(String url, String addresses) {
    assertThat(Settings.fromUrl(url).addresses()).hasToString(addresses);
  }

  @Test
  void theHostPropertyListsSeveralHosts() {
    Settings settings =
        Settings.of(
            Map.of("host", "a:5000, ::1 , c", "topology", "sentinel", "sentinelMaster", "m"));

    assertThat(settings.addresses()).hasToString("[a:5000, [::1]:26379, c:26379]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          topology=cluster&database=1         | database must be 0
          topology=sentinel                   | needs sentinelMaster
          sentinelMaster=m                    | sentinelMaster is set without topology=sentinel
          topology=cluster&sentinelPassword=p | sentinelPassword is set without topology=sentinel
          readFrom=replica                    | needs topology=sentinel or topology=cluster
          addressMap=a=b                      | needs topology=sentinel or topology=cluster
          topology=cluster&readFrom=nearest   | must be primary or replica
          topology=cluster&addressMap=a       | announced=reachable
          topology=cluster&addressMap=a=b,A=c | maps one address twice
          """)
  void aSettingOfAnotherTopologyIsRejected(String query, String message) {
    assertRejected("redis://cache?" + query).contains(message);
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.5, 6379, cache-1:7000",
    "10.0.0.5, 6380, cache-2:6380",
    "FD00::1,  6379, [::1]:7001",
    "fd00::2,  7002, cache-3:7002",
    "10.0.0.6, 6379, 10.0.0.6:6379"
  })
  void theMostSpecificEntryMapsAnAddress(String host, int port, String mapped) {
    String entries =
        "10.0.0.5=cache-2, 10.0.0.5:6379=cache-1:7000,[fd00::1]:6379=[::1]:7001,fd00::2=cache-3";
    AddressMap map =
        Settings.fromUrl("redis://a?topology=cluster&addressMap=" + entries)
            .get(Setting.ADDRESS_MAP);

    assertThat(map.apply(new Address(host, port))).hasToString(mapped);
  }

  @Test
  void sentinelsHaveTheirOwnLoginAndTls() {
    String url = "rediss://app:pw@a/3?topology=sentinel&sentinelMaster=m";
    Settings plain = Settings.fromUrl(url + "&sentinelTls=false").forSentinels();
    Settings named = Settings.fromUrl(url + "&sentinelUsername=w&sentinelPassword=hunter2");

    assertThat(plain.readPassword()).isEmpty();
    assertThat(plain.get(Setting.TLS)).isFalse();
    assertThat(plain.get(Setting.DATABASE)).isZero();
    assertThat(named.forSentinels().find(Setting.USERNAME)).contains("w");
    assertThat(named.forSentinels().readPassword()).contains("hunter2");
    assertThat(named.forSentinels().get(Setting.TLS)).isTrue();
    assertThat(named.toString()).doesNotContain("hunter2");
  }
}
