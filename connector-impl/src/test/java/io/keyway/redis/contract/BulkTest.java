package io.keyway.redis.contract;

import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.INTERRUPTED;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large values, which their callers write, and long pipelines, whose windows overlap. */
class BulkTest extends ContractTestBase {
  private static final int MIB = 1 << 20;

  /** Exceeds the socket buffers of a frozen server. */
  private static final String HUGE = generateText(0, 15 * MIB);

  private static String generateText(int seed, int length) {
    return new Random(seed)
        .ints(length, ' ', '~')
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ioThreads=1", "ioThreads=3", "sharing=false"})
  void largeValuesOfConcurrentCallersArriveIntact(String setting) {
    RedisClient client = createClientFor(server.url(), setting);

    List<Caller<Void>> callers =
        IntStream.range(0, 7).mapToObj(i -> Caller.run(() -> writeAndRead(client, i))).toList();

    callers.forEach(Caller::join);
  }

  private static void writeAndRead(RedisClient client, int caller) {
    String source = generateText(caller, 3 * MIB);
    Random random = new Random(caller);
    for (int i = 1; i <= 12; i++) {
      String value = source.substring(random.nextInt(source.length()));
      client.redis().set("value" + caller, value);
      assertThat(client.redis().incr("count" + caller)).isEqualTo(i);
      assertThat(value.equals(client.redis().get("value" + caller))).isTrue();
    }
  }

  @Test
  void aWriteWhoseCallerTimesOutCompletesAndRepliesStayPaired() {
    RedisConnection connection = createClientFor(server.url()).lease();
    server.suspend();

    assertMayHaveRun(TIMEOUT, () -> connection.withTimeout(Duration.ofSeconds(1)).set("k", HUGE));
    server.resume();

    assertThat(HUGE.equals(connection.get("k"))).isTrue();
  }

  @Test
  void anInterruptDuringAWriteDoesNotCloseTheSocket() {
    RedisConnection connection = createClientFor(server.url()).lease();
    long socket = getClientId(connection);
    server.suspend();
    Caller<Void> writer = Caller.run(() -> connection.set("k", HUGE)).awaitParked();

    writer.thread().interrupt();
    RedisException failure = (RedisException) writer.outcome().handle((r, e) -> e).join();
    server.resume();

    assertThat(failure.reason()).isEqualTo(INTERRUPTED);
    assertThat(connection.strlen("k")).isEqualTo(failure.mayHaveRun() ? HUGE.length() : 0);
    assertThat(getClientId(connection)).isEqualTo(socket);
  }

  @Test
  void readsOfSimilarKeysUseAnotherSocketWhileTheirRepliesAreLarge() {
    server.call("MSET", "report:1", generateText(1, MIB), "report:2", "small", "user:1", "small");
    var redis = client().redis();
    redis.get("report:1");
    redis.get("user:1");
    assertThat(server.clients()).hasSize(1);

    redis.get("report:2");
    assertThat(server.clients()).hasSize(2);

    redis.strlen("user:1"); // The regular socket's last command is no longer a GET.
    redis.get("report:2");
    assertThat(server.clients())
        .allSatisfy(socket -> assertThat(socket).containsEntry("cmd", "get"));
  }

  @Test
  void aLongPipelineKeepsItsOrder() {
    Pipeline pipeline = client().getConnection().pipeline();
    List<Pending<Long>> counts = queueIncrements(pipeline, 20_000);

    pipeline.sync();

    assertThat(counts.stream().map(Pending::get)).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aDisconnectedPipelineRanNoCommandReportedAsNotRun() {
    Pipeline pipeline = client().getConnection().pipeline();
    List<Pending<Long>> counts = queueIncrements(pipeline, 5_000);
    relay.disconnectOnReplyTo("INCR");

    assertMayHaveRun(CONNECTION_LOST, pipeline::sync);

    List<Boolean> mayHaveRun = counts.stream().map(BulkTest::mayHaveRun).toList();
    int unknown = mayHaveRun.indexOf(false);
    assertThat(mayHaveRun.lastIndexOf(true)).isEqualTo(unknown - 1);
    assertThat(Long.parseLong((String) server.call("GET", "n"))).isBetween(1L, (long) unknown);
  }

  @Test
  void theRepliesOfAllWindowsCountTowardsOneLimit() {
    Pipeline pipeline = client("maxPipelineResponseBytes=100KiB").getConnection().pipeline();
    List<Pending<Long>> counts = queueIncrements(pipeline, 20_000);

    assertMayHaveRun(LIMIT_EXCEEDED, pipeline::sync);

    assertThat(counts.get(1_000).get()).isEqualTo(1_001);
    assertMayHaveRun(LIMIT_EXCEEDED, counts.get(2_000)::get);
    assertThat(mayHaveRun(counts.get(5_000))).isFalse();
  }

  private static List<Pending<Long>> queueIncrements(Pipeline pipeline, int count) {
    return IntStream.range(0, count).mapToObj(i -> pipeline.incr("n")).toList();
  }

  private static boolean mayHaveRun(Pending<Long> result) {
    Throwable thrown = catchThrowable(result::get);
    return !(thrown instanceof RedisException failure) || failure.mayHaveRun();
  }
}
