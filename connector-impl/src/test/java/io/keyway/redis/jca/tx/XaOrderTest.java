package io.keyway.redis.jca.tx;

import static io.keyway.redis.Polling.waitUntil;
import static io.keyway.redis.RedisException.Reason.SERVER_ERROR;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static io.keyway.redis.jca.tx.FakeServer.assertXaFails;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import jakarta.transaction.Status;
import java.time.Duration;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis's writes become visible after the other resources have committed, and exactly once. */
class XaOrderTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose FakeServer app;
  @AutoClose FakeServer restarted;

  private FakeTransaction transaction;
  private Pending<Long> result;

  @BeforeEach
  void beginTransaction() throws Exception {
    app = new FakeServer(server.url(), "xa");
    restarted = new FakeServer(server.url(), "xa");
    transaction = app.begin();
    result = app.redis.onCommit().incr("n");
  }

  private void prepare() throws Exception {
    transaction.entry.runBeforeCompletion();
    transaction.suspend();
    transaction.xa().prepare(transaction.xid);
  }

  private void prepareAndCommit() throws Exception {
    prepare();
    transaction.xa().commit(transaction.xid, false);
  }

  @Test
  void writesAreAppliedOnlyWhenTheTransactionHasCompleted() throws Exception {
    prepareAndCommit();
    transaction.xa().commit(transaction.xid, false);
    app.xa().rollback(transaction.xid); // A recovery scan that finds no log.
    assertThat(server.call("GET", "n")).isNull();

    transaction.entry.complete(Status.STATUS_COMMITTED);

    assertThat(result.get()).isEqualTo(1);
    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(app.recover()).isEmpty();
  }

  @Test
  void afterACrashTheRollbackOfADecidedBranchAppliesItOnce() throws Exception {
    prepareAndCommit();

    assertThat(server.call("GETRANGE", "keyway:xa:{0}:" + transaction.xid, "0", "5"))
        .isEqualTo("KWXA\2D");
    assertThat(restarted.recover()).containsExactly(transaction.xid);
    assertXaFails(XAER_PROTO, () -> restarted.xa().forget(transaction.xid));
    restarted.xa().rollback(transaction.xid);
    assertThat(server.call("GET", "n")).isEqualTo("1");
    transaction.entry.complete(Status.STATUS_COMMITTED);

    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(restarted.recover()).isEmpty();
  }

  @Test
  void narayanasRecoveryGetsTimeToCommitTheOtherResourcesFirst() throws Exception {
    transaction.rollback();
    Xid xid = app.prepareNarayanaBranch(writes -> writes.incr("n"));

    restarted.xa().commit(xid, false);
    assertThat(server.call("GET", "n")).isNull();

    waitUntil(() -> restarted.recover().isEmpty());
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  /** Has the name of the class that runs recovery in GlassFish, Payara and Open Liberty. */
  private final class RecoveryManager {
    void recoverTransaction() throws Exception {
      commitBeforeSlowDatabase();
    }
  }

  /** Has the name of the class that recovers another instance's log in GlassFish and Payara. */
  private final class DelegatedRecoveryManager {
    void recoverTransaction() throws Exception {
      commitBeforeSlowDatabase();
    }
  }

  private void commitBeforeSlowDatabase() throws Exception {
    restarted.xa().commit(transaction.xid, false);
    await().during(Duration.ofMillis(300)).until(() -> server.call("GET", "n") == null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecoveredBranchIsAppliedWhenTheRecoveryPassHasEnded(boolean delegated) throws Exception {
    prepare();

    if (delegated) {
      new DelegatedRecoveryManager().recoverTransaction();
    } else {
      new RecoveryManager().recoverTransaction();
    }

    waitUntil(() -> restarted.recover().isEmpty());
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  /** A manager rolls the branch back if the reply to a non-XA resource's commit is lost. */
  @Test
  void onlyEvictionsRunIfTheOutcomeIsUnknownAfterARollback() throws Exception {
    server.call("SET", "cached", "old");
    Pending<Long> eviction = app.redis.onCommit().del("cached");
    prepare();

    transaction.rollback();

    assertThat(eviction.get()).isOne();
    assertThat(server.call("GET", "n")).isNull();
    assertFails(Reason.ROLLED_BACK, false, result::get);
  }

  @Test
  void aFailureAfterTheDecisionIsRetriedWithoutTheTransactionManager() throws Exception {
    prepareAndCommit();
    server.call("CONFIG", "SET", "min-replicas-to-write", "1");

    transaction.entry.complete(Status.STATUS_COMMITTED);
    assertThat(app.factory.diagnostics().failedCommits()).isEqualTo(1);
    server.call("CONFIG", "SET", "min-replicas-to-write", "0");

    waitUntil(() -> app.recover().isEmpty());
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aDecisionThatCannotBeRecordedIsLeftToTheTransactionManagerAndStillAppliedLast()
      throws Exception {
    prepare();
    server.call("CONFIG", "SET", "min-replicas-to-write", "1");
    assertXaFails(XAER_RMFAIL, () -> transaction.xa().commit(transaction.xid, false));
    server.call("CONFIG", "SET", "min-replicas-to-write", "0");

    transaction.entry.complete(Status.STATUS_COMMITTED);
    restarted.xa().commit(transaction.xid, false);

    assertThat(result.get()).isEqualTo(1);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aCommandThatFailsIsOnItsResultAndCountedAndLeavesNoUnfinishedBranch() throws Exception {
    server.call("SET", "text", "x");
    Pending<Long> failing = app.redis.onCommit().incr("text");
    prepareAndCommit();

    transaction.entry.complete(Status.STATUS_COMMITTED);

    assertThat(result.get()).isEqualTo(1);
    assertFails(SERVER_ERROR, true, failing::get);
    assertThat(app.factory.diagnostics().failedCommits()).isEqualTo(1);
    assertThat(app.recover()).isEmpty();
  }
}
