package io.keyway.redis.jca.tx;

import static io.keyway.redis.RedisException.Reason.CLOSED;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.CONNECT_FAILED;
import static io.keyway.redis.RedisException.Reason.QUEUE_FULL;
import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.commands.QueuedCommands;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import io.keyway.redis.jca.tx.server.DataDirectory;
import jakarta.transaction.Status;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The writes that follow a commit, when Redis fails before or after that commit. */
class CommitQueueTest {
  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final FaultRelay relay = FaultRelay.to(server);
  @AutoClose FakeServer app;

  /** Starts the application with an open commit socket. */
  private void start(String... settings) throws Exception {
    app =
        new FakeServer(
            relay.url() + "?" + String.join("&", settings), "none", Duration.ofSeconds(2));
    commit(writes -> writes.persist("absent"));
    awaitNoMarkers();
  }

  private <T> Pending<T> commit(Function<QueuedCommands<String, String>, Pending<T>> writes)
      throws Exception {
    FakeTransaction transaction = app.begin();
    Pending<T> result = writes.apply(app.redis.onCommit());
    transaction.commit();
    return result;
  }

  private static void waitUntil(Callable<Boolean> condition) {
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(condition);
  }

  private static <T> T awaitResult(Pending<T> result) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(result::get, Objects::nonNull);
  }

  private void awaitNoMarkers() {
    waitUntil(() -> List.of().equals(server.call("KEYS", "keyway:commit:*")));
  }

  private void stopServer() {
    ClientConnection connection = (ClientConnection) app.factory.getConnection();
    var node = new CommitConnection(connection.client()).client().topology().nodes().getFirst();
    server.stop();
    waitUntil(() -> !node.shared().isConnected());
  }

  private void setMaxMemory(int bytes) {
    server.call("CONFIG", "SET", "maxmemory", Integer.toString(bytes));
  }

  @Test
  void aWriteRollsBackWhileRedisIsDownAndCommitsOnceItIsBack() throws Exception {
    app = new FakeServer(server.url(), "none");
    commit(writes -> writes.incr("warm-up"));
    stopServer();
    FakeTransaction transaction = app.begin();
    app.redis.onCommit().del("cached");
    Pending<Long> result = app.redis.onCommit().incr("n");

    assertFails(CONNECT_FAILED, false, transaction::commit);

    assertFails(ROLLED_BACK, false, result::get);
    assertThat(app.factory.diagnostics().failedCommits()).isOne();
    server.restart();
    // A commit still fails fast while the queued eviction's retry is reconnecting.
    await()
        .ignoreExceptionsInstanceOf(RedisException.class)
        .untilAsserted(() -> assertThat(commit(writes -> writes.incr("n")).get()).isOne());
  }

  @Test
  void aWriteFromALaterSynchronizationIsCheckedToo() throws Exception {
    start();
    stopServer();
    FakeTransaction transaction = app.begin();
    app.redis.onCommit().del("cached");
    transaction.entry.runBeforeCompletion();

    assertThatThrownBy(() -> app.redis.onCommit().incr("n")).isInstanceOf(RedisException.class);
    assertThat(app.container.transactions.getRollbackOnly()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sharing=true", "sharing=false"})
  void deletesAndPublishesCommitWhileRedisIsDownAndRunLater(String sharing) throws Exception {
    server.call("SET", "cached", "old");
    server.call("SAVE");
    server.stop();
    app = new FakeServer(server.url() + "?" + sharing, "none");

    Pending<Long> eviction = commit(writes -> writes.del("cached"));
    Pending<Long> publication = commit(writes -> writes.publish("news", "x"));

    assertThat(assertFails(REFUSED, true, eviction::get)).hasMessageContaining("queued");
    server.restart();
    assertThat(awaitResult(publication)).isZero();
    assertThat(eviction.get()).isOne();
  }

  @Test
  void blocksThatFailAfterTheCommitAreAppliedOnceAndInOrder() throws Exception {
    start();
    List<FakeTransaction> transactions = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      transactions.add(app.begin());
      app.redis.onCommit().rpush("log", Integer.toString(i));
      transactions.getLast().entry.runBeforeCompletion();
    }
    server.stop();
    transactions.forEach(transaction -> transaction.entry.complete(Status.STATUS_COMMITTED));
    CompletableFuture<Boolean> applied = transactions.getLast().findWrites().applied;
    assertThat(applied).isNotDone();

    server.restart();
    waitUntil(() -> app.redis.ping() != null);
    awaitResult(commit(writes -> writes.rpush("log", "3")));

    assertThat(server.call("LRANGE", "log", "0", "-1")).isEqualTo(List.of("0", "1", "2", "3"));
    assertThat(applied).isCompletedWithValue(true);
  }

  @Test
  void aBlockWhoseReplyWasLostIsNotAppliedAgain() throws Exception {
    start();
    relay.disconnectOnReplyTo("EXEC");
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");

    transaction.commit();

    assertThat(transaction.findWrites().applied).isCompletedWithValue(true);
    assertThat(assertFails(CONNECTION_LOST, true, result::get))
        .hasMessageContaining("were applied");
    assertThat(server.call("GET", "n")).isEqualTo("1");
    awaitNoMarkers();
  }

  @Test
  void aBlockWhoseRequestWasLostIsAppliedOnce() throws Exception {
    start("commandTimeout=2s");
    relay.blackholeOpenSockets();

    Pending<Long> result = commit(writes -> writes.incr("n"));

    assertThat(awaitResult(result)).isOne();
  }

  @Test
  void theExpiredMarkersOfACrashedJvmAreRemoved() throws Exception {
    start();
    long recentMillis = System.currentTimeMillis() - Duration.ofDays(7).toMillis();
    server.call("ZADD", "keyway:commit:{0}", "1", "crashed:1", "" + recentMillis, "unreachable:1");

    commit(writes -> writes.incr("n"));

    waitUntil(() ->
        List.of("unreachable:1").equals(server.call("ZRANGE", "keyway:commit:{0}", "0", "-1")));
    assertThat(server.call("KEYS", "keyway:*")).isEqualTo(List.of("keyway:commit:{0}"));
  }

  @Test
  void aBlockWhoseMarkerMayHaveBeenEvictedIsReportedAndNotRepeated() throws Exception {
    server.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    app = new FakeServer(relay.url() + "?commandTimeout=1s", "none");
    commit(writes -> writes.set("evicted", "x"));
    waitUntil(() -> server.countCommandCalls("zadd") == 2); // A marker, and the anchor.
    relay.holdReplies();
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.onCommit().incr("n");
    transaction.commit();

    setMaxMemory(1);
    waitUntil(() -> server.call("DBSIZE").equals(0L));
    setMaxMemory(0);
    relay.releaseReplies();

    assertThat(transaction.findWrites().applied.get()).isFalse();
    assertThat(assertFails(CONNECTION_LOST, true, result::get)).hasMessageContaining("allkeys-*");
    assertThat(server.countCommandCalls("incr")).isOne();
  }

  @Test
  void queuedBlocksUseTheLoginsNewPassword() throws Exception {
    server.call("ACL", "SETUSER", "shop", "on", ">old", "~*", "+@all");
    start("username=shop", "password=old");
    setMaxMemory(1);
    commit(writes -> writes.rpush("log", "before"));
    server.call("ACL", "SETUSER", "shop", "resetpass", ">new");
    relay.closeAllSockets();
    setMaxMemory(0);

    app.managed.setPassword("new");
    awaitResult(commit(writes -> writes.rpush("log", "after")));

    assertThat(server.call("LRANGE", "log", "0", "-1")).isEqualTo(List.of("before", "after"));
  }

  @Test
  void queuedBlocksSurviveARestartOfTheAdapterAndRunOnce(@TempDir Path directory) throws Exception {
    start("commandTimeout=1s", "dataDirectory=" + directory);
    List<FakeTransaction> transactions = new ArrayList<>();
    for (String element : List.of("reply lost", "not sent")) {
      transactions.add(app.begin());
      app.redis.onCommit().rpush("log", element);
      transactions.getLast().entry.runBeforeCompletion();
    }
    relay.holdReplies();
    transactions.forEach(transaction -> transaction.entry.complete(Status.STATUS_COMMITTED));
    try (LogCapture log = new LogCapture()) {
      app.close();
      assertThat(log.findContaining("are saved in " + directory)).hasSize(2);
    }
    assertThat(server.call("LLEN", "log")).isEqualTo(1L);
    relay.releaseReplies();

    app = new FakeServer(relay.url() + "?dataDirectory=" + directory, "none");

    waitUntil(() -> (Long) server.call("LLEN", "log") > 1);
    awaitResult(commit(writes -> writes.rpush("log", "new")));
    assertThat(server.call("LRANGE", "log", "0", "-1"))
        .isEqualTo(List.of("reply lost", "not sent", "new"));
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aSavedQueueIsPrivateAndACorruptCopyIsReportedAndNotRun(@TempDir Path directory)
      throws Exception {
    server.call("ACL", "SETUSER", "shop", "on", ">s3cret", "~*", "+@all");
    String[] settings = {"username=shop", "password=s3cret", "dataDirectory=" + directory};
    start(settings);
    setMaxMemory(1);
    commit(writes -> writes.incr("n"));
    app.close();
    setMaxMemory(0);

    Path file = new DataDirectory(directory).listFiles("queue-").getFirst();
    byte[] content = Files.readAllBytes(file);
    assertThat(Files.getPosixFilePermissions(file)).containsOnly(OWNER_READ, OWNER_WRITE);
    assertThat(new String(content, ISO_8859_1)).doesNotContain("s3cret");
    for (int i = 0; i < content.length; i++) {
      byte[] modified = content.clone();
      modified[i] ^= 1;
      Files.write(Path.of(file + "-modified-" + i), modified);
      Files.write(Path.of(file + "-truncated-" + i), Arrays.copyOf(content, i));
    }

    start(settings);

    assertThat(server.call("GET", "n")).isEqualTo("1");
    assertThat(app.factory.diagnostics().failedCommits())
        .isGreaterThanOrEqualTo(2L * content.length);
    assertThat(new DataDirectory(directory).listFiles("queue-")).hasSize(2 * content.length);
  }

  @Test
  void aLoginThatMayNotWriteMarkersStillCommitsAndIsNeverRepeated() throws Exception {
    server.call("ACL", "SETUSER", "shop", "on", ">secret", "~shop:*", "+@all");
    app = new FakeServer(relay.url() + "?username=shop&password=secret", "none");
    assertThat(commit(writes -> writes.incr("shop:n")).get()).isOne();
    relay.disconnectOnReplyTo("EXEC");

    Pending<Long> result = commit(writes -> writes.incr("shop:n"));

    assertThat(assertFails(CONNECTION_LOST, true, result::get))
        .hasMessageContaining("unknown outcome");
    assertThat(server.call("GET", "shop:n")).isEqualTo("2");
  }

  @Test
  void aFullServerRunsDeletesAtOnceAndOtherWritesLater() throws Exception {
    start();
    server.call("MSET", "a", "x", "b", "x");
    setMaxMemory(1);

    assertThat(commit(writes -> writes.del("a")).get()).isOne();
    commit(writes -> writes.set("c", "x"));
    assertThat(commit(writes -> writes.del("b")).get()).isOne();
    Pending<Long> dependentDelete = commit(writes -> writes.del("c"));

    setMaxMemory(0);
    assertThat(awaitResult(dependentDelete)).isOne();
    waitUntil(() -> server.call("DBSIZE").equals(0L));
  }

  @Test
  void aFullQueueRollsTransactionsBackAndDropsNoDelete() throws Exception {
    start("maxCommitQueueBytes=2KiB");
    String key = "k".repeat(1300);
    setMaxMemory(1);
    Pending<Long> queued = commit(writes -> writes.incr(key));

    assertThat(assertFails(QUEUE_FULL, false, () -> commit(writes -> writes.incr(key))))
        .hasMessageContaining("maxCommitQueueBytes");
    Pending<Long> deleteInReserve = commit(writes -> writes.del(key));
    assertFails(QUEUE_FULL, false, () -> commit(writes -> writes.del(key)));

    setMaxMemory(0);
    assertThat(awaitResult(queued)).isOne();
    assertThat(awaitResult(deleteInReserve)).isOne();
  }

  @Test
  void stoppingTheAdapterReportsWhatIsStillQueued() throws Exception {
    start();
    setMaxMemory(1);
    Pending<Long> result = commit(writes -> writes.incr("n"));

    try (LogCapture log = new LogCapture()) {
      app.close();
      assertThat(log.findContaining("were not applied")).hasSize(1);
    }

    assertFails(CLOSED, false, result::get);
  }

  @Test
  void inAClusterAFailingSlotDelaysNoOther() throws Exception {
    try (RedisCluster cluster = RedisCluster.start();
        FakeServer clustered = new FakeServer(cluster.url(), "none")) {
      app = clustered;
      RedisServer full = cluster.findSlotOwner(cluster.slotOf("a"));
      assertThat(cluster.findSlotOwner(cluster.slotOf("b"))).isNotSameAs(full);
      full.call("CONFIG", "SET", "maxmemory", "1");

      Pending<Long> delayed = commit(writes -> writes.incr("a"));
      assertThat(commit(writes -> writes.incr("b")).get()).isOne();

      full.call("CONFIG", "SET", "maxmemory", "0");
      assertThat(awaitResult(delayed)).isOne();
      waitUntil(() -> full.call("DBSIZE").equals(1L));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  void afterCommitRunsLastAndOnlyAfterACommit(String level) throws Exception {
    app = new FakeServer(server.url(), level);
    FakeTransaction rolledBack = app.begin();
    Pending<Long> dropped = app.redis.afterCommit().rpush("log", "dropped");
    rolledBack.rollback();
    FakeTransaction transaction = app.begin();
    app.redis.afterCommit().rpush("log", "after");
    app.redis.onCommit().rpush("log", "on");

    transaction.commit();
    app.redis.afterCommit().rpush("log", "outside");

    assertFails(ROLLED_BACK, false, dropped::get);
    assertThat(server.call("LRANGE", "log", "0", "-1"))
        .isEqualTo(List.of("on", "after", "outside"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  void afterCommitNeverFailsTheTransaction(String level) throws Exception {
    server.stop();
    app = new FakeServer(server.url(), level);
    FakeTransaction transaction = app.begin();
    Pending<Long> result = app.redis.afterCommit().incr("n");

    transaction.commit();

    assertFails(CONNECT_FAILED, false, result::get);
    assertThat(app.factory.diagnostics().failedCommits()).isOne();
  }
}
