package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScriptCommandsTest extends CommandCases {
  private static final String APPEND = "return redis.call('GET', KEYS[1]) .. ARGV[1]";
  private static final String LIBRARY =
      """
      #!lua name=shop
      redis.register_function('put', function(keys, args) return redis.call('SET', keys[1], args[1]) end)
      redis.register_function{function_name='size', description='größe', flags={'no-writes'},
          callback=function(keys, args) return #keys + #args end}
      """;

  ScriptCommandsTest() {
    super("scripting");
  }

  @Case
  void scripts() {
    redis.scriptFlush();
    text.set("k", "é");
    assertThat(text.eval(Script.of(APPEND), List.of("k"), "ü").asString()).isEqualTo("éü");
    String sha1 = redis.scriptLoad(APPEND);
    assertThat(text.evalsha(sha1, List.of("k"), "ß").asString()).isEqualTo("éß");
    assertThat(redis.scriptExists(sha1, "0".repeat(40))).containsExactly(true, false);
    redis.scriptFlush(true);
    assertThat(redis.scriptExists(sha1)).containsExactly(false);
    redis.scriptLoad(APPEND);
    redis.scriptFlush(false);
    assertThatThrownBy(() -> redis.evalsha(sha1, List.of()))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("NOSCRIPT");
    assertThatThrownBy(() -> redis.scriptKill())
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("NOTBUSY");
  }

  @Case(redis = "7.0")
  void readOnlyScripts() {
    text.set("k", "a");
    assertThat(text.evalRo(Script.of(APPEND), List.of("k"), "b").asString()).isEqualTo("ab");
    assertThat(text.evalshaRo(redis.scriptLoad(APPEND), List.of("k"), "c").asString())
        .isEqualTo("ac");
    assertThatThrownBy(
            () -> redis.evalRo(Script.of("return redis.call('DEL', KEYS[1])"), List.of("k")))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("read-only");
  }

  @Case(redis = NEVER, valkey = "8.0")
  void showingAScript() {
    assertThat(redis.scriptShow(redis.scriptLoad(APPEND))).isEqualTo(APPEND);
  }

  @Case(redis = "7.0")
  void functions() {
    redis.functionFlush();
    assertThat(redis.functionLoad(LIBRARY)).isEqualTo("shop");
    assertThatThrownBy(() -> redis.functionLoad(LIBRARY))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("already exists");
    assertThat(redis.functionLoadReplace(LIBRARY)).isEqualTo("shop");
    assertThat(redis.fcall("put", List.of("k"), "v").asString()).isEqualTo("OK");
    assertThat(redis.get("k")).isEqualTo("v");
    assertThat(redis.fcallRo("size", List.of("k"), "a", "b").asLong()).isEqualTo(3);
    assertThat(redis.functionStats())
        .isEqualTo(new FunctionStats(null, null, Map.of("LUA", 1L), Map.of("LUA", 2L)));
    assertThatThrownBy(() -> redis.functionKill())
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("NOTBUSY");
    redis.functionDelete("shop");
    assertThat(redis.functionList()).isEmpty();
  }

  @Case(redis = "7.0")
  void listingAndRestoringFunctions() {
    redis.functionFlush(true);
    redis.functionLoad(LIBRARY);
    FunctionLibrary library = redis.functionListWithCode("sh*").get(0);
    assertThat(library).isEqualTo(new FunctionLibrary("shop", "LUA", library.functions(), LIBRARY));
    assertThat(library.functions())
        .containsExactlyInAnyOrder(
            new FunctionLibrary.Function("put", null, Set.of()),
            new FunctionLibrary.Function("size", "größe", Set.of("no-writes")));
    assertThat(redis.functionList("other*")).isEmpty();
    byte[] dump = redis.functionDump();
    redis.functionFlush(false);
    for (FunctionLibrary.RestorePolicy policy : FunctionLibrary.RestorePolicy.values()) {
      redis.functionRestore(dump, policy);
      assertThat(redis.functionList())
          .extracting("name", "code")
          .containsExactly(tuple("shop", null));
    }
  }

  @Test
  void aRunningFunctionCanBeSeenAndKilled() {
    server.assumeAtLeast("7.0");
    server.call("CONFIG", "SET", "busy-reply-threshold", "10");
    // A busy server refuses a handshake, so both sockets are opened first.
    try (RedisConnection caller = resp3.lease();
        RedisConnection operator = resp3.lease()) {
      caller.functionLoadReplace(
          "#!lua name=loop\nredis.register_function('spin', function() for i = 1, 1e10 do end end)");
      CompletableFuture<Reply> call = caller.async().fcall("spin", List.of());
      FunctionStats stats = await().until(operator::functionStats, seen -> seen.running() != null);
      operator.functionKill();

      assertThat(stats.running()).isEqualTo("spin");
      assertThat(stats.runningFor()).isPositive();
      assertThatThrownBy(call::join).hasMessageContaining("killed");
    } finally {
      server.call("CONFIG", "SET", "busy-reply-threshold", "5000");
    }
  }
}
