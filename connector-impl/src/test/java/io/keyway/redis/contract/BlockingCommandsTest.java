package io.keyway.redis.contract;

import static io.keyway.redis.RedisException.Reason.INTERRUPTED;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockingCommandsTest extends ContractTestBase {
  @ParameterizedTest
  @CsvSource({
    "BLPOP a b 0.1",
    "BRPOP a 0.1",
    "BRPOPLPUSH a b 0.1",
    "BLMOVE a b LEFT LEFT 0.1",
    "BZPOPMIN a 0.1",
    "BZPOPMAX a 0.1",
    "BLMPOP 0.1 1 a LEFT",
    "BZMPOP 0.1 1 a MIN",
    "WAIT 1 100",
    "WAITAOF 0 1 100",
    "BLMOVEM a b LEFT LEFT 0.1 COUNT 2 BULK",
    "BZMOVE a b MIN 0.1 COUNT 2",
    "XREAD COUNT 1 block 100 STREAMS a $",
    "XREADGROUP GROUP BLOCK STREAMS BLOCK 100 STREAMS a >"
  })
  void theDeadlineIsTheCommandsOwnWaitPlusCommandTimeout(String commandLine) {
    RedisConnection connection = client("commandTimeout=50ms").lease();
    relay.holdReplies();
    long start = System.nanoTime();

    RedisException failure = catchFailure(() -> connection.execute(commandLine.split(" ", -1)));

    assertThat(failure).hasMessageContaining("timed out after 150ms");
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(150));
  }

  @Test
  void aZeroTimeoutBlocksPastCommandTimeout() {
    CompletableFuture<Reply> pop =
        client("commandTimeout=20ms").lease().executeAsync("BLPOP", "list", "0");
    awaitBlockedClients(1);

    await().during(SHORT).until(() -> !pop.isDone());
    server.call("LPUSH", "list", "a");

    assertThat(pop.join().asList()).containsExactly(Reply.of("list"), Reply.of("a"));
  }

  @Test
  void theShortestTypedWaitEndsOnTheServer() {
    Redis redis = client("commandTimeout=20s").redis();

    assertThat(redis.blpop(Duration.ofNanos(1), List.of("list"))).isNull();
  }

  @Test
  void aPositiveTimeoutIsNeverRoundedToInfinite() {
    RedisConnection connection = client("commandTimeout=50ms").lease();
    relay.holdReplies();

    assertThat(catchFailure(() -> connection.execute("BLPOP", "list", "0.0000000001")).reason())
        .isEqualTo(TIMEOUT);
  }

  /** Redis 6.2 rounds this timeout down to 0 (infinite). Later servers let it expire. */
  @Test
  void aRawTimeoutThatTheServerRoundsToInfiniteStillExpires() {
    var pop = client("commandTimeout=500ms").lease().executeAsync("BLPOP", "list", "0.001");

    assertThat(
            pop.handle((reply, failure) ->
                    reply != null ? reply.isNull() : ((RedisException) failure).reason() == TIMEOUT)
                .join())
        .isTrue();
    awaitBlockedClients(0);
  }

  @Test
  void aBlockedCallerDoesNotDelayOtherCallers() {
    RedisClient client = client();
    CompletableFuture<Reply> pop = client.redis().async().execute("BLPOP", "list", "0");
    awaitBlockedClients(1);

    assertThat(client.redis().execute("LPUSH", "list", "a").asLong()).isOne();

    assertThat(pop.join().asList()).hasSize(2);
    awaitIdleLeases(client, 1);
  }

  @Test
  void cancellingClosesTheSocketSoThatNoElementIsLost() {
    CompletableFuture<Reply> pop = client().getConnection().executeAsync("BLPOP", "list", "0");
    awaitBlockedClients(1);

    pop.cancel(false);

    assertUnblocked();
  }

  @Test
  void anInterruptClosesTheSocketSoThatNoElementIsLost() {
    RedisConnection connection = client().getConnection();
    Caller<Reply> pop = Caller.start(() -> connection.execute("BLPOP", "list", "0"));
    awaitBlockedClients(1);

    pop.thread().interrupt();

    assertMayHaveRun(INTERRUPTED, pop::join);
    assertUnblocked();
  }

  @Test
  void closingTheConnectionEndsTheWaitAfterResetTimeout() {
    RedisConnection connection = client("resetTimeout=100ms").getConnection();
    CompletableFuture<Reply> pop = connection.executeAsync("BLPOP", "list", "0");
    awaitBlockedClients(1);

    connection.close();

    assertMayHaveRun(TIMEOUT, pop::join).hasMessageContaining("resetTimeout");
    assertUnblocked();
  }

  private void assertUnblocked() {
    awaitOpenSockets(0);
    awaitBlockedClients(0);
    server.call("LPUSH", "list", "a");
    assertThat(server.call("LLEN", "list")).isEqualTo(1L);
  }
}
