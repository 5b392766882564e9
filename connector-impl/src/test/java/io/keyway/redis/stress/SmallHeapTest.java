package io.keyway.redis.stress;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Default settings keep memory bounded. The pom runs this class in a JVM of its own. */
@Tag("small-heap")
class SmallHeapTest {
  private static final long MIB = 1024 * 1024;

  @BeforeAll
  static void theHeapIsSmall() {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(256 * MIB);
  }

  static Stream<Arguments> hostileReplies() {
    return Stream.of(
        arguments("maxBulkBytes", Response.endless("$2000000000\r\n", "x")),
        arguments("maxBulkBytes", Response.raw("$2000000000\r\n").then(Response.noReply())),
        arguments("maxValues", Response.endless("*2000000000\r\n", ":1\r\n")),
        arguments("maxValues", Response.endless("%2000000000\r\n", ":1\r\n")),
        arguments("maxDepth", Response.raw("*1\r\n".repeat(100_000) + ":1\r\n")),
        arguments("maxLineBytes", Response.endless("+", "x")),
        arguments("maxLineBytes", Response.endless("$", "1")),
        arguments(
            "maxMessageBytes", Response.endless("*1000000\r\n", "+" + "x".repeat(999) + "\r\n")));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("hostileReplies")
  void aHostileReplyFailsNamingTheLimitAndTheNextCallWorks(String limit, Response hostile) {
    try (ScriptedServer server = ScriptedServer.start().on("GET", Response.bulk("fine"));
        RedisClient client = RedisClient.create(server.url())) {
      assertThat(client.redis().get("k")).isEqualTo("fine");
      server.once("GET", hostile);

      long start = System.nanoTime();
      assertThatThrownBy(() -> client.redis().get("k"))
          .hasMessageContaining(limit)
          .hasFieldOrPropertyWithValue("reason", Reason.LIMIT_EXCEEDED);
      System.out.printf("%s: failed after %d ms%n", limit, (System.nanoTime() - start) / 1_000_000);

      assertThat(client.redis().get("k")).isEqualTo("fine");
    }
  }

  @Test
  void aServerThatStallsUnderAsynchronousWritesCostsNoMemory() throws Exception {
    int seconds = 20;
    int perSecond = 20_000;
    String value = "x".repeat(1024);
    Map<String, Integer> outcomes = new ConcurrentHashMap<>();
    CountDownLatch ended = new CountDownLatch(seconds * perSecond);
    List<Long> memory = new ArrayList<>();
    ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      client.redis().set("k", value);
      server.suspend();
      Semaphore due = new Semaphore(0);
      var _ = clock.scheduleAtFixedRate(() -> due.release(perSecond / 100), 0, 10, MILLISECONDS);

      for (int i = 0; i < seconds * perSecond; i++) {
        due.acquire();
        var unusedResult =
            client
                .redis()
                .async()
                .set("k", value)
                .whenComplete((ok, failure) -> {
                  String outcome =
                      failure instanceof RedisException e ? e.reason().name() : "" + failure;
                  outcomes.merge(outcome, 1, Integer::sum);
                  ended.countDown();
                });
        if ((i + 1) % (2 * perSecond) == 0) {
          memory.add(usedMebibytes());
        }
      }
      server.resume();
      ended.await();

      System.out.println("outcomes: " + outcomes + "; MiB in use every 2 s: " + memory);
      assertThat(outcomes).containsKey("QUEUE_FULL");
      assertThat(outcomes.keySet())
          .isSubsetOf("QUEUE_FULL", "TIMEOUT", "CONNECT_FAILED", "CONNECTION_LOST", "null");
      assertThat(memory).allSatisfy(used -> assertThat(used).isLessThan(memory.get(0) + 16));
      await()
          .atMost(Duration.ofSeconds(30))
          .ignoreExceptionsInstanceOf(RedisException.class)
          .until(() -> client.redis().incr("after") > 0);
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> client.diagnostics().pendingCommands() == 0);
      assertThat(client.redis().async().incr("recovered").join()).isOne();
    } finally {
      clock.shutdownNow();
    }
  }

  private static long usedMebibytes() {
    System.gc();
    long direct =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    return (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + direct) / MIB;
  }
}
