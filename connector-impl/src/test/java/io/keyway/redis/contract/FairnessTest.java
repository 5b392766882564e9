package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntil;
import static io.keyway.redis.RedisException.Reason.CONNECT_FAILED;
import static io.keyway.redis.RedisException.Reason.QUEUE_FULL;
import static io.keyway.redis.RedisException.Reason.SERVER_ERROR;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.util.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers that exhaust a queue or the lease pool do not make other callers fail. */
class FairnessTest extends ContractTestBase {
  private static final int MAX_PENDING_COMMANDS = 1024;

  /** Sends asynchronous calls from another thread until one is refused, and returns the others. */
  private static <T> List<CompletableFuture<T>> fillQueue(Supplier<CompletableFuture<T>> call) {
    return Caller.start(() ->
            Stream.generate(call)
                .limit(2 * MAX_PENDING_COMMANDS)
                .takeWhile(future -> !future.isCompletedExceptionally())
                .toList())
        .join();
  }

  @Test
  void asynchronousCallsAreAdmittedWhileBlockingPipelinesWaitForCapacity() {
    RedisClient client = client();
    RedisConnection connection = openConnection(client);
    relay.holdReplies();
    List<Caller<Void>> pipelines =
        Stream.generate(() ->
                Caller.run(() -> {
                  Pipeline pipeline = client.getConnection().pipeline();
                  IntStream.range(0, 100).forEach(_ -> pipeline.incr("pipelined"));
                  pipeline.sync();
                }))
            .limit(32)
            .toList();
    awaitValue("pipelined", "1000");
    pipelines.forEach(Caller::awaitParked);

    List<CompletableFuture<Long>> calls =
        Stream.generate(() -> connection.async().incr("n")).limit(100).toList();
    relay.releaseReplies();

    assertThat(calls)
        .map(CompletableFuture::join)
        .isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
    pipelines.forEach(Caller::join);
  }

  @ParameterizedTest
  @CsvSource({"1, 1024", "65536, 255"})
  void aThreadThatFillsTheQueueIsRefusedAndOthersAreNot(int valueBytes, int expectedCount) {
    RedisClient client = client();
    openConnection(client);
    relay.holdReplies();
    String value = "x".repeat(valueBytes);

    var accepted = fillQueue(() -> client.redis().async().set("key", value));
    var otherCall = client.redis().async().set("other", value);
    relay.releaseReplies();

    assertThat(accepted).hasSize(expectedCount);
    assertThat(otherCall).succeedsWithin(LONG);
  }

