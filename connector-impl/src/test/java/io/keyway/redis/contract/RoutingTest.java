package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest extends ContractTestBase {
  private static boolean takesLease(RedisClient client, Command<?> command) {
    RedisConnection connection = client.getConnection();
    connection.execute(command);
    boolean leased = client.diagnostics().leased() == 1;
    connection.discardConnection();
    return leased;
  }

  private static Command<Reply> command(String line) {
    return Command.of(line.split(" ", -1));
  }

  @Test
  void aConnectionOwnsNoSocketAndStatelessCommandsShareOne() {
    RedisClient client = client();
    List<RedisConnection> connections = Stream.generate(client::getConnection).limit(50).toList();
    assertThat(relay.acceptedSocketCount()).isZero();

    for (RedisConnection connection : connections) {
      connection.incr("n");
      connection.execute("incr", "n");
      connection.execute("XREAD", "STREAMS", "BLOCK", "0");
    }

    assertThat(relay.acceptedSocketCount()).isOne();
  }

  /** Without arguments most of these are refused by the server, which happens after routing. */
  @Test
  void statefulBlockingSlowAndUnknownCommandsTakeALease() {
    RedisClient client = createClientFor(server.url());
    String lines =
        """
        AUTH, HELLO, RESET, SELECT, MULTI, EXEC, DISCARD, WATCH, UNWATCH, READONLY, READWRITE, ASKING
        REPLCONF, CLIENT ID, CLIENT INFO, CLIENT GETNAME, CLIENT SETNAME, CLIENT TRACKING, ACL WHOAMI
        BLPOP, BRPOP, BRPOPLPUSH, BLMOVE, BLMPOP, BZPOPMIN, BZPOPMAX, BZMPOP, WAIT, WAITAOF
        XREAD BLOCK 1, XREADGROUP GROUP g c BLOCK 1, MIGRATE, SAVE x, DEBUG, FAILOVER x, CLIENT KILL
        CLIENT PAUSE, SHUTDOWN x, JSON.GET k
        """;

    assertThat(lines.strip().split(", |\n", -1))
        .allMatch(line -> takesLease(client, command(line)));
  }

  @Test
  void typedAndRawCallsUseTheSameTable() {
    RedisClient client = client();

    assertThat(takesLease(client, Command.named("SELECT").arg(1).shareable().returningNothing()))
        .isTrue();
    assertThat(takesLease(client, Command.named("GET").key("k").returningNothing())).isFalse();
    assertThat(takesLease(client, Command.of("select".getBytes(UTF_8), new byte[] {'1'}))).isTrue();
  }

  @Test
  void sharedCommandsAddsOnlyWhatTheTableDoesNotKnow() {
    RedisClient client = client("sharedCommands=json.get,select");

    assertThat(takesLease(client, command("JSON.GET k"))).isFalse();
    assertThat(takesLease(client, command("SELECT 1"))).isTrue();
  }

  @Test
  void theMoveToALeaseIsOneWayAndTheLeaseBelongsToTheHandle() {
    RedisClient client = client();
    RedisConnection moved = openConnection(client);
    RedisConnection other = openConnection(client);

    moved.execute("SELECT", "3");
    moved.set("where", "three");

    assertThat(other.get("where")).isNull();
    other.close();
    assertThat(moved.get("where")).isEqualTo("three");
    assertThat(client.diagnostics().leased()).isOne();
  }

  @Test
  void leaseHoldsASocketFromTheStart() {
    RedisClient client = client();

    RedisConnection connection = client.lease();

    assertThat(client.diagnostics().leased()).isOne();
    connection.incr("n");
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @Test
  void withoutSharingEachConnectionIsALeaseAndEachReturnRunsReset() {
    RedisClient client = client("sharing=false", "maxLeases=1");

    try (RedisConnection connection = client.getConnection()) {
      assertThat(client.diagnostics().leased()).isOne();
    }
    client.redis().incr("n");
    client.redis().async().incr("n").join();

    waitUntilAsserted(() -> assertThat(server.countCommandCalls("RESET")).isEqualTo(3));
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @Test
  void commandsTakeEffectInOrderAcrossTheMoveToALease() {
    RedisClient client = client();
    client.lease().close();
    awaitIdleLeases(client, 1);
    RedisConnection connection = client.getConnection();
    relay.holdReplies(); // The shared socket cannot finish connecting, while the lease is ready.

    CompletableFuture<Long> onShared = connection.async().incr("n");
    var _ = connection.executeAsync("WATCH", "k");
    CompletableFuture<Long> onLease = connection.async().incr("n");
    connection.close();
    waitUntilAsserted(() -> assertThat(server.countCommandCalls("HELLO")).isEqualTo(3));
    relay.releaseReplies();

    assertThat(onShared.join()).isOne();
    assertThat(onLease.join()).isEqualTo(2);
  }

  @Test
  void commandsTakeEffectInOrderWhateverTheirSize() {
    RedisConnection connection = openConnection(client());

    var _ = connection.async().set("k", "x".repeat(4 << 20));
    connection.set("k", "small and later");

    assertThat(connection.get("k")).isEqualTo("small and later");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET k v", "EVAL return 0", "JSON.SET k $ 1"})
  void waitIsRefusedAfterAWriteOnTheSharedSocketNamingLease(String write) {
    RedisConnection connection = client("sharedCommands=json.set").getConnection();
    connection.execute(command(write));
    getClientId(connection);

    assertNotRun(REFUSED, () -> connection.execute("WAIT", "0", "1"))
        .hasMessageContaining("lease()");
    assertNotRun(REFUSED, () -> connection.execute("WAITAOF", "0", "0", "1"))
        .hasMessageContaining("lease()");
  }

  @Test
  void waitAndStateAreRefusedWithoutAConnection() {
    Redis redis = client().redis();

    assertNotRun(REFUSED, () -> redis.execute("WAIT", "0", "1")).hasMessageContaining("lease()");
    assertRefusedAtOnce(REFUSED, redis.async().execute("SELECT", "1"));
  }

  @Test
  void waitCoversTheHandlesWritesAndNeverReportsAFalsePositive() {
    server.call("CONFIG", "SET", "repl-diskless-sync-delay", "0");
    RedisServer replica =
        closeAfter(RedisServer.start("--replicaof", Loopback.HOST, "" + server.port()));
    RedisClient client = client();
    RedisConnection leased = client.lease();
    leased.incr("n");
    assertThat(leased.execute("WAIT", "1", "0").asLong()).isOne();

    replica.suspend();

    leased.incr("n");
    assertThat(leased.execute("WAIT", "1", "50").asLong()).isZero();
    Pipeline pipeline = openConnection(client).pipeline();
    pipeline.incr("n");
    Pending<Reply> replicas = pipeline.execute("WAIT", "1", "50");
    pipeline.sync();
    assertThat(replicas.get().asLong()).isZero();
  }
}
