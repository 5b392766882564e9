package io.keyway.redis.jca.tx;

import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static io.keyway.redis.jca.tx.FakeServer.assertXaFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import io.keyway.redis.jca.tx.xa.BranchId;
import jakarta.transaction.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The node that prepared a branch completes it without a lease, and no other rolls it back. */
class XaOwnerTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose FakeServer app;
  @AutoClose FakeServer other;
  @TempDir Path directory;

  @BeforeEach
  void start() throws Exception {
    app = startNode("first");
    other = startNode("second");
  }

  private FakeServer startNode(String name) throws Exception {
    return new FakeServer(
        relay.url() + "?commandTimeout=2s&dataDirectory=" + directory.resolve(name), "xa");
  }

  private static Xid createNarayanaXid(String nodeIdentifier) {
    return BranchId.of(0x20005, ("u".repeat(28) + nodeIdentifier).getBytes(UTF_8), new byte[1]);
  }

  private static String formatOwnerKey(Xid xid) {
    return "keyway:xa:{0}:" + xid + ":owner";
  }

  private FakeTransaction prepareIncrement() throws Exception {
    FakeTransaction transaction = app.begin();
    app.redis.onCommit().incr("n");
    transaction.entry.runBeforeCompletion();
    transaction.suspend();
    transaction.xa().prepare(transaction.xid);
    return transaction;
  }

  private long commitIncrement() throws Exception {
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");
    transaction.commit();
    return result.get();
  }

  @Test
  void onlyTheOwnerRollsBackAPreparedBranchAlsoAfterItsRestart() throws Exception {
    Xid xid = app.prepare(createNarayanaXid("1"), writes -> writes.incr("n"));
    app.close();

    other.xa().rollback(xid);
    assertThat(other.recover()).containsExactly(xid);

    app = startNode("first");
    app.xa().rollback(xid);
    assertThat(server.call("KEYS", "*")).isEqualTo(List.of("keyway:xa:{0}:" + xid));
  }

  @Test
  void aCopyOfADataDirectoryIsAnotherNode() throws Exception {
    FakeTransaction transaction = prepareIncrement();
    Files.copy(
        directory.resolve("first/node-id"),
        Files.createDirectory(directory.resolve("second")).resolve("node-id"));

    other.xa().rollback(transaction.xid);

    app.xa().commit(transaction.xid, false);
    transaction.entry.complete(Status.STATUS_COMMITTED);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aConfiguredNodeIdentifierIsTrustedAfterTheDataDirectoryIsLost() throws Exception {
    Xid xid = app.prepare(createNarayanaXid("node-7"), writes -> writes.incr("n"));

    other.xa().rollback(xid);

    assertThat(other.recover()).isEmpty();
  }

  @Test
  void anotherNodeAppliesADecidedBranchOnlyAfterTheGracePeriod() throws Exception {
    FakeTransaction transaction = prepareIncrement();
    transaction.xa().commit(transaction.xid, false);
    // An old prepare, as after a long outage, does not shorten the period.
    server.call("SET", formatOwnerKey(transaction.xid), "first:1", "XX");

    other.xa().rollback(transaction.xid);
    assertThat(server.call("GET", "n")).isNull();

    // A manager ignores the branches of other node identifiers, and may scan only once.
    Duration gracePeriod = Duration.ofMillis(500);
    other.adapter.transactions().orphanedBranches.gracePeriod = gracePeriod;
    long startNanos = System.nanoTime();
    assertThat(other.recover()).containsExactly(transaction.xid);
    await().atMost(TIMEOUT).until(() -> server.call("GET", "n") != null);
    assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(gracePeriod);

    transaction.entry.complete(Status.STATUS_COMMITTED);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void anOldPreparedBranchIsReportedAndKeptUntilItsRecordIsDeleted() throws Exception {
    Xid xid = app.prepare(createNarayanaXid("1"), writes -> writes.incr("n"));
    other.adapter.transactions().orphanedBranches.gracePeriod = Duration.ofMillis(50);
    String recordKey = "keyway:xa:{0}:" + xid;

    try (LogCapture log = new LogCapture()) {
      other.recover();
      await().atMost(TIMEOUT).until(() -> !log.findContaining("delete " + recordKey).isEmpty());
    }
    other.xa().rollback(xid);
    assertThat(server.call("GETRANGE", recordKey, "0", "5")).isEqualTo("KWXA\1P");

    server.call("DEL", recordKey);
    assertThat(other.recover()).isEmpty();
    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void anyNodeCompletesABranchOfAReleaseWithoutOwnerKeys() throws Exception {
    Xid committed = app.prepare(writes -> writes.incr("n"));
    Xid rolledBack = app.prepare(writes -> writes.incr("n"));
    for (Xid xid : List.of(committed, rolledBack)) {
      assertThat(server.call("DEL", formatOwnerKey(xid))).isEqualTo(1L);
    }

    other.xa().commit(committed, false);
    other.xa().rollback(rolledBack);

    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(other.recover()).isEmpty();
  }

  @Test
  void theOwnerDoesNotReviveABranchThatWasRolledBack() throws Exception {
    FakeTransaction transaction = prepareIncrement();
    try (FakeServer sameNode = startNode("first")) {
      sameNode.xa().rollback(transaction.xid);
    }

    assertXaFails(XAException.XA_HEURRB, () -> transaction.xa().commit(transaction.xid, false));
    transaction.entry.complete(Status.STATUS_COMMITTED);

    assertThat(server.call("GET", "n")).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SADD", "DISCARD", "KWXA\2D", "INCR"})
  void aLostReplyToAnyStepAppliesTheWritesOnce(String request) throws Exception {
    commitIncrement();
    boolean cutsApply = request.equals("INCR"); // The earlier steps contain that too.
    if (!cutsApply) {
      relay.disconnectOnReplyTo(request);
    }

    FakeTransaction transaction = prepareIncrement();
    transaction.xa().commit(transaction.xid, false);
    if (cutsApply) {
      relay.disconnectOnReplyTo(request);
    }
    transaction.entry.complete(Status.STATUS_COMMITTED);

    assertThat(relay.droppedReplyCount()).isOne();
    assertThat(server.call("GET", "n")).isEqualTo("2");
    assertThat(app.recover()).isEmpty();
  }

  @Test
  void aCommitTakesFourBlocksWithoutALeaseOrAScriptAndKeepsExactResults() throws Exception {
    server.call("SET", "n", "9007199254740991");
    commitIncrement();
    server.call("CONFIG", "RESETSTAT");

    for (int i = 1; i <= 10; i++) {
      assertThat(commitIncrement()).isEqualTo(9007199254740992L + i);
    }

    assertThat(server.countCommandCalls("multi")).isEqualTo(40);
    assertThat(server.countCommandCalls("get") + server.countCommandCalls("eval")).isZero();
    assertThat(server.countCommandCalls("reset")).isLessThanOrEqualTo(1); // The first block's.
  }

  @Test
  void aLoginWithOnlyTheRightsOfTheFirstReleaseCommits() throws Exception {
    server.call(
        ("ACL SETUSER shop on >secret ~n ~keyway:xa:* +incr +get +set +del +exists +sadd +srem"
                + " +smembers +watch +multi +exec +discard +info")
            .split(" "));
    app.managed.setUsername("shop");
    app.managed.setPassword("secret");

    assertThat(List.of(commitIncrement(), commitIncrement())).containsExactly(1L, 2L);
  }

  @Test
  void aDryRunRunsNothingAfterTheRightToMultiIsRevoked() throws Exception {
    commitIncrement();
    server.call("ACL", "SETUSER", "default", "-multi");

    try (RedisConnection handle = app.factory.getConnection();
        var connection = new CommitConnection(((ClientConnection) handle).client())) {
      assertFails(
          Reason.TIMEOUT,
          true,
          () -> connection.dryRun(List.of(Command.of("INCR", "n")), "absent"));
    }
    assertXaFails(XA_RBROLLBACK, this::prepareIncrement);

    assertThat(server.call("GET", "n")).isEqualTo("1");
  }
}
