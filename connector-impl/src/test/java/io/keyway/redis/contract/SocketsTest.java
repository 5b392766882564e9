package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.PROTOCOL;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketsTest extends ContractTestBase {
  private static final String SHORT_TIMEOUTS = "commandTimeout=300ms";

  @Test
  void aLargeWriteOrLongPipelineThatIsStuckDoesNotStarveSmallCalls() {
    RedisClient client = client();
    String large = "x".repeat(1 << 20);
    client.redis().set("k", large);
    relay.blackholeOpenSockets();
    CompletableFuture<?> write = client.redis().async().set("k", large);
    Pipeline pipeline = client.getConnection().pipeline();
    IntStream.range(0, 5000).forEach(i -> pipeline.get("k"));
    Caller<Void> sync = Caller.run(pipeline::sync).awaitParked();

    assertThat(client.redis().incr("n")).isOne();

    assertThat(write).isNotDone();
    assertThat(sync.outcome()).isNotDone();
  }

  /** Opens the shared socket and three idle leases, and makes all four stop forwarding. */
  private RedisClient openAndBlackholeSockets(String... settings) {
    RedisClient client = client(settings);
    openConnection(client);
    Stream.generate(client::lease).limit(3).toList().forEach(RedisConnection::close);
    awaitIdleLeases(client, 3);
    relay.blackholeOpenSockets();
    return client;
  }

  private static void assertEveryKindOfCallSucceeds(RedisClient client) {
    Duration timeout = LONG.dividedBy(6);
    assertThat(client.lease().withTimeout(timeout).incr("after")).isOne();
    assertThat(client.redis().withTimeout(timeout).incr("after")).isEqualTo(2);
    assertThat(client.lease().withTimeout(timeout).incr("after")).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared", "asynchronous", "leased"})
  void whenSocketsSilentlyStopForwardingTheFirstCallAfterOneCommandTimeoutSucceeds(String first) {
    RedisClient client = openAndBlackholeSockets(SHORT_TIMEOUTS);
    RedisConnection connection = first.equals("leased") ? client.lease() : client.getConnection();

    assertMayHaveRun(
        TIMEOUT,
        first.equals("asynchronous")
            ? connection.async().incr("n")::join
            : () -> connection.incr("n"));

    assertEveryKindOfCallSucceeds(client);
  }

  @Test
  void blackholedSocketsAreReplacedOnDefaultSettings() {
    RedisClient client = closeAfter(RedisClient.create(relay.url()));
    RedisConnection connection = openConnection(client);
    relay.blackholeOpenSockets();

    assertMayHaveRun(TIMEOUT, () -> connection.incr("n")).hasMessageContaining("after 5s");

    assertThat(connection.incr("n")).isOne();
  }

  @Test
  void drainTimeoutOnAnUnresponsiveSocketInvalidatesTheOtherSockets() {
    RedisClient client = openAndBlackholeSockets("drainTimeout=100ms");

    assertMayHaveRun(TIMEOUT, () -> client.redis().withTimeout(Duration.ofMillis(400)).incr("n"));
    waitUntilAsserted(() -> assertThat(client.diagnostics().sharedSockets()).isZero());

    assertEveryKindOfCallSucceeds(client);
  }

  @Test
  void resetTimeoutOnAnUnresponsiveSocketInvalidatesTheOtherSockets() {
    RedisClient client = openAndBlackholeSockets("resetTimeout=1s");

    client.lease().close();
    waitUntilAsserted(() -> assertThat(client.diagnostics().returnFailures()).isOne());

    assertEveryKindOfCallSucceeds(client);
  }

  @Test
  void anUnresponsiveSocketTakesNoNewHandlesButDeliversInFlightReplies() {
    RedisClient client = client(SHORT_TIMEOUTS);
    CompletableFuture<Long> longTimeout =
        sendIncrAndHoldReply(openConnection(client).withTimeout(LONG), "n");
    assertThat(catchFailure(() -> client.redis().get("k")).reason()).isEqualTo(TIMEOUT);

    CompletableFuture<Long> newConnection = client.redis().withTimeout(LONG).async().incr("n");

    awaitOpenSockets(2);
    relay.releaseReplies();
    assertThat(longTimeout.join()).isOne();
    assertThat(newConnection.join()).isEqualTo(2);
    awaitOpenSockets(1);
  }

  @Test
  void aSocketSkippingAnOversizedReplyTakesNoNewHandlesAndSuchSocketsAreCapped() {
    ScriptedServer scripted =
        closeAfter(ScriptedServer.start()).on("GET", Response.raw("$2000000000\r\n"));
    RedisClient client = createClientFor(scripted.url());

    for (int i = 0; i < 20; i++) {
      assertMayHaveRun(LIMIT_EXCEEDED, () -> client.redis().get("k"));
    }

    assertThat(scripted.sockets()).hasSize(20);
    assertThat(client.diagnostics().sharedSockets()).isEqualTo(9);
    waitUntilAsserted(() -> assertThat(scripted.openSocketCount()).isEqualTo(9));
  }

  @ParameterizedTest
  @ValueSource(strings = {"HTTP/1.1 400 Bad Request\r\n", "$1\r\ntoo long\r\n", ":x\r\n"})
  void aStreamThatCannotBeFramedIsClosedAndReplaced(String garbage) {
    ScriptedServer scripted =
        closeAfter(ScriptedServer.start())
            .once("GET", Response.raw(garbage))
            .on("GET", Response.bulk("fine"));
    Redis redis = createClientFor(scripted.url()).redis();

    assertMayHaveRun(PROTOCOL, () -> redis.get("k"));

    assertThat(redis.get("k")).isEqualTo("fine");
    waitUntilAsserted(() -> assertThat(scripted.sockets().get(0).isOpen()).isFalse());
  }

  @Test
  void anUnsolicitedReplyClosesTheSocket() {
    ScriptedServer scripted =
        closeAfter(ScriptedServer.start())
            .once("GET", Response.raw("+mine\r\n+stray\r\n"))
            .on("GET", Response.bulk("fine"));
    Redis redis = createClientFor(scripted.url()).redis();

    assertThat(redis.get("k")).isEqualTo("mine");
    assertThat(redis.get("k")).isEqualTo("fine");
    assertThat(scripted.sockets()).hasSize(2);
  }

  @Test
  void aSocketIsNotReusedPastMaxIdleTime() {
    RedisClient client = openAndBlackholeSockets("maxIdleTime=1s");
    long since = System.nanoTime();

    waitUntilAsserted(() ->
        assertThat(Duration.ofNanos(System.nanoTime() - since))
            .isGreaterThan(Duration.ofSeconds(1)));

    assertEveryKindOfCallSucceeds(client);
  }

  @Test
  void socketsAreNeverSharedAcrossLogins() {
    addUser("ann", "pw");
    RedisClient client = client();

    client.getConnection().incr("n");
    client.getConnection("ann", "pw").incr("n");
    client.getConnection("ann", "pw").incr("n");

    assertThat(server.clients())
        .map(each -> each.get("user"))
        .containsExactlyInAnyOrder("default", "ann");
    assertNotRun(AUTHENTICATION, () -> client.getConnection("ann", "wrong").incr("n"));
  }

  @Test
  void loginsAreCappedAndAnUnusedOneIsEvicted() {
    RedisClient client = client();
    List<RedisConnection> logins =
        IntStream.range(1, 256).mapToObj(i -> client.getConnection("user" + i, "pw")).toList();

    assertNotRun(LIMIT_EXCEEDED, () -> client.getConnection("one-more", "pw"))
        .hasMessageContaining("256");

    logins.get(0).close();
    assertThatNoException().isThrownBy(() -> client.getConnection("one-more", "pw"));
  }
}
