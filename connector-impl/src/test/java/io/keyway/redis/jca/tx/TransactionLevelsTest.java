package io.keyway.redis.jca.tx;

import static io.keyway.redis.RedisException.Reason.CLOSED;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static io.keyway.redis.RedisException.Reason.SERVER_ERROR;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static jakarta.resource.spi.TransactionSupport.TransactionSupportLevel.LocalTransaction;
import static jakarta.resource.spi.TransactionSupport.TransactionSupportLevel.NoTransaction;
import static jakarta.resource.spi.TransactionSupport.TransactionSupportLevel.XATransaction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import jakarta.transaction.Status;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application sees of {@code onCommit()} and of its ordinary calls, at each level. */
class TransactionLevelsTest {
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  @interface AtEachLevel {}

  @AutoClose static final RedisServer server = RedisServer.start();
  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose FakeServer app;

  @BeforeEach
  void flushServer() {
    server.call("FLUSHALL");
  }

  private void start(String level, String... settings) throws ResourceException {
    app = new FakeServer(relay.url() + "?" + String.join("&", settings), level);
  }

  @AtEachLevel
  void theWritesOfAllHandlesRunInOrderAtTheCommitAndNotBefore(String level) throws Exception {
    start(level);
    FakeTransaction transaction = app.begin();
    try (RedisConnection first = app.factory.getConnection()) {
      first.onCommit().set("n", "1");
    }
    Pending<Long> sum = app.redis.onCommitOrNow().incrby("n", 4);

    assertThat(app.redis.get("n")).isNull();
    assertFails(REFUSED, true, sum::get);
    transaction.commit();
    assertThat(sum.get()).isEqualTo(5);
    assertThat(app.factory.diagnostics().failedCommits()).isZero();
  }

