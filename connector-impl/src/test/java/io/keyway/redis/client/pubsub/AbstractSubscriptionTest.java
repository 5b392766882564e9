package io.keyway.redis.client.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.RedisServer;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each test in both protocols, against a dedicated server. */
@ParameterizedClass
@ValueSource(strings = {"resp2", "resp3"})
@Timeout(60)
abstract class AbstractSubscriptionTest {
  @Parameter String protocol;
  @AutoClose final RedisServer server = RedisServer.start();
  final RecordingListener listener = new RecordingListener();
  private final List<RedisClient> clients = new ArrayList<>();

  @AfterEach
  void closeClients() {
    listener.unblock();
    clients.forEach(RedisClient::closeAndWait);
  }

  RedisClient createClient(String... settings) {
    return createClientAt(server.url(), settings);
  }

  RedisClient createClientAt(String url, String... settings) {
    List<String> all = new ArrayList<>(List.of(settings));
    all.add("protocol=" + protocol);
    RedisClient client = RedisClient.create(url + "?" + String.join("&", all));
    clients.add(client);
    return client;
  }

  /** Returns the sockets of a client with one subscription. RESP2 checks roles on a shared one. */
  int getExpectedSocketCount() {
    return protocol.equals("resp2") ? 2 : 1;
  }

  /** A client whose user may subscribe to these channels only. */
  RedisClient createRestrictedClient(String... channels) {
    allowChannels(channels);
    return createClient("username=app", "password=secret");
  }

  void allowChannels(String... channels) {
    server.call("ACL", "SETUSER", "app", "on", ">secret", "+@all");
    List<String> command = new ArrayList<>(List.of("ACL", "SETUSER", "app", "resetchannels"));
    List.of(channels).forEach(channel -> command.add("&" + channel));
    server.call(command.toArray(String[]::new));
  }

  void publish(String channel, String... values) {
    List.of(values).forEach(value -> server.call("PUBLISH", channel, value));
  }

  void awaitChannels(String... expected) {
    await()
        .untilAsserted(() ->
            assertThat(new ArrayList<Object>((List<?>) server.call("PUBSUB", "CHANNELS")))
                .containsExactlyInAnyOrderElementsOf(List.of(expected)));
  }

  static RedisException assertFails(Reason reason, ThrowingCallable call) {
    RedisException thrown = catchThrowableOfType(RedisException.class, call);
    assertThat(thrown).extracting(RedisException::reason).isEqualTo(reason);
    return thrown;
  }
}
