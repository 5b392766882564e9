package io.keyway.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import io.keyway.redis.topology.Redirect;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Addresses that nodes announce, in forms that a cluster on one machine does not produce. */
class AnnouncedAddressTest {
  @AutoClose final ScriptedServer seed = startNode();
  @AutoClose final ScriptedServer other = startNode().on("GET", Response.bulk("from the other"));

  private static ScriptedServer startNode() {
    return ScriptedServer.start()
        .on("HELLO", Response.raw("%2\r\n+proto\r\n:3\r\n+mode\r\n+cluster\r\n"));
  }

  private void assignAllSlotsTo(String host, int port) {
    Response slots =
        Response.raw("*1\r\n*3\r\n:0\r\n:16383\r\n*2\r\n" + host + "\r\n:" + port + "\r\n");
    seed.on("CLUSTER", slots);
    other.on("CLUSTER", slots);
  }

  private String getWithSettings(String settings) {
    try (RedisClient client = RedisClient.create(seed.url() + "?topology=cluster" + settings)) {
      return client.redis().get("k");
    }
  }

  @Test
  void noHostInTheMapMeansTheHostThatAnswered() {
    assignAllSlotsTo("_", other.port());

    assertThat(getWithSettings("")).isEqualTo("from the other");
  }

  @Test
  void noHostInARedirectMeansTheHostThatAnswered() {
    assignAllSlotsTo("+", seed.port());
    seed.on("GET", Response.error("MOVED 7629 :" + other.port()));

    assertThat(getWithSettings("")).isEqualTo("from the other");
  }

  @Test
  void aRedirectToAnUnknownHostIsRetriedWithoutConnecting() {
    assignAllSlotsTo("+", seed.port());
    seed.on("GET", Response.bulk("later")).once("GET", Response.error("MOVED 7629 ?:1"));

    assertThat(getWithSettings("")).isEqualTo("later");
  }

  @Test
  void clusterDownIsRetriedWithinTheDeadline() {
    assignAllSlotsTo("+", seed.port());
    seed.on("GET", Response.bulk("up"))
        .once("GET", Response.error("CLUSTERDOWN The cluster is down"));

    assertThat(getWithSettings("")).isEqualTo("up");
  }

  @Test
  void oneMappingCoversTheMapAndRedirects() {
    assignAllSlotsTo("+127.0.0.2", 1);
    seed.on("GET", Response.error("ASK 7629 127.0.0.3:2"));
    other.on("ASKING", Response.raw("+OK\r\n"));
    String mapping =
        "127.0.0.2:1=127.0.0.1:%d,127.0.0.3:2=127.0.0.1:%d".formatted(seed.port(), other.port());

    assertThat(getWithSettings("&addressMap=" + mapping)).isEqualTo("from the other");
    assertThat(other.commandNames()).containsSubsequence("ASKING", "GET");
  }

  @Test
  void aRedirectLoopTimesOutWithBoundedRetries() {
    assignAllSlotsTo("+", seed.port());
    seed.on("GET", Response.error("MOVED 7629 :" + other.port()));
    other.on("GET", Response.error("MOVED 7629 :" + seed.port()));

    assertThatThrownBy(() -> getWithSettings("&commandTimeout=500ms"))
        .hasFieldOrPropertyWithValue("reason", Reason.TIMEOUT);
    assertThat(seed.commandNames().size() + other.commandNames().size()).isLessThan(200);
  }

  @Test
  void aClusterWithoutSlotsIsReported() {
    seed.on("CLUSTER", Response.raw("*0\r\n"));

    assertThatThrownBy(() -> getWithSettings("")).hasMessageContaining("no slot is assigned");
  }

  @Test
  void anIpv6AddressIsParsedWithoutBrackets() {
    assertThat(Redirect.of(Reply.ofError("MOVED 12 ::1:7000")))
        .isEqualTo(new Redirect(Redirect.Kind.MOVED, 12, "::1", 7000));
  }
}
