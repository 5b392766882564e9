package io.keyway.redis.it.messaging;

import static io.keyway.redis.it.messaging.BitmapListenerBean.GROUP;
import static io.keyway.redis.it.messaging.BitmapListenerBean.STREAM;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.messaging.StreamKeys;
import java.nio.file.Path;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two servers share a group while one of them is killed, and then Redis is. */
@Tag("crashes")
@Timeout(900)
class TwoServersIT {
  private static final int ENTRIES = 100_000;
  private static final String FILL =
      """
      for n = 0, ARGV[1] - 1 do
        redis.call('XADD', KEYS[1], '*', 'n', n)
        if n == 1000 then redis.call('XADD', KEYS[1], '*', 'n', 'poison') end
      end
      """;

  @AutoClose
  private final RedisServer redis =
      RedisServer.start("--appendonly", "yes", "--appendfsync", "always");

  @Test
  void everyEntryIsProcessedNoneStaysPendingAndThePoisonIsADeadLetter(@TempDir Path directory) {
    Path war = directory.resolve("ticker.war");
    Archives.war("ticker", BitmapListenerBean.class).as(ZipExporter.class).exportTo(war.toFile());
    String deadLetters = StreamKeys.of(STREAM).deadLetters(GROUP);

    try (WildFly killedServer = start(war);
        WildFly survivor = start(war)) {
      redis.call("EVAL", FILL, "1", STREAM, "" + ENTRIES);
      await()
          .until(() ->
              countProcessed() > ENTRIES / 5 && listConsumersWithPendingEntries().size() == 2);
      killedServer.kill();
      await().until(() -> countProcessed() > ENTRIES / 2);
      assertThat(countProcessed()).as("the restart comes in the middle").isLessThan(ENTRIES);
      redis.restart();

      await().until(() -> countProcessed() == ENTRIES && readPendingSummary().get(0).equals(0L));
      assertThat(redis.call("XLEN", deadLetters)).isEqualTo(1L);
      assertThat(redis.call("XRANGE", deadLetters, "-", "+").toString())
          .contains("keyway.deliveries, 6", "n, poison");
      assertThat(survivor.log())
          .contains("BitmapListenerBean is interrupted", "BitmapListenerBean recovered after");
    }
  }

  private WildFly start(Path war) {
    return WildFly.at(Path.of(System.getProperty("keyway.server.home")))
        .deploy(ServerEnvironment.projectFile("connector-rar/target/redis.rar"), war)
        .property("redis.url", redis.url())
        .javaOptions("-XX:TieredStopAtLevel=1")
        .start();
  }

  private long countProcessed() {
    return (Long) redis.call("BITCOUNT", BitmapListenerBean.BITMAP_KEY);
  }

  private List<?> readPendingSummary() {
    return (List<?>) redis.call("XPENDING", STREAM, GROUP);
  }

  /** Returns the consumers that have pending entries. */
  private List<?> listConsumersWithPendingEntries() {
    return readPendingSummary().get(3) instanceof List<?> consumers
        ? consumers.stream().filter(each -> each.toString().contains("BitmapListenerBean")).toList()
        : List.of();
  }

  /** Redis refuses commands while it loads its file. */
  private static ConditionFactory await() {
    return Awaitility.await().atMost(5, MINUTES).pollInterval(20, MILLISECONDS).ignoreExceptions();
  }
}
