package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Uses of the typed commands: codec views, long scans and custom commands. */
class TypedUseTest {
  @AutoClose static final RedisServer server = RedisServer.start();

  @AutoClose("closeAndWait")
  final RedisClient client = RedisClient.create(server.url());

  @BeforeEach
  void emptyServer() {
    server.call("FLUSHALL");
  }

  @Test
  void arraysAreFoundByContentInReturnedMapsAndSets() {
    BlockingCommands<byte[], byte[]> bytes = client.redis().with(Codec.BYTES, Codec.BYTES);
    byte[] odd = {0, -1, '\n'};
    bytes.hset(new byte[] {1}, odd, new byte[] {7});
    bytes.sadd(new byte[] {2}, odd);
    bytes.xadd(odd, Map.of(odd, odd));

    assertThat(bytes.hgetall(new byte[] {1}).get(odd)).containsExactly(7);
    assertThat(bytes.smembers(new byte[] {2}).contains(odd)).isTrue();
    assertThat(bytes.xread(Map.of(odd, "0")).get(odd).get(0).fields().get(odd)).isEqualTo(odd);
  }

  @Test
  void aScanCrossesManyPagesMostOfThemEmpty() {
    Map<String, String> values = new HashMap<>();
    IntStream.range(0, 1000).forEach(i -> values.put("ключ:" + i, "v"));
    client.redis().mset(values);
    Set<String> all = new HashSet<>();
    client.redis().scan().forEach(all::add);

    assertThat(all).isEqualTo(values.keySet());
    assertThat(client.redis().scan(ScanOptions.matching("ключ:99?").count(20))).hasSize(10);
  }

  @Test
  void aCancelledBlockingPopTakesNothing() {
    var pop = client.redis().async().blpop(Duration.ZERO, "jobs");
    await().until(() -> server.info("clients").get("blocked_clients").equals("1"));

    pop.cancel(true);

    await().until(() -> server.info("clients").get("blocked_clients").equals("0"));
    client.redis().rpush("jobs", "job");
    assertThat(client.redis().llen("jobs")).isOne();
  }

  @ParameterizedTest
  @EnumSource(Form.class)
  void aCustomCommandUsesTheSharedSocketOnlyIfDeclaredShareable(Form form) {
    // Renaming gives the server a command that Keyway does not know, as a module would.
    try (RedisServer modular = RedisServer.start("--rename-command", "INCRBY", "MY.ADD");
        RedisClient own = RedisClient.create(modular.url());
        RedisConnection connection = own.getConnection()) {
      // A block shares only once MULTI is known to work.
      try (RedisConnection first = own.getConnection()) {
        Transaction transaction = first.multi();
        transaction.ping();
        transaction.exec();
      }
      await().until(() -> own.diagnostics().leased() == 0);
      var commands = form.over(connection, Codecs.STRINGS, false, sent -> {});
      Supplier<Command.Builder<String, String>> add = () -> Command.named("MY.ADD").key("n").arg(2);

      assertThat(commands.execute(add.get().shareable().returning(Reply::asLong))).isEqualTo(2);
      assertThat(own.diagnostics().leased()).isZero();
      assertThat(commands.execute(add.get().returning(Reply::asLong))).isEqualTo(4);
      assertThat(own.diagnostics().leased()).isOne();
    }
  }
}
