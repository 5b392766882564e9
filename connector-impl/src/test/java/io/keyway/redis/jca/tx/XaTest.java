package io.keyway.redis.jca.tx;

import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static io.keyway.redis.RedisException.Reason.SERVER_ERROR;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static io.keyway.redis.jca.tx.FakeServer.assertXaFails;
import static javax.transaction.xa.XAException.XAER_DUPID;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_HEURHAZ;
import static javax.transaction.xa.XAException.XA_HEURMIX;
import static javax.transaction.xa.XAException.XA_HEURRB;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import io.keyway.redis.jca.tx.xa.BranchId;
import io.keyway.redis.jca.tx.xa.BranchRecord;
import io.keyway.redis.jca.tx.xa.BranchRecord.State;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The XA protocol on one real server. A second application server simulates a restart. */
class XaTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose FakeServer app;
  @AutoClose FakeServer restarted;

  @BeforeEach
  void start() throws Exception {
    app = new FakeServer(relay.url(), "xa");
    restarted = new FakeServer(server.url() + "?protocol=resp2", "xa");
  }

  private static String keyOf(Xid xid) {
    return "keyway:xa:{0}:" + xid;
  }

  @Test
  void aCommitAfterARestartNeedsOnlyTheXidAndRunsOnce() throws Exception {
    byte[] binary = {0, -1, '\r', '\n'};
    Xid xid =
        app.prepare(writes -> {
          writes.with(Codec.BYTES).set("binary", binary);
          IntStream.range(0, 10_000).forEach(i -> writes.incr("n"));
        });
    assertThat(server.call("GET", "n")).isNull();
    assertThat(server.call("TTL", keyOf(xid))).isEqualTo(-1L);
    assertThat(restarted.recover()).containsExactly(xid);

    restarted.xa().commit(xid, false);
    restarted.xa().commit(xid, false);
    app.xa().commit(xid, false);

    assertThat(server.call("GET", "n")).isEqualTo("10000");
    assertThat(restarted.redis.with(Codec.BYTES).get("binary")).isEqualTo(binary);
    assertThat(restarted.recover()).isEmpty();
    assertThat((Long) server.call("TTL", keyOf(xid))).isBetween(1L, 600L);
  }

  @Test
  void aRollbackAfterARestartRemovesTheWritesPermanently() throws Exception {
    Xid xid = app.prepare(writes -> writes.incr("n"));

    restarted.xa().rollback(xid);
    restarted.xa().rollback(xid);

    assertXaFails(XA_HEURRB, () -> app.xa().commit(xid, false));
    assertThat(server.call("GET", "n")).isNull();
    assertThat(restarted.recover()).isEmpty();
    assertThat((Long) server.call("TTL", keyOf(xid))).isPositive();
  }

  @Test
  void aRollbackAfterPrepareShowsOnTheResults() throws Exception {
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");
    transaction.xa().prepare(transaction.xid);

    transaction.rollback();

    assertFails(ROLLED_BACK, false, result::get);
    assertThat(app.recover()).isEmpty();
  }

  @Test
  void competingCommittersHaveOneWinner() throws Exception {
    List<Xid> branches = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      branches.add(app.prepare(writes -> writes.incr("n")));
    }
    XAResource xa = restarted.xa();
    Callable<Void> committer =
        () -> {
          for (Xid xid : branches) {
            xa.commit(xid, false);
          }
          return null;
        };
    ExecutorService threads = Executors.newCachedThreadPool();

    try {
      for (Future<Void> done : threads.invokeAll(Collections.nCopies(3, committer))) {
        done.get();
      }
    } finally {
      threads.shutdown();
    }

    assertThat(server.call("GET", "n")).isEqualTo("50");
    assertThat(restarted.recover()).isEmpty();
  }

  @Test
  void lostRepliesToPrepareAndCommitAreRetriedImmediately() throws Exception {
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");

    relay.disconnectOnReplyTo("SADD");
    transaction.xa().prepare(transaction.xid);
    relay.disconnectOnReplyTo("INCR");
    transaction.xa().commit(transaction.xid, false);

    assertThat(relay.droppedReplyCount()).isEqualTo(2);
    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(assertFails(CONNECTION_LOST, true, result::get))
        .hasMessageContaining("were applied");
  }

  @Test
  void aCommitThatTheServerRefusesIsLeftToRecovery() throws Exception {
    Xid xid = app.prepare(writes -> writes.incr("n"));
    server.call("CONFIG", "SET", "min-replicas-to-write", "1");

    assertXaFails(XAER_RMFAIL, () -> app.xa().commit(xid, false));
    assertThat(app.factory.diagnostics().failedCommits()).isEqualTo(1);
    assertThat(app.recover()).containsExactly(xid);

    server.call("CONFIG", "SET", "min-replicas-to-write", "0");
    app.xa().commit(xid, false);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aBranchWithoutWritesAndAOnePhaseCommitStoreNothing() throws Exception {
    FakeTransaction reader = app.begin();
    app.redis.get("n");
    assertThat(reader.xa().prepare(reader.xid)).isEqualTo(XAResource.XA_RDONLY);
    FakeTransaction writer = app.begin();
    app.redis.onCommit().incr("n");

    writer.xa().commit(writer.xid, true);

    assertThat(server.call("KEYS", "*")).isEqualTo(List.of("n"));
  }

  @Test
  void aLostReplyToAOnePhaseCommitIsAHazard() throws Exception {
    FakeTransaction transaction = app.begin();
    app.redis.onCommit().incr("n");
    relay.disconnectOnReplyTo("EXEC");

    assertXaFails(XA_HEURHAZ, () -> transaction.xa().commit(transaction.xid, true));
    transaction.xa().forget(transaction.xid);

    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aCommandThatFailsAtCommitIsMixedUntilItIsForgotten() throws Exception {
    server.call("SET", "text", "x");
    Xid xid =
        app.prepare(writes -> {
          writes.execute("LPUSH", "text", "y");
          writes.incr("n");
        });

    assertXaFails(XA_HEURMIX, () -> app.xa().commit(xid, false));
    assertXaFails(XA_HEURMIX, () -> restarted.xa().commit(xid, false));
    assertXaFails(XA_HEURMIX, () -> restarted.xa().rollback(xid));
    assertThat(restarted.recover()).containsExactly(xid);
    assertThat(server.call("TTL", keyOf(xid))).isEqualTo(-1L);

    restarted.xa().forget(xid);
    assertThat(restarted.recover()).isEmpty();
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void whatTheServerWouldNotQueueFailsThePrepareAndRunsNothing() throws Exception {
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");
    app.redis.onCommit().execute("SET", "lacks-a-value");

    assertThat(assertXaFails(XA_RBROLLBACK, transaction::commit))
        .hasMessageContaining("SET failed");
    assertFails(SERVER_ERROR, false, result::get);
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void prepareIsRefusedUnderAnAllkeysPolicy() throws Exception {
    server.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");

    assertThat(assertXaFails(XA_RBROLLBACK, () -> app.prepare(writes -> writes.incr("n"))))
        .hasMessageContaining("maxmemory-policy");
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void aPrepareThatNoReplicaConfirmsIsRolledBack() throws Exception {
    try (var strict = new FakeServer(server.url() + "?xaReplicas=1&commandTimeout=1s", "xa")) {
      assertThat(assertXaFails(XA_RBROLLBACK, () -> strict.prepare(writes -> writes.incr("n"))))
          .hasMessageContaining("xaReplicas=1");
    }
    assertThat(app.recover()).isEmpty();
  }

  @Test
  void anUnconfirmedCommitStaysRecoverableAndItsRetryWritesBeforeItWaits() throws Exception {
    Xid xid = app.prepare(writes -> writes.incr("n"));
    try (var strict = new FakeServer(server.url() + "?xaReplicas=1&commandTimeout=1s", "xa")) {
      assertXaFails(XAER_RMFAIL, () -> strict.xa().commit(xid, false));
      long sets = server.countCommandCalls("set");
      assertXaFails(XAER_RMFAIL, () -> strict.xa().commit(xid, false));

      assertThat(server.countCommandCalls("set")).isEqualTo(sets + 1);
      assertThat(strict.recover()).containsExactly(xid);
    }
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void prepareAndCommitCanWaitForTheAof() throws Exception {
    server.assumeCommand("waitaof");
    try (RedisServer aofServer =
            RedisServer.start("--appendonly", "yes", "--appendfsync", "always");
        var strict = new FakeServer(aofServer.url() + "?xaFsync=true", "xa")) {
      Xid xid = strict.prepare(writes -> writes.incr("n"));
      aofServer.restart();
      commitAfterRestart(aofServer, xid);
      FakeTransaction transaction = strict.begin();
      strict.redis.onCommit().incr("n");
      transaction.xa().commit(transaction.xid, true);

      assertThat(aofServer.countCommandCalls("waitaof")).isEqualTo(2);
      assertThat(aofServer.call("GET", "n")).isEqualTo("2");
    }
  }

  private static void commitAfterRestart(RedisServer aofServer, Xid xid) throws Exception {
    await().ignoreExceptions().until(() -> aofServer.call("EXISTS", keyOf(xid)).equals(1L));
    try (var other = new FakeServer(aofServer.url() + "?xaFsync=true", "xa")) {
      other.xa().commit(xid, false);
      assertThat(other.recover()).isEmpty();
    }
  }

  @Test
  void aRecordThatWasLostIsAHazardAndIsNotApplied() throws Exception {
    Xid xid = app.prepare(writes -> writes.incr("n"));
    server.call("DEL", keyOf(xid));

    assertXaFails(XA_HEURHAZ, () -> app.xa().commit(xid, false));
    assertXaFails(XAER_NOTA, () -> restarted.xa().commit(xid, false));
    assertXaFails(XAER_NOTA, () -> restarted.xa().rollback(xid));
    assertThat(restarted.recover()).isEmpty();
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void aRecordOfAnUnknownVersionIsListedReportedAndUnchanged() throws Exception {
    Xid xid = app.prepare(writes -> writes.incr("n"));
    server.call("SETRANGE", keyOf(xid), "4", "\3");
    XAResource xa = restarted.xa();

    assertThat(assertXaFails(XAER_RMFAIL, () -> xa.commit(xid, false)))
        .hasMessageContaining("format version 3");
    assertXaFails(XAER_RMFAIL, () -> xa.rollback(xid));
    assertXaFails(XAER_RMFAIL, () -> xa.forget(xid));
    assertThat(restarted.recover()).containsExactly(xid);

    server.call("SETRANGE", keyOf(xid), "4", "\1");
    xa.commit(xid, false);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void recoveryRunsNeitherAnotherBranchsRecordNorWhatCouldNotHaveBeenPrepared() throws Exception {
    Xid first = app.prepare(writes -> writes.incr("n"));
    Xid second = app.prepare(writes -> writes.incr("n"));
    server.call("COPY", keyOf(first), keyOf(second), "REPLACE");
    var commands = List.of(Command.of("INCR", "n"), Command.of("CONFIG", "RESETSTAT"));
    byte[] record = new BranchRecord(State.PREPARED, BranchId.of(first), commands).encode();
    restarted.redis.with(Codec.BYTES).set(keyOf(first), record);

    assertXaFails(XAER_RMFAIL, () -> restarted.xa().commit(first, false));
    assertXaFails(XAER_RMFAIL, () -> restarted.xa().commit(second, false));
    assertThat(server.call("GET", "n")).isNull();
  }

  @Test
  void outOfOrderCallsAreRejectedWithoutSideEffects() throws Exception {
    FakeTransaction transaction = app.begin();
    app.redis.onCommit().incr("n");
    XAResource other = app.xa();

    assertXaFails(XAER_DUPID, () -> other.start(transaction.xid, XAResource.TMNOFLAGS));
    assertXaFails(XAER_PROTO, () -> other.commit(transaction.xid, false));
    other.start(transaction.xid, XAResource.TMJOIN);
    other.prepare(transaction.xid);
    assertXaFails(XAER_PROTO, () -> other.commit(transaction.xid, true));
    assertXaFails(XAER_PROTO, () -> other.forget(transaction.xid));
    other.commit(transaction.xid, false);

    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void anotherDatabaseOrLoginIsAnotherResourceManager() throws Exception {
    server.call("ACL", "SETUSER", "ann", "on", ">s3cret", "~*", "+@all");
    XAResource xa = app.xa();
    assertThat(xa.isSameRM(app.xa())).isTrue();

    app.managed.setDatabase("1");
    assertThat(xa.isSameRM(app.xa())).isFalse();

    app.managed.setDatabase(null);
    app.managed.setUsername("ann");
    app.managed.setPassword("s3cret");
    assertThat(xa.isSameRM(app.xa())).isFalse();
  }

  @Test
  void theManualsAclIsEnough() throws Exception {
    String rule =
        Files.readAllLines(Path.of("../docs/acl.md")).stream()
            .filter(line -> line.startsWith("ACL SETUSER shop "))
            .findFirst()
            .orElseThrow();
    server.call(rule.split(" "));

    try (var shop = new FakeServer(server.url().replace("//", "//shop:change-me@"), "xa")) {
      Xid xid = shop.prepare(writes -> writes.incr("shop:n"));
      assertThat(shop.recover()).containsExactly(xid);
      shop.xa().commit(xid, false);
      assertXaFails(XA_RBROLLBACK, () -> shop.prepare(writes -> writes.incr("elsewhere")));
    }
    assertThat(server.call("GET", "shop:n")).isEqualTo("1");
  }
}
