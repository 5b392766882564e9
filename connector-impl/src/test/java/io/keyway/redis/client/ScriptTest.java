package io.keyway.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  private static final Script ADD =
      Script.of("return redis.call('INCRBY', KEYS[1], ARGV[1]) -- a comment ends the source");
  private static final List<String> KEY = List.of("n");

  @AutoClose static final RedisServer server = RedisServer.start();

  @AutoClose final RedisClient client = RedisClient.create(server.url());
  @AutoClose final RedisConnection connection = client.getConnection();

  @BeforeEach
  void flushServer() {
    server.call("FLUSHALL");
    server.call("SCRIPT", "FLUSH");
    server.call("CONFIG", "RESETSTAT");
  }

  @Test
  void aMissingResourceIsNamed() {
    assertThatThrownBy(() -> Script.fromResource(ScriptTest.class, "buy.lua"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("resource buy.lua not found relative to " + ScriptTest.class.getName());
  }

  @Test
  void theBodyIsSentOnlyWhenTheServerLacksIt() {
    for (int n = 1; n <= 3; n++) {
      assertThat(connection.eval(ADD, KEY, "1").asLong()).isEqualTo(n);
    }
    assertThat(server.countCommandCalls("eval")).isOne();
    assertThat(server.call("SCRIPT", "EXISTS", ADD.sha1())).isEqualTo(List.of(1L));
  }

  @Test
  void anUncachedScriptKeepsItsOrderAmongOtherCommands() {
    Pipeline pipeline = connection.pipeline();
    Pending<Reply> pipelined = pipeline.eval(ADD, KEY, "10");
    Pending<Long> afterPipelined = pipeline.incr("n");
    pipeline.sync();
    server.call("SCRIPT", "FLUSH");
    Transaction transaction = connection.multi();
    Pending<Reply> queued = transaction.eval(ADD, KEY, "100");
    transaction.exec();
    server.call("SCRIPT", "FLUSH");
    CompletableFuture<Reply> async = connection.async().eval(ADD, KEY, "1000");

    assertThat(connection.incr("n")).isEqualTo(1112);
    assertThat(
            List.of(
                pipelined.get().asLong(),
                afterPipelined.get(),
                queued.get().asLong(),
                async.join().asLong()))
        .containsExactly(10L, 11L, 111L, 1111L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "return redis.error_reply(ARGV[1])",
        "return {err = ARGV[1]}",
        "return {err = '-' .. ARGV[1]}",
        "error({err = ARGV[1]})",
        "error(redis.error_reply(ARGV[1]))",
        "error(ARGV[1], 0)"
      })
  void aScriptThatWritesAndThenFailsWithNoscriptIsNotRunAgain(String lastStatement) {
    Script script = Script.of("redis.call('INCR', KEYS[1]) " + lastStatement);
    String noscriptError = "NOSCRIPT No matching script. Please use EVAL.";

    for (int runCount = 1; runCount <= 2; runCount++) {
      assertThatThrownBy(() -> connection.eval(script, KEY, noscriptError))
          .hasMessageContaining("script");
      assertThat(connection.get("n")).isEqualTo("" + runCount);
    }
  }

  @Test
  void errorsKeepTheirTextAndTheirLineNumbers() {
    assertThatThrownBy(() -> connection.eval(Script.of("return {err = 'SOLDOUT none'}"), KEY))
        .hasMessage("SOLDOUT none");
    assertThatThrownBy(() -> connection.eval(Script.of("local a\nlocal b\nreturn a.b"), KEY))
        .hasMessageContaining("user_script:3");
  }

  @Test
  void aShebangStaysOnTheFirstLine() {
    server.assumeAtLeast("7.0");
    Script readOnly = Script.of("#!lua flags=no-writes\nreturn redis.call('INCR', KEYS[1])");

    assertThatThrownBy(() -> connection.eval(readOnly, KEY)).hasMessageContaining("read-only");
  }
}