  @Test
  void theReserveIsBoundedAndIsReleased() {
    RedisClient client = client("maxPendingCommands=64");
    openConnection(client);
    for (int round = 0; round < 2; round++) {
      relay.holdReplies();
      List<CompletableFuture<Long>> accepted = new ArrayList<>();
      for (int thread = 0; thread < 20; thread++) {
        accepted.addAll(fillQueue(() -> client.redis().async().incr("n")));
      }
      relay.releaseReplies();

      assertThat(accepted).hasSize(64 + 64 / 4 - 1);
      accepted.forEach(CompletableFuture::join);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxPendingCommands=1", "maxPendingBytes=4KiB"})
  void locksAreRenewedWhileTheQueueIsFull(String limit) {
    RedisClient client = client(limit);
    HeldLock lock = closeAfter(client.toolkit().lock("lock", Duration.ofSeconds(6)).acquire(LONG));
    relay.holdReplies();
    fillQueue(() -> client.redis().async().incr("n"));
    long scriptCalls = server.countCommandCalls("eval");

    try {
      waitUntil(() -> server.countCommandCalls("eval") > scriptCalls || !lock.isHeld());
    } finally {
      relay.releaseReplies();
    }

    assertThat(lock.isHeld()).isTrue();
  }

  @Test
  @Tag("crashes")
  void aThreadThatFillsTheClusterQueueIsRefusedAndOthersAreNot() {
    RedisCluster cluster = closeAfter(RedisCluster.builder().withoutReplicas().start());
    RedisClient client = createClientFor(cluster.url());
    cluster.nodes().forEach(RedisServer::suspend); // Calls wait for the first slot map.

    List<CompletableFuture<Long>> calls =
        Caller.start(() ->
                Stream.generate(() -> client.redis().async().incr("n"))
                    .limit(MAX_PENDING_COMMANDS + 1)
                    .toList())
            .join();
    CompletableFuture<Long> otherCall = client.redis().async().incr("other");
    cluster.nodes().forEach(RedisServer::resume);

    assertThat(otherCall.join()).isOne();
    assertNotRun(QUEUE_FULL, calls.getLast()::join);
    calls.subList(0, MAX_PENDING_COMMANDS).forEach(CompletableFuture::join);
  }

  @Test
  void callersWaitForTheNextConnectWhenTheLastFailureIsOld() {
    RedisClient client = client();
    relay.disconnectOnNextReply();
    assertNotRun(CONNECT_FAILED, () -> client.redis().incr("n"));
    Deadline failureExpiry = Deadline.after(Duration.ofSeconds(1));
    waitUntil(() -> failureExpiry.remainingNanos() < 0);

    relay.holdReplies();
    List<CompletableFuture<Long>> calls =
        Stream.generate(() -> client.redis().async().incr("n")).limit(20).toList();
    CompletableFuture<RedisConnection> lease = client.leaseAsync();
    relay.releaseReplies();

    assertThat(calls).map(CompletableFuture::join).contains(1L, 20L);
    assertThat(lease.join().incr("n")).isEqualTo(21);
    assertThat(relay.acceptedSocketCount()).isEqualTo(3);
  }

  @Test
  void theFirstTransactionsRunWhileAllLeasesAreTaken() {
    RedisClient client = client("maxLeases=1", "acquireTimeout=5s");
    closeAfter(client.lease());

    List<Caller<Long>> callers =
        Stream.generate(() -> Caller.start(() -> incrementInTransaction(client))).limit(8).toList();

    assertThat(callers).map(Caller::join).contains(1L, 8L);
    assertThat(relay.acceptedSocketCount()).as("lease, probe and shared socket").isEqualTo(3);
    awaitOpenSockets(2);
  }

  @Test
  void firstTransactionsThatRaceForTheLastLeaseAllRun() {
    for (int round = 0; round < 50; round++) {
      try (RedisClient client = createClientFor(server.url(), "maxLeases=1", "acquireTimeout=5s")) {
        Phaser start = new Phaser(4);
        Supplier<Caller<Void>> startCaller =
            () ->
                Caller.run(() -> {
                  // The connection stays open, so the caller that gets the lease keeps it.
                  Transaction transaction = client.getConnection().multi();
                  transaction.incr("n");
                  start.arriveAndAwaitAdvance();
                  transaction.exec();
                });
        Stream.generate(startCaller).limit(4).toList().forEach(Caller::join);
      }
    }

    assertThat(server.call("INCR", "n")).isEqualTo(201L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MULTI", "EXEC"})
  void aFirstTransactionThatTheServerRejectsRunsNothingWhileAllLeasesAreTaken(String command) {
    RedisServer restricted = closeAfter(RedisServer.start(RedisServer.argumentsToDisable(command)));
    RedisClient client = createClientFor(restricted.url(), "maxLeases=1", "acquireTimeout=5s");
    closeAfter(client.lease());

    assertNotRun(SERVER_ERROR, () -> incrementInTransaction(client)).hasMessageContaining(command);

    assertThat(client.redis().get("n")).isNull();
  }

  private static long incrementInTransaction(RedisClient client) {
    try (RedisConnection connection = client.getConnection()) {
      Transaction transaction = connection.multi();
      Pending<Long> count = transaction.incr("n");
      transaction.exec();
      return count.get();
    }
  }
}
