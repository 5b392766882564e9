package io.keyway.redis.client.pubsub;

import static io.keyway.redis.MessageListener.Gap.RECONNECTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A standalone address that leads to another server after a failover. The relay is the address. */
class DemotionTest extends AbstractSubscriptionTest {
  private static final String EXPIRED = "__keyevent@0__:expired";

  @AutoClose final RedisServer successor = RedisServer.start("--notify-keyspace-events", "Ex");
  @AutoClose final FaultRelay relay = FaultRelay.to(server);

  private RedisClient subscribe(String heartbeatInterval) {
    RedisClient client = createClientAt(relay.url(), "heartbeatInterval=" + heartbeatInterval);
    client.subscribe(EXPIRED, listener);
    client.redis().get("key");
    return client;
  }

  private void demoteServer() {
    server.call("REPLICAOF", "127.0.0.1", "" + successor.port());
  }

  private void awaitRoleProbes() {
    int acceptedCount = relay.acceptedSocketCount();
    await().until(() -> relay.acceptedSocketCount() >= acceptedCount + 3);
  }

  private void assertMovedToSuccessor() throws InterruptedException {
    listener.expect(RECONNECTED);
    successor.call("SET", "session", "x", "PX", "1");
    listener.expect("session");
    assertThat(server.call("PUBSUB", "NUMSUB", EXPIRED)).asString().endsWith("0]");
  }

  @Test
  void aSubscriptionMovesToTheNewPrimary() throws Exception {
    subscribe("100ms");

    relay.retarget(successor);
    demoteServer();

    assertMovedToSuccessor();
  }

  @Test
  void aSubscriptionMovesAfterAWriteHasReplacedTheSharedSocket() throws Exception {
    RedisClient client = subscribe("1s");

    relay.retarget(successor);
    demoteServer();
    await().ignoreExceptions().until(() -> client.redis().incr("n") > 0);

    assertMovedToSuccessor();
  }

  @Test
  void aSubscriptionStaysOnAReplicaUntilTheAddressLeadsToAPrimary() throws Exception {
    demoteServer();
    subscribe("100ms");
    awaitRoleProbes();
    publish(EXPIRED, "on the replica");
    listener.expect("on the replica");

    relay.retarget(successor);

    assertMovedToSuccessor();
  }

  @Test
  void aSubscriptionOnAPrimaryIsNotMoved() throws Exception {
    subscribe("50ms");
    relay.retarget(successor);
    String roleCommand = protocol.equals("resp3") ? "hello" : "info";
    long callCount = server.countCommandCalls("ping");

    await().until(() -> server.countCommandCalls("ping") >= callCount + 5);

    assertThat(server.countCommandCalls(roleCommand)).isGreaterThan(2);
    publish(EXPIRED, "same socket");
    listener.expect("same socket");
  }
}
