package io.keyway.redis.contract;

import static io.keyway.redis.RedisException.Reason.CODEC;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.RedisException.Reason.SERVER_ERROR;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepliesTest extends ContractTestBase {
  private RedisConnection connectToScriptedServer(
      String command, Response response, String... settings) {
    ScriptedServer scripted = closeAfter(ScriptedServer.start()).once(command, response);
    return createClientFor(scripted.url(), settings).getConnection();
  }

  @Test
  void argumentsAreBinarySafe() {
    byte[] key = {0, '\r', '\n', ' ', (byte) 0xff};
    byte[] value = new byte[256];
    for (int i = 0; i < value.length; i++) {
      value[i] = (byte) i;
    }
    RedisConnection connection = client().getConnection();

    connection.execute("SET".getBytes(UTF_8), key, value);
    connection.set("", "é 😀\r\nFLUSHALL\r\n");

    assertThat(connection.execute("GET".getBytes(UTF_8), key).asBytes()).isEqualTo(value);
    assertThat(server.call("GET", "")).isEqualTo("é 😀\r\nFLUSHALL\r\n");
  }

  @Test
  void aPipelineKeepsItsOrderAndItsRepliesOwnTheirData() {
    RedisConnection connection = openConnection(client());
    relay.splitReplies(1000);
    List<String> values = IntStream.range(0, 300).mapToObj(i -> (i + ",").repeat(200)).toList();

    Pipeline pipeline = connection.pipeline();
    List<Pending<Reply>> echoes =
        values.stream().map(value -> pipeline.execute("ECHO", value)).toList();
    pipeline.sync();
    connection.execute("ECHO", "overwrites any shared buffer".repeat(4000));

    assertThat(echoes).map(echo -> echo.get().asString()).isEqualTo(values);
  }

  @Test
  void everyResp3TypeOfARealServerIsKept() {
    RedisConnection connection = client().getConnection();
    Function<String, Reply> sample = type -> connection.execute("DEBUG", "PROTOCOL", type);
    List<Reply> numbers = List.of(Reply.of(0), Reply.of(1), Reply.of(2));

    assertThat(connection.execute("PING").type()).isEqualTo(Reply.Type.SIMPLE_STRING);
    assertThat(connection.execute("GET").type()).isEqualTo(Reply.Type.SIMPLE_ERROR);
    assertThat(sample.apply("string")).isEqualTo(Reply.of("Hello World"));
    assertThat(sample.apply("verbatim").format()).isEqualTo("txt");
    assertThat(sample.apply("verbatim").asString()).isEqualTo("This is a verbatim\nstring");
    assertThat(sample.apply("integer")).isEqualTo(Reply.of(12345));
    assertThat(sample.apply("double").type()).isEqualTo(Reply.Type.DOUBLE);
    assertThat(sample.apply("double").asDouble()).isBetween(3.14, 3.15);
    assertThat(sample.apply("true")).isEqualTo(Reply.of(true));
    assertThat(sample.apply("false")).isEqualTo(Reply.of(false));
    assertThat(sample.apply("bignum").type()).isEqualTo(Reply.Type.BIG_NUMBER);
    assertThat(sample.apply("bignum").asBigInteger())
        .isEqualTo("1234567999999999999999999999999999999");
    assertThat(sample.apply("null")).isEqualTo(Reply.ofNull());
    assertThat(sample.apply("array")).isEqualTo(Reply.of(numbers));
    assertThat(sample.apply("set")).isEqualTo(Reply.of(Reply.Type.SET, numbers));
    assertThat(sample.apply("map").type()).isEqualTo(Reply.Type.MAP);
    assertThat(sample.apply("map").asMap()).hasSize(3).containsEntry(Reply.of(1), Reply.of(true));
    assertThat(sample.apply("attrib").attributes()).containsOnlyKeys(Reply.of("key-popularity"));
  }

  @Test
  void bulkErrorsAreKeptAndAttributesGoToTheValueThatFollows() {
    Response answer = Response.raw("*2\r\n!7\r\nERR a\nb\r\n|1\r\n:1\r\n:2\r\n:3\r\n");

    List<Reply> elements = connectToScriptedServer("GET", answer).execute("GET", "k").asList();

    assertThat(elements.get(0).type()).isEqualTo(Reply.Type.BULK_ERROR);
    assertThat(elements.get(0).errorMessage()).isEqualTo("ERR a\nb");
    assertThat(elements.get(0).attributes()).isEmpty();
    assertThat(elements.get(1))
        .isEqualTo(Reply.of(3).withAttributes(List.of(Reply.of(1), Reply.of(2))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3"})
  void infinitiesAndNanAreSentAndParsed(String protocol) {
    Redis redis = client(protocol).redis();

    for (double score : List.of(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)) {
      redis.execute(Command.named("ZADD").key("z").arg(score).value("m").returningNothing());
      assertThat(redis.execute("ZSCORE", "z", "m").asDouble()).isEqualTo(score);
    }
    assertThat(redis.execute(Command.named("ECHO").arg(Double.NaN).raw()).asDouble()).isNaN();
    assertThat(redis.execute("EVAL", "return {double=0/0}", "0").asDouble()).isNaN();
  }

  /** Reads a key with tracking on and has it changed, so that a push precedes the next reply. */
  private void triggerPush(RedisConnection connection, String key) {
    connection.execute("CLIENT", "TRACKING", "ON");
    connection.get(key);
    server.call("SET", key, "changed");
  }

  @Test
  void pushesGoToTheHandlerAndAreNotMatchedToRequests() {
    RedisConnection connection = client().getConnection();
    CompletableFuture<Reply> push = new CompletableFuture<>();
    connection.onPush(push::complete);

    triggerPush(connection, "k");

    assertThat(connection.get("k")).isEqualTo("changed");
    assertThat(push.join().type()).isEqualTo(Reply.Type.PUSH);
    assertThat(push.join().asList())
        .containsExactly(Reply.of("invalidate"), Reply.of(List.of(Reply.of("k"))));
  }

  @Test
  void withoutAHandlerPushesAreDropped() {
    RedisConnection connection = client().getConnection();

    triggerPush(connection, "k");

    assertThat(connection.get("k")).isEqualTo("changed");
    assertThat(connection.incr("n")).isOne();
  }

  @Test
  void aHandlerReceivesNoPushOfTheNextBorrower() {
    RedisClient client = client("maxLeases=1");
    Queue<Reply> pushes = new ConcurrentLinkedQueue<>();
    try (RedisConnection first = client.getConnection()) {
      first.onPush(pushes::add);
    }

    RedisConnection second = client.lease();
    triggerPush(second, "k");
    second.get("k");
    second.async().get("k").join();

    assertThat(pushes).isEmpty();
  }

  @Test
  void aServerErrorIsAReplyThatThrowsWhenReadAsAValue() {
    RedisConnection connection = client().getConnection();
    server.call("LPUSH", "list", "a");

    Reply error = connection.execute("GET", "list");

    assertThat(error.isError("WRONGTYPE")).isTrue();
    assertThat(connection.executeAsync("GET", "list").join()).isEqualTo(error);
    for (ThrowingCallable read :
        List.<ThrowingCallable>of(
            error::asString,
            error::asBytes,
            error::asLong,
            error::asDouble,
            error::asList,
            error::orThrow,
            () -> connection.get("list"),
            () -> connection.async().get("list").join())) {
      assertMayHaveRun(SERVER_ERROR, read).hasMessageContaining("WRONGTYPE");
    }
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void inAPipelineAnErrorFailsThatCommandAloneAndSyncThrowsOnceAllAreIn(boolean async) {
    server.call("LPUSH", "list", "a");
    Pipeline pipeline = client().getConnection().pipeline();
    Pending<Long> before = pipeline.incr("n");
    Pending<String> wrong = pipeline.get("list");
    Pending<Long> after = pipeline.incr("n");

    assertMayHaveRun(SERVER_ERROR, async ? pipeline.syncAsync()::join : pipeline::sync);

    assertThat(before.get()).isOne();
    assertMayHaveRun(SERVER_ERROR, wrong::get).hasMessageContaining("WRONGTYPE");
    assertThat(after.get()).isEqualTo(2);
  }

  @Test
  void theErrorOfARawCommandDoesNotFailSync() {
    Pipeline pipeline = client().getConnection().pipeline();
    Pending<Reply> wrong = pipeline.execute("GET");

    pipeline.sync();

    assertThat(wrong.get().isError()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPipelineThatFailsInTransitKeepsTheRepliesThatHadArrived(boolean async) {
    Pipeline pipeline = client().getConnection().pipeline();
    Pending<Long> arrived = pipeline.incr("n");
    pipeline.execute("QUIT");
    Pending<Long> lost = pipeline.incr("n");

    assertMayHaveRun(CONNECTION_LOST, async ? pipeline.syncAsync()::join : pipeline::sync);

    assertThat(arrived.get()).isOne();
    assertMayHaveRun(CONNECTION_LOST, lost::get);
  }

  @ParameterizedTest
  @CsvSource({
    "SUBSCRIBE c, subscribe", "psubscribe c*, subscribe", "SSUBSCRIBE c, subscribe",
    "UNSUBSCRIBE, subscribe", "PUNSUBSCRIBE, subscribe", "SUNSUBSCRIBE, subscribe",
    "MONITOR, command-line", "SYNC, command-line", "PSYNC ? -1, command-line",
    "client reply off, command-line", "CLIENT REPLY SKIP, command-line",
        "SCRIPT DEBUG YES, command-line",
    "REPLCONF ACK 0, command-line", "REPLCONF GETACK *, command-line"
  })
  void aCommandThatWouldBreakThePairingIsRefusedUnsentNamingWhatToUse(String line, String advice) {
    String[] command = line.split(" ", -1);
    RedisConnection connection = client("commandTimeout=1s").getConnection();

    assertNotRun(REFUSED, () -> connection.execute(command)).hasMessageContaining(advice);
    assertRefusedAtOnce(REFUSED, connection.executeAsync(command));
    assertNotRun(REFUSED, () -> connection.pipeline().execute(command));
    assertThat(relay.acceptedSocketCount()).isZero();
  }

  @Test
  void helloIsRefusedOnlyWithRequestsInFlight() {
    RedisConnection connection = client().lease();
    CompletableFuture<Long> inFlight = sendIncrAndHoldReply(connection, "n");

    assertNotRun(REFUSED, () -> connection.execute("HELLO", "2"));
    assertNotRun(REFUSED, () -> connection.pipeline().execute("HELLO", "2"));

    relay.releaseReplies();
    inFlight.join();
    assertThat(connection.execute("HELLO", "2").type()).isEqualTo(Reply.Type.ARRAY);
  }

  @Test
  void aFailedLoginAfterOtherCommandsGetsItsOwnReply() {
    RedisConnection connection = client().lease();
    Pipeline pipeline = connection.pipeline();
    pipeline.incr("n");
    Pending<Reply> login = pipeline.execute("AUTH", "nobody", "wrong");
    Pending<Long> after = pipeline.incr("n");

    pipeline.sync();

    assertThat(login.get().isError("WRONGPASS")).isTrue();
    assertThat(after.get()).isEqualTo(2);
  }

  @Test
  void aCodecThatThrowsQueuesNothingAndShiftsNoReply() {
    Codec<String> broken =
        Codec.of(
            value -> {
              throw new IllegalStateException();
            },
            bytes -> {
              throw new IllegalStateException();
            });
    RedisConnection connection = client().getConnection();
    connection.set("k", "v");

    assertNotRun(CODEC, () -> connection.with(broken).set("k", "other"));
    assertMayHaveRun(CODEC, () -> connection.with(broken).get("k"));
    assertMayHaveRun(CODEC, () -> connection.async().with(broken).get("k").join());

    assertThat(connection.get("k")).isEqualTo("v");
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "maxBulkBytes=1000 | return string.rep('x', 2000)",
        "maxBufferBytes=1000 | return string.rep('x', 2000)",
        "maxMessageBytes=1000 | return {string.rep('x', 600), string.rep('x', 600)}",
        "maxLineBytes=1000 | return {ok=string.rep('x', 2000)}",
        "maxValues=50 | local t = {} for i = 1, 100 do t[i] = i end return t",
        "maxDepth=4 | return {{{{{{1}}}}}}"
      })
  void aReplyPastALimitFailsOnlyItsCallAndNamesTheSetting(String limit, String script) {
    RedisConnection connection = openConnection(client(limit));

    CompletableFuture<Reply> oversized = connection.executeAsync("EVAL", script, "0");
    CompletableFuture<Long> behind = connection.async().incr("n");

    assertMayHaveRun(LIMIT_EXCEEDED, oversized::join)
        .hasMessageContaining(limit.substring(0, limit.indexOf('=')));
    assertThat(behind.join()).isOne();
  }

  @Test
  void aReplyPastALimitFailsBeforeItsBodyHasArrived() {
    RedisConnection connection = connectToScriptedServer("GET", Response.raw("$2000000000\r\n"));

    assertMayHaveRun(LIMIT_EXCEEDED, () -> connection.get("k"))
        .hasMessageContaining("maxBulkBytes");
  }

  @Test
  void aPipelineRetainsNoMoreThanMaxPipelineResponseBytes() {
    RedisConnection connection = client("maxPipelineResponseBytes=64KiB").getConnection();
    Pipeline pipeline = connection.pipeline();
    // Each reply is a few bytes on the wire, so it is the objects that reach the limit.
    List<Pending<Long>> counts =
        IntStream.range(0, 3000).mapToObj(i -> pipeline.incr("n")).toList();

    assertMayHaveRun(LIMIT_EXCEEDED, pipeline::sync)
        .hasMessageContaining("maxPipelineResponseBytes");

    assertThat(counts.get(0).get()).isOne();
    assertNotRun(LIMIT_EXCEEDED, counts.get(2999)::get);
    assertThat(connection.incr("other")).isOne();
  }
}
