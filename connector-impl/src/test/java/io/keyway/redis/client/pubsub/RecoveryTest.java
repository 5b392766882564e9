package io.keyway.redis.client.pubsub;

import static io.keyway.redis.MessageListener.Gap.RECONNECTED;
import static io.keyway.redis.Topic.channel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Subscriptions through outages. */
class RecoveryTest extends AbstractSubscriptionTest {
  @AutoClose private final FaultRelay relay = FaultRelay.to(server);
  private final Logger log = Logger.getLogger(ReconnectState.class.getName());
  private final List<Level> logged = new CopyOnWriteArrayList<>();

  @BeforeEach
  void recordLog() {
    log.setFilter(line -> !logged.add(line.getLevel()));
  }

  @AfterEach
  void removeLogFilter() {
    log.setFilter(null);
  }

  @Test
  void anUnreachableServerFailsTheCallAndLeavesNothing() {
    RedisClient client = createClient();
    server.stop();

    assertThat(assertFails(Reason.CONNECT_FAILED, () -> client.subscribe("a", listener)))
        .hasMessageContaining("127.0.0.1:" + server.port());

    assertThat(client.diagnostics().subscriptions()).isZero();
    assertThat(logged).isEmpty();
  }

  @Test
  void aRestartRestoresTheCurrentTopicsAndIsLoggedOnce() throws Exception {
    RedisClient client = createClientAt(relay.url());
    Subscription subscription = client.subscribe("a", listener);
    subscription.add(Topic.pattern("p*"), channel("removed"));
    publish("a", "1");
    listener.expect("1");

    server.stop();
    await().until(() -> relay.acceptedSocketCount() >= 4);
    assertThat(client.diagnostics().interruptedSubscriptions()).isOne();
    assertFails(Reason.CONNECT_FAILED, () -> subscription.add(channel("failed")));
    subscription.remove(channel("removed"));
    listener.expectNothingMore();
    server.restart();

    listener.expect(RECONNECTED);
    publish("a", "2");
    publish("p1", "3");
    listener.expect("2", "3");
    awaitChannels("a");
    assertThat(logged).containsExactly(Level.WARNING, Level.INFO);
    assertThat(client.diagnostics().interruptedSubscriptions()).isZero();
  }

  @Test
  void theHeartbeatReplacesAHalfOpenSocket() throws Exception {
    createClientAt(relay.url(), "heartbeatInterval=20ms", "commandTimeout=2s")
        .subscribe("a", listener);
    await().until(() -> server.countCommandCalls("ping") > 5);
    assertThat(relay.acceptedSocketCount()).isEqualTo(getExpectedSocketCount());

    relay.blackholeOpenSockets();

    listener.expect(RECONNECTED);
    publish("a", "1");
    listener.expect("1");
  }

  @Test
  void disconnectsAndOverflowsLoseNoMessageWithoutAGap() throws Exception {
    createClientAt(relay.url(), "maxBacklogMessages=16").subscribe("a", listener);
    RedisClient publisher = createClient();
    Random random = new Random(1);
    int published = 0;
    int expected = 0;
    boolean gapSignalled = false;
    for (int round = 0; round < 10; round++) {
      for (int burst = 0; burst < 20; burst++) {
        try (RedisConnection connection = publisher.getConnection();
            Pipeline pipeline = connection.pipeline()) {
          for (int remaining = random.nextInt(64); remaining > 0; remaining--) {
            pipeline.execute("PUBLISH", "a", Integer.toString(published++));
          }
        }
        if (burst == 10) {
          relay.closeAllSockets();
        }
      }
      Object event;
      do {
        event = listener.next();
        assertThat(event).isNotNull();
        if (event instanceof String value) {
          assertThat(Integer.parseInt(value))
              .isBetween(expected, gapSignalled ? published : expected);
          expected = Integer.parseInt(value) + 1;
        }
        gapSignalled = !(event instanceof String);
      } while (event != RECONNECTED);
    }
    assertThat(expected).isPositive();
  }

  @Test
  void anInterruptedAddIsRolledBack() throws Exception {
    Subscription subscription = createClientAt(relay.url()).subscribe("a", listener);
    relay.holdReplies();

    Thread.currentThread().interrupt();
    assertFails(Reason.INTERRUPTED, () -> subscription.add(channel("b"), channel("c")));
    assertThat(Thread.interrupted()).isTrue();
    awaitChannels("a", "b", "c");
    relay.releaseReplies();
    subscription.add(channel("c"));

    awaitChannels("a", "c");
  }

  @Test
  void addTimesOutOnAnUnresponsiveServer() {
    Subscription subscription =
        createClientAt(relay.url(), "commandTimeout=300ms").subscribe("a", listener);
    relay.holdReplies();

    assertFails(Reason.TIMEOUT, () -> subscription.add(channel("b")));
  }

  @Test
  void aTopicRevokedByAclIsRestoredLaterAndAffectsNoOther() throws Exception {
    RedisClient client = createRestrictedClient("a", "b");
    client.subscribe(List.of(channel("a"), channel("b")), Codec.STRING, listener);

    allowChannels("a");
    listener.expect(RECONNECTED);
    publish("a", "1");
    listener.expect("1");
    assertThat(client.diagnostics().interruptedSubscriptions()).isOne();

    server.call("ACL", "SETUSER", "app", "&b");
    listener.expect(RECONNECTED);
    publish("b", "2");
    listener.expect("2");
    assertThat(logged).containsExactly(Level.WARNING, Level.INFO);
  }

  @Test
  void anUnsolicitedUnsubscribeIsRepairedAndTheGapPrecedesTheNextMessage() throws Exception {
    try (ScriptedServer scripted = ScriptedServer.start()) {
      String confirmA = encodeFrame("ssubscribe", "a", ":1");
      String confirmB = encodeFrame("ssubscribe", "b", ":2");
      scripted
          .once("SSUBSCRIBE a", Response.raw(confirmA))
          .once("SSUBSCRIBE b", Response.raw(confirmB + encodeFrame("sunsubscribe", "a", ":1")))
          .on("SSUBSCRIBE a", Response.raw(confirmA + encodeFrame("smessage", "a", "$5\r\nearly")))
          .on("SSUBSCRIBE b", Response.raw(confirmB));
      List<Topic> topics = List.of(Topic.shardChannel("a"), Topic.shardChannel("b"));

      createClientAt(scripted.url()).subscribe(topics, Codec.STRING, listener);

      listener.expect(RECONNECTED, "early");
    }
  }

  private String encodeFrame(String kind, String channel, String last) {
    String type = protocol.equals("resp3") ? ">" : "*";
    return "%s3\r\n$%s\r\n%s\r\n$1\r\n%s\r\n%s\r\n"
        .formatted(type, kind.length(), kind, channel, last);
  }
}