  @AtEachLevel
  void aTimeoutDropsTheWritesAndRefusesLaterOnes(String level) throws Exception {
    start(level);
    FakeTransaction transaction = app.begin();
    RedisConnection connection = app.factory.getConnection();
    Pending<Long> early = connection.onCommit().incr("n");

    callOnAnotherThread(transaction::rollback);

    assertFails(ROLLED_BACK, false, early::get);
    assertFails(ROLLED_BACK, false, () -> connection.onCommitOrNow().incr("n"));
    if (!level.equals("none")) {
      assertFails(REFUSED, false, () -> connection.incr("n"));
    }
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @AtEachLevel
  void aWriteInATransactionThatMustRollBackIsDropped(String level) throws Exception {
    start(level);
    app.begin();
    RedisConnection connection = app.factory.getConnection();
    app.container.transactions.setRollbackOnly();

    assertFails(ROLLED_BACK, false, connection.onCommit().incr("n")::get);
  }

  @AtEachLevel
  void oneHandleServesWhicheverTransactionTheThreadHas(String level) throws Exception {
    start(level);
    var writes = app.factory.getConnection().onCommit();

    FakeTransaction outer = app.begin();
    writes.set("before", "x");
    FakeTransaction inner = app.begin();
    writes.set("inner", "x");
    inner.commit();
    outer.resume();
    writes.set("after", "x");
    outer.rollback();

    assertThat(server.call("EXISTS", "inner")).isEqualTo(1L);
    assertThat(server.call("EXISTS", "before", "after")).isEqualTo(0L);
  }

  @AtEachLevel
  void aCommitNeedsNoLeaseAndWorksOnAnInterruptedThread(String level) throws Exception {
    start(level, "maxLeases=1", "maxPendingCommands=8");
    try (RedisConnection leaseHolder = app.factory.lease()) {
      FakeTransaction transaction = app.begin();
      for (int i = 0; i < 100; i++) {
        app.redis.onCommit().incr("n");
      }

      boolean stillInterrupted =
          callOnAnotherThread(() -> {
            Thread.currentThread().interrupt();
            transaction.commit();
            return Thread.interrupted();
          });

      assertThat(stillInterrupted).isTrue();
      assertThat(leaseHolder.get("n")).isEqualTo("100");
    }
  }

  @AtEachLevel
  void whatCannotBeBufferedFailsAtOnce(String level) throws Exception {
    start(level, "maxOnCommitBytes=1KiB");
    FakeTransaction transaction = app.begin();
    RedisConnection connection = app.factory.getConnection();
    connection.onCommit().set("kept", "x".repeat(600));

    assertThat(
            assertFails(
                LIMIT_EXCEEDED, false, () -> connection.onCommit().set("k", "x".repeat(600))))
        .hasMessageContaining("maxOnCommitBytes");
    for (String command :
        List.of("SELECT 1", "EXEC", "BLPOP list 0", "CONFIG SET a b", "MONITOR")) {
      assertFails(REFUSED, false, () -> connection.onCommit().execute(command.split(" ")));
    }
    connection.close();
    assertFails(CLOSED, false, () -> connection.onCommit().incr("n"));
    transaction.commit();
    assertThat(server.call("STRLEN", "kept")).isEqualTo(600L);
  }

  @AtEachLevel
  void outsideATransactionOnlyOnCommitIsRefused(String level) throws Exception {
    start(level);

    assertThat(assertFails(REFUSED, false, () -> app.redis.onCommit().incr("n")))
        .hasMessageContaining("onCommitOrNow()");
    assertThat(app.redis.onCommitOrNow().incr("n").get()).isEqualTo(1);
    assertThat(app.redis.incr("n")).isEqualTo(2);
  }

  @Test
  void withoutAContainerThereIsNeverATransaction() {
    try (RedisClient client = RedisClient.create(server.url())) {
      assertFails(REFUSED, false, () -> client.redis().onCommit().incr("n"));
      assertThat(client.redis().onCommitOrNow().incr("n").get()).isEqualTo(1);
      assertThat(client.redis().immediately().incr("n")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "xa"})
  void everyKindOfOrdinaryWriteIsRefusedInATransaction(String level) throws Exception {
    start(level);
    RedisConnection connection = app.factory.getConnection();
    Pipeline filledEarlier = connection.pipeline();
    Pending<Long> pipelined = filledEarlier.incr("n");
    app.begin();
    Transaction block = connection.multi();
    block.incr("n");
    Pipeline asynchronous = connection.pipeline();
    asynchronous.incr("n");

    List<ThrowingCallable> writes =
        List.of(
            () -> connection.incr("n"),
            () -> connection.execute("incr", "n"),
            () -> connection.execute("JSON.SET", "n", "$", "1"),
            () -> connection.execute("EVAL", "return redis.call('INCR', 'n')", "0"),
            () -> connection.withTimeout(Duration.ofSeconds(9)).incr("n"),
            () -> connection.watch(List.of("n"), 1, queue -> queue.incr("n")),
            () -> app.redis.publish("news", "x"),
            block::exec,
            filledEarlier::sync,
            pipelined::get);
    for (ThrowingCallable write : writes) {
      assertThat(assertFails(REFUSED, false, write))
          .hasMessageContainingAll("onCommit()", "immediately()");
    }
    assertThatThrownBy(connection.async().incr("n")::join).hasMessageContaining("onCommit()");
    assertThatThrownBy(app.redis.async().incr("n")::join).hasMessageContaining("onCommit()");
    assertThatThrownBy(asynchronous.syncAsync()::join).hasMessageContaining("onCommit()");
    assertThat(connection.get("n")).isNull();
  }

  @AtEachLevel
  void anImmediateWriteSurvivesTheRollback(String level) throws Exception {
    start(level);
    FakeTransaction transaction = app.begin();
    try (RedisConnection immediate = app.factory.getConnection().immediately()) {
      immediate.withTimeout(Duration.ofSeconds(9)).incr("n");
      immediate.watch(List.of("n"), 1, queue -> queue.incr("n"));
      immediate.onCommit().incr("n");
    }
    app.redis.immediately().withTimeout(Duration.ofSeconds(9)).async().incr("n").join();
    transaction.rollback();

    assertThat(server.call("GET", "n")).isEqualTo("3");
  }

  @AtEachLevel
  void anObserverOfTheCommitMayWrite(String level) throws Exception {
    start(level);
    RedisConnection connection = app.factory.getConnection();
    app.begin().entry.complete(Status.STATUS_COMMITTED);

    assertThat(connection.onCommitOrNow().incr("n").get()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local"})
  void aCommandThatFailsIsCountedAndTheOthersAreApplied(String level) throws Exception {
    start(level);
    server.call("SET", "text", "x");
    FakeTransaction transaction = app.begin();
    Pending<Long> failing = app.redis.onCommit().incr("text");
    Pending<Long> succeeding = app.redis.onCommit().incr("n");

    transaction.commit();

    assertFails(SERVER_ERROR, true, failing::get);
    assertThat(succeeding.get()).isEqualTo(1);
    assertThat(app.factory.diagnostics().failedCommits()).isEqualTo(1);
  }

  @Test
  void aBlockThatTheServerRefusesAfterTheCommitIsVisibleOnEveryResult() throws Exception {
    start("none");
    FakeTransaction transaction = app.begin();
    Pending<Long> succeeding = app.redis.onCommit().incr("n");
    app.redis.onCommit().execute("INCR");

    transaction.commit();

    assertThat(assertFails(SERVER_ERROR, false, succeeding::get))
        .hasMessageContaining("not applied");
    assertThat(app.factory.diagnostics().failedCommits()).isEqualTo(1);
  }

  @Test
  void aLostReplyToALocalCommitIsAnUnknownOutcomeAndIsNotSentAgain() throws Exception {
    start("local");
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");
    relay.disconnectOnReplyTo("EXEC");

    assertThatThrownBy(transaction::commit)
        .isInstanceOf(ResourceException.class)
        .hasMessageContaining("unknown outcome");
    transaction.rollback();

    assertFails(CONNECTION_LOST, true, result::get);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aFullServerRunsTheDeletesOfALocalCommit() throws Exception {
    start("local");
    server.call("SET", "cached", "old");
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().del("cached");

    server.call("CONFIG", "SET", "maxmemory", "1");
    try {
      transaction.commit();
    } finally {
      server.call("CONFIG", "SET", "maxmemory", "0");
    }

    assertThat(result.get()).isOne();
  }

  @Test
  void theLevelIsNoneUnlessTheFactorySaysOtherwise() throws Exception {
    start(" ");
    assertThat(app.managed.getTransactionSupport()).isEqualTo(NoTransaction);
    app.managed.setTransactionLevel("LocalTransaction");
    assertThat(app.managed.getTransactionSupport()).isEqualTo(LocalTransaction);
    app.managed.setTransactionLevel("XA");
    assertThat(app.managed.getTransactionSupport()).isEqualTo(XATransaction);
  }

  @ParameterizedTest
  @CsvSource({
    "xa, NoTransaction", "xa, LocalTransaction", "local, NoTransaction",
    "local, XATransaction", "none, LocalTransaction", "none, XATransaction"
  })
  void aPoolAtAnotherLevelTakesNoWrites(String level, TransactionSupportLevel pool)
      throws Exception {
    start(level);
    app.poolLevel = pool;
    app.begin();

    assertThatThrownBy(() -> app.redis.onCommit().incr("n"))
        .hasMessageContaining("transactionLevel=" + level);
  }

  private static <T> T callOnAnotherThread(Callable<T> action) throws Exception {
    FutureTask<T> task = new FutureTask<>(action);
    new Thread(task).start();
    return task.get();
  }
}
