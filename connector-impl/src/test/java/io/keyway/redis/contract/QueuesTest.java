package io.keyway.redis.contract;

import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.INTERRUPTED;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.QUEUE_FULL;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueuesTest extends ContractTestBase {
  @ParameterizedTest
  @CsvSource({
    "maxPendingCommands=2, sharing=true", "maxPendingCommands=2, sharing=false",
    "maxPendingBytes=50, sharing=true", "maxPendingBytes=50, sharing=false"
  })
  void withTheQueueFullAnAsynchronousCallFailsAtOnce(String limit, String sharing) {
    RedisConnection connection = openConnection(client(limit, sharing));
    List<CompletableFuture<Long>> accepted =
        List.of(sendIncrAndHoldReply(connection, "a"), sendIncrAndHoldReply(connection, "b"));

    assertRefusedAtOnce(QUEUE_FULL, connection.async().incr("c")).hasMessageContaining(limit);

    relay.releaseReplies();
    assertThat(accepted).map(CompletableFuture::join).containsExactly(1L, 1L);
    assertThat(connection.async().incr("c").join()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sharing=true", "sharing=false"})
  void aBlockingCallWaitsForQueueCapacity(String sharing) {
    RedisConnection connection = openConnection(client("maxPendingCommands=1", sharing));
    var _ = sendIncrAndHoldReply(connection, "n");

    Caller<Long> waiting = Caller.start(() -> connection.incr("n")).awaitParked();
    assertThat(server.call("GET", "n")).isEqualTo("1");
    relay.releaseReplies();

    assertThat(waiting.join()).isEqualTo(2);
  }

  @Test
  void theWaitForCapacityEndsAtTheDeadlineOrOnInterrupt() {
    RedisClient client = client("maxPendingCommands=1");
    CompletableFuture<Long> first = sendIncrAndHoldReply(openConnection(client), "n");
    Caller<Long> interrupted = Caller.start(() -> client.redis().incr("n")).awaitParked();

    assertNotRun(TIMEOUT, () -> client.redis().withTimeout(SHORT).incr("n"));
    interrupted.thread().interrupt();
    assertNotRun(INTERRUPTED, interrupted::join);

    relay.releaseReplies();
    first.join();
    assertThat(client.redis().incr("n")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxPendingCommands=1", "maxPendingCommands=7", "maxPendingBytes=100"})
  void aBlockingPipelineLongerThanTheQueueIsSentInWindows(String limit) {
    Pipeline pipeline = client(limit).getConnection().pipeline();
    List<Pending<Long>> counts = IntStream.range(0, 100).mapToObj(i -> pipeline.incr("n")).toList();

    pipeline.sync();

    assertThat(counts).map(Pending::get).isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
  }

  @Test
  void aBlockingTransactionLongerThanTheQueueIsSentInWindows() {
    Transaction transaction = client("maxPendingCommands=7").getConnection().multi();
    List<Pending<Long>> counts =
        IntStream.range(0, 100).mapToObj(i -> transaction.incr("n")).toList();

    transaction.exec();

    assertThat(counts.get(99).get()).isEqualTo(100);
    assertThat(server.countCommandCalls("EXEC")).isOne();
  }

  @Test
  void windowsAfterAFailureAreReportedAsNotRun() {
    Pipeline pipeline = openConnection(client("maxPendingCommands=2")).pipeline();
    Pending<Long> sent = pipeline.incr("n");
    Pending<Long> unsent = pipeline.incr("n");
    relay.disconnectOnNextReply();

    assertMayHaveRun(CONNECTION_LOST, pipeline::sync);

    assertMayHaveRun(CONNECTION_LOST, sent::get);
    assertNotRun(CONNECTION_LOST, unsent::get);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void anAsynchronousPipelineLongerThanTheQueueFailsWhole() {
    Pipeline pipeline = client("maxPendingCommands=2").getConnection().pipeline();
    List<Pending<Long>> counts = IntStream.range(0, 3).mapToObj(i -> pipeline.incr("n")).toList();

    assertRefusedAtOnce(QUEUE_FULL, pipeline.syncAsync());

    counts.forEach(count -> assertNotRun(QUEUE_FULL, count::get));
    assertThat(relay.acceptedSocketCount()).isZero();
  }

  @Test
  void oneCommandAboveMaxPendingBytesIsRefusedNamingThatSetting() {
    RedisConnection connection = client("maxPendingBytes=1KiB").getConnection();
    String value = "x".repeat(1024);

    assertNotRun(LIMIT_EXCEEDED, () -> connection.set("k", value))
        .hasMessageContaining("maxPendingBytes");
    assertRefusedAtOnce(LIMIT_EXCEEDED, connection.async().set("k", value))
        .hasMessageContaining("maxPendingBytes");
    assertNotRun(LIMIT_EXCEEDED, () -> connection.pipeline().set("k", value))
        .hasMessageContaining("maxPendingBytes");
  }
}
