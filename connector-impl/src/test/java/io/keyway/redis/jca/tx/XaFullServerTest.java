package io.keyway.redis.jca.tx;

import static io.keyway.redis.jca.tx.FakeServer.assertXaFails;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_HEURMIX;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Script;
import io.keyway.redis.fixtures.RedisServer;
import jakarta.transaction.Status;
import java.util.List;
import java.util.regex.Pattern;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An XA branch on a server that is near or above {@code maxmemory}. */
class XaFullServerTest {
  private static final int MIB = 1 << 20;

  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose FakeServer app;

  @BeforeEach
  void start() throws Exception {
    app = new FakeServer(server.url(), "xa");
  }

  private void fillServer() {
    server.call("CONFIG", "SET", "maxmemory", "1");
  }

  @Test
  void aPreparedBranchCommitsOnce() throws Exception {
    Xid xid =
        app.prepare(writes -> {
          writes.incr("n");
          writes.rpush("list", "a");
          writes.publish("channel", "message");
        });
    fillServer();

    app.xa().commit(xid, false);

    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(server.call("LRANGE", "list", "0", "-1")).isEqualTo(List.of("a"));
    assertThat(app.recover()).isEmpty();
    app.xa().commit(xid, false);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void theDecisionIsRecordedAndTheWritesFollowTheCompletion() throws Exception {
    FakeServer.FakeTransaction transaction = app.begin();
    app.redis.onCommit().incr("n");
    transaction.entry.runBeforeCompletion();
    transaction.suspend();
    transaction.xa().prepare(transaction.xid);
    fillServer();

    transaction.xa().commit(transaction.xid, false);

    String recordKey = "keyway:xa:{0}:" + transaction.xid;
    assertThat(server.call("GETRANGE", recordKey, "0", "5")).isEqualTo("KWXA\2D");
    assertThat(server.call("PTTL", recordKey)).isEqualTo(-1L);
    assertThat(app.recover()).containsExactly(transaction.xid);
    assertThat(server.call("GET", "n")).isNull();
    transaction.entry.complete(Status.STATUS_COMMITTED);
    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(app.recover()).isEmpty();
  }

  @Test
  void narayanasRecoveryCommitsAPreparedBranch() throws Exception {
    Xid xid = app.prepareNarayanaBranch(writes -> writes.incr("n"));
    fillServer();

    try (FakeServer restarted = new FakeServer(server.url(), "xa")) {
      restarted.xa().commit(xid, false);
      restarted.xa().rollback(xid); // The next scan finds no log, and applies the branch.

      assertThat(server.call("GET", "n")).isEqualTo("1");
      assertThat(restarted.recover()).isEmpty();
    }
  }

  @Test
  void aCommandThatFailsIsStillReported() throws Exception {
    server.call("SET", "text", "x");
    Xid xid =
        app.prepare(writes -> {
          writes.incr("text");
          writes.incr("n");
        });
    fillServer();

    assertXaFails(XA_HEURMIX, () -> app.xa().commit(xid, false));

    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aBranchWithScriptsCommitsOnce() throws Exception {
    Script append = Script.of("redis.setresp(3) return redis.call('RPUSH', KEYS[1], unpack(ARGV))");
    Xid xid =
        app.prepare(writes -> {
          writes.rpush("list", "a");
          writes.eval(append, List.of("list"), List.of("b", "9007199254740993"));
          writes.eval(Script.of("return #KEYS + #ARGV"), List.of(), List.of());
        });
    fillServer();

    app.xa().commit(xid, false);
    app.xa().commit(xid, false);

    assertThat(server.call("LRANGE", "list", "0", "-1"))
        .isEqualTo(List.of("a", "b", "9007199254740993"));
    assertThat(server.call("KEYS", "*:owner")).isEqualTo(List.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {"error('failed')", "redis.call('NOSUCH')", "return {err = 'X y'}", "("})
  void aScriptThatFailsIsReportedAndTheOtherCommandsRun(String source) throws Exception {
    Xid xid =
        app.prepare(writes -> {
          writes.eval(Script.of(source), List.of("n"), List.of());
          writes.incr("n");
        });
    fillServer();

    assertXaFails(XA_HEURMIX, () -> app.xa().commit(xid, false));

    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void aBranchWithAScriptThatHasOnlyAHashWaitsForMemory() throws Exception {
    String hash = (String) server.call("SCRIPT", "LOAD", "return redis.call('INCR', KEYS[1])");
    Xid xid =
        app.prepare(writes -> {
          writes.incr("n");
          writes.execute("EVALSHA", hash, "1", "n");
        });
    fillServer();

    assertXaFails(XAER_RMFAIL, () -> app.xa().commit(xid, false));
    server.call("CONFIG", "SET", "maxmemory", "0");
    app.xa().commit(xid, false);

    assertThat(server.call("GET", "n")).isEqualTo("2");
  }

  @Test
  void aPreparedBranchRollsBack() throws Exception {
    Xid xid = app.prepare(writes -> writes.incr("n"));
    fillServer();

    app.xa().rollback(xid);

    assertThat(server.call("DBSIZE")).isEqualTo(0L);
  }

  /** Around these limits the server has room for the dry run, or the record, but not for both. */
  @Test
  void aBranchNearTheLimitEitherVotesNoOrCommitsAndNeverKeepsTheServerFull() throws Exception {
    String value = "x".repeat(10_000);
    int commitCount = 0;
    int rollbackCount = 0;
    for (int headroom = MIB; headroom <= 8 * MIB; headroom += MIB / 2) {
      server.call("FLUSHALL");
      server.call("CONFIG", "SET", "maxmemory", Long.toString(readUsedMemory() + headroom));
      try {
        Xid xid =
            app.prepare(writes -> {
              for (int i = 0; i < 150; i++) {
                writes.set("key", value);
              }
            });
        app.xa().commit(xid, false);
        assertThat(server.call("GET", "key")).isEqualTo(value);
        commitCount++;
      } catch (XAException e) {
        assertThat(e.errorCode).as(e.getMessage()).isEqualTo(XA_RBROLLBACK);
        rollbackCount++;
      }
      assertThat(app.recover()).isEmpty();
    }
    assertThat(commitCount).isPositive();
    assertThat(rollbackCount).isPositive();
  }

  private long readUsedMemory() {
    String info = (String) server.call("INFO", "memory");
    return Long.parseLong(
        Pattern.compile("used_memory:(\\d+)")
            .matcher(info)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }
}
