package io.keyway.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest {
  @AutoClose static final RedisServer server = RedisServer.start();

  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose final RedisClient client = RedisClient.create(relay.url());
  @AutoClose final RedisConnection connection = client.getConnection();

  @AutoClose("shutdownNow")
  final ExecutorService executor = Executors.newCachedThreadPool();

  @BeforeEach
  void flushServer() {
    server.call("FLUSHALL");
  }

  private static void verifyMultiAndClose(RedisConnection other) {
    try (other) {
      other.multi().exec();
    }
  }

  private static RedisException catchExecFailure(Transaction transaction) {
    return catchThrowableOfType(RedisException.class, transaction::exec);
  }

  @Test
  void theFirstBlockTakesALeaseAndLaterOnesShare() {
    try (RedisConnection first = client.getConnection()) {
      first.multi().exec();
      assertThat(client.diagnostics().leased()).isOne();
    }
    Transaction transaction = connection.multi();
    transaction.set("a", "41");
    Pending<Long> sum = transaction.incr("a");
    transaction.exec();

    assertThat(sum.get()).isEqualTo(42);
    assertThat(client.diagnostics().leased()).isZero();
  }

  @Test
  void noOtherCallersCommandInterleavesWithASharedBlock() {
    verifyMultiAndClose(client.getConnection());
    Runnable caller =
        () -> {
          for (int i = 0; i < 200; i++) {
            try (RedisConnection otherConnection = client.getConnection()) {
              Transaction transaction = otherConnection.multi();
              Pending<Long> incremented = transaction.incr("n");
              transaction.decr("n");
              transaction.exec();
              assertThat(incremented.get()).isOne();
              assertThat(otherConnection.get("n")).isEqualTo("0");
            }
          }
        };

    Stream.generate(() -> CompletableFuture.runAsync(caller, executor))
        .limit(8)
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void aBlockLongerThanTheQueueIsSentInChunksOnALease() {
    verifyMultiAndClose(client.getConnection());
    Transaction transaction = connection.multi();
    List<Pending<Long>> results = Stream.generate(() -> transaction.incr("n")).limit(5000).toList();

    transaction.exec();

    assertThat(results.get(4999).get()).isEqualTo(5000);
    assertThat(client.diagnostics().leased()).isOne();
  }

  @Test
  void aCommandThatFailsWhileRunningLeavesTheOthersApplied() {
    connection.set("text", "x");
    Transaction transaction = connection.multi();
    Pending<Long> failing = transaction.incr("text");
    Pending<Long> succeeding = transaction.incr("n");

    RedisException failure = catchExecFailure(transaction);

    assertThat(failure.reason()).isEqualTo(Reason.SERVER_ERROR);
    assertThat(failure.mayHaveRun()).isTrue();
    assertThat(succeeding.get()).isOne();
    assertThatThrownBy(failing::get).hasMessageContaining("not an integer");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommandRejectedAtQueueingAbortsTheBlockAndIsNamed(boolean shared) {
    if (shared) {
      verifyMultiAndClose(client.getConnection());
    }
    Transaction transaction = connection.multi();
    Pending<Long> valid = transaction.incr("n");
    transaction.execute("GET");

    RedisException failure = catchExecFailure(transaction);

    assertThat(failure).hasMessageContainingAll("GET", "wrong number of arguments");
    assertThat(failure.mayHaveRun()).isFalse();
    assertThatThrownBy(valid::get).hasMessageContaining("did not run");
    assertThat(connection.get("n")).isNull();
  }

  @Test
  void resultsArePairedOnlyWithQueuedCommands() {
    try (ScriptedServer proxy = ScriptedServer.start();
        RedisClient proxyClient = RedisClient.create(proxy.url());
        RedisConnection otherConnection = proxyClient.getConnection()) {
      proxy.on("MULTI", Response.raw("+OK\r\n")).on("DECR", Response.error("ERR not here"));
      proxy.on("INCR", Response.raw("+QUEUED\r\n")).on("EXEC", Response.raw("*1\r\n:7\r\n"));
      Transaction transaction = otherConnection.multi();
      Pending<Long> refused = transaction.decr("a");
      Pending<Long> queued = transaction.incr("b");

      assertThat(catchExecFailure(transaction)).hasMessageContaining("not here");
      assertThatThrownBy(refused::get).hasMessageContaining("not here");
      assertThat(queued.get()).isEqualTo(7);
    }
  }

  @Test
  void anAbortedExecDiffersFromAnEmptyOne() {
    connection.execute("WATCH", "a");
    connection.multi().exec();
    connection.execute("WATCH", "a");
    server.call("SET", "a", "changed");

    RedisException failure = catchExecFailure(connection.multi());

    assertThat(failure.reason()).isEqualTo(Reason.CONFLICT);
    assertThat(failure.mayHaveRun()).isFalse();
  }

  @Test
  void aLoginThatMayNotUseMultiRunsNothing() {
    server.call("ACL", "SETUSER", "plain", "on", ">pw", "~*", "+@all", "-multi");
    try (RedisConnection restricted = client.getConnection("plain", "pw")) {
      Transaction transaction = restricted.multi();
      transaction.incr("n");

      assertThat(catchExecFailure(transaction).mayHaveRun()).isFalse();
      assertThat(restricted.get("n")).isNull();
    }
  }

  @Test
  void aMultiDeniedLaterReportsThatTheBodyMayHaveRun() {
    server.call("ACL", "SETUSER", "demoted", "on", ">pw", "~*", "+@all");
    try (RedisConnection restricted = client.getConnection("demoted", "pw")) {
      verifyMultiAndClose(client.getConnection("demoted", "pw"));
      server.call("ACL", "SETUSER", "demoted", "-multi");
      Transaction transaction = restricted.multi();
      transaction.incr("n");

      assertThat(catchExecFailure(transaction).mayHaveRun()).isTrue();
      assertThat(restricted.get("n")).isEqualTo("1");
    }
  }

  @Test
  void aPartiallySentBlockDidNotRunAndClosesItsLease() {
    connection.execute("CLIENT", "ID");
    relay.holdReplies();
    Transaction transaction = connection.withTimeout(Duration.ofMillis(100)).multi();
    transaction.incr("n");

    RedisException failure = catchExecFailure(transaction);
    relay.releaseReplies();

    assertThat(failure.reason()).isEqualTo(Reason.TIMEOUT);
    assertThat(failure.mayHaveRun()).isFalse();
    assertThatThrownBy(() -> connection.set("lost", "in MULTI"))
        .hasMessageContaining("between MULTI and EXEC");
  }

  @Test
  void aLostReplyToExecIsAnUnknownOutcome() {
    verifyMultiAndClose(client.getConnection());
    await().until(() -> client.diagnostics().idle() == 1);
    connection.get("n");
    Transaction transaction = connection.multi();
    transaction.incr("n");
    relay.disconnectOnNextReply();

    assertThat(catchExecFailure(transaction).mayHaveRun()).isTrue();
    assertThat(connection.get("n")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"MULTI", "exec", "DISCARD", "WATCH", "RESET", "WAIT", "HELLO"})
  void commandsThatCannotBeQueuedAreRefused(String command) {
    assertThatThrownBy(() -> connection.multi().execute(command))
        .hasMessageContaining("cannot be part of a transaction");
  }

  @Test
  void aTransactionRunsOnlyOnce() {
    Transaction transaction = connection.multi();
    transaction.incr("n");
    transaction.exec();

    assertThat(catchExecFailure(transaction).reason()).isEqualTo(Reason.REFUSED);
    assertThat(connection.get("n")).isEqualTo("1");
  }

  @Test
  void aTypedReadAfterARawMultiDoesNotReturnQueuedAsTheValue() {
    connection.execute("MULTI");

    assertThatThrownBy(() -> connection.get("a")).hasMessageContaining("multi()");
  }

  @Test
  void watchRetriesOnConflictUntilItCommits() {
    AtomicInteger attempts = new AtomicInteger();
    connection.set("n", "0");

    String result =
        connection.watch(
            List.of("n"),
            5,
            transaction -> {
              String value = connection.get("n");
              if (attempts.incrementAndGet() < 3) {
                server.call("INCR", "n");
              }
              transaction.set("n", value + "0");
              return value;
            });

    assertThat(result).isEqualTo("2");
    assertThat(connection.get("n")).isEqualTo("20");
  }

  @Test
  void watchFailsAfterMaxAttempts() {
    assertThatThrownBy(() -> connection.watch(List.of("n"), 3, _ -> server.call("INCR", "n")))
        .hasFieldOrPropertyWithValue("reason", Reason.CONFLICT);
    assertThat(connection.get("n")).isEqualTo("3");
  }

  @Test
  void watchRetriesOnlyConflicts() {
    connection.set("text", "x");

    assertThatThrownBy(() ->
            connection.watch(List.of("n"), 3, each -> List.of(each.incr("n"), each.incr("text"))))
        .hasFieldOrPropertyWithValue("reason", Reason.SERVER_ERROR);
    assertThat(connection.get("n")).isEqualTo("1");
  }

  @Test
  void aBodyThatThrowsUnwatchesItsKeys() {
    assertThatThrownBy(() ->
            connection.watch(
                List.of("n"),
                3,
                transaction -> {
                  transaction.incr("never");
                  server.call("INCR", "n");
                  throw new IllegalStateException("thrown by the body");
                }))
        .hasMessage("thrown by the body");

    connection.multi().exec();
    assertThat(connection.get("never")).isNull();
  }
}
