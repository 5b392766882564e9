package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.Loopback;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnknownOutcomesTest extends ContractTestBase {
  private static final int THREADS = 8;
  private static final int IDS = 20_000;
  private static final int DISCONNECTS = 50;

  @Test
  void aCommandWhoseReplyIsLostMayHaveRunAndIsNeverReplayed() {
    RedisConnection connection = openConnection(client());
    relay.disconnectOnNextReply();

    assertMayHaveRun(CONNECTION_LOST, () -> connection.incr("n"));

    assertThat(connection.incr("n")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MOVED 1 SELF", "ASK 1 SELF", "TRYAGAIN", "NOSCRIPT"})
  void anErrorThatAScriptReturnsAfterWritingIsNotFollowed(String error) {
    String script = "redis.call('INCR', KEYS[1]) return {err=ARGV[1] .. ' '}";

    Reply reply =
        client()
            .redis()
            .execute(
                "EVAL",
                script,
                "1",
                "n",
                error.replace("SELF", Loopback.HOST + ":" + server.port()));

    assertThat(reply.isError()).isTrue();
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void underFiftyDisconnectsNoIdIsDuplicatedLostOrStoredWhenReportedNotRun() {
    Redis redis = client().redis();
    Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    Set<String> notRun = ConcurrentHashMap.newKeySet();
    Set<String> unknown = ConcurrentHashMap.newKeySet();
    AtomicInteger next = new AtomicInteger();
    Runnable pusher =
        () -> {
          for (int number; (number = next.getAndIncrement()) < IDS; ) {
            String id = "id" + number;
            try {
              if (number % (IDS / DISCONNECTS) == IDS / DISCONNECTS / 2) {
                scheduleDisconnect(number / (IDS / DISCONNECTS), redis);
              }
              redis.execute("RPUSH", "ids", id).orThrow();
              acknowledged.add(id);
            } catch (RedisException e) {
              (e.mayHaveRun() ? unknown : notRun).add(id);
            }
          }
        };

    Stream.generate(() -> Caller.run(pusher)).limit(THREADS).toList().forEach(Caller::join);

    List<?> list = (List<?>) server.call("LRANGE", "ids", "0", "-1");
    Set<Object> stored = new HashSet<>(list);
    assertThat(relay.droppedReplyCount()).isEqualTo(DISCONNECTS);
    assertThat(stored).as("none twice").hasSameSizeAs(list);
    assertThat(acknowledged).as("acknowledged ids").allMatch(stored::contains);
    assertThat(notRun).as("ids that did not run").noneMatch(stored::contains);
    assertThat(unknown)
        .as("ids stored with their reply lost")
        .filteredOn(stored::contains)
        .hasSizeGreaterThanOrEqualTo(DISCONNECTS);
    assertThat(acknowledged.size() + notRun.size() + unknown.size()).isEqualTo(IDS);
  }

  /**
   * Waits for the earlier disconnects and a working socket, so that this one interrupts a list
   * push, not HELLO.
   */
  private void scheduleDisconnect(int earlierDisconnects, Redis redis) {
    waitUntilAsserted(() -> {
      assertThat(relay.droppedReplyCount()).isEqualTo(earlierDisconnects);
      assertThatNoException().isThrownBy(() -> redis.execute("PING"));
    });
    relay.disconnectOnNextReply();
  }

  @Test
  void eachAcceptedOperationCompletesExactlyOnceWithItsOwnReply() {
    RedisClient client = client();
    RedisConnection connection = openConnection(client);
    Random random = new Random(1);
    AtomicIntegerArray completions = new AtomicIntegerArray(1000);
    List<CompletableFuture<Boolean>> outcomes = new ArrayList<>();

    for (int i = 0; i < completions.length(); i++) {
      int id = i;
      Duration timeout =
          random.nextBoolean() ? LONG : Duration.ofNanos(1L + random.nextInt(2_000_000));
      CompletableFuture<Reply> call = connection.withTimeout(timeout).executeAsync("ECHO", "" + id);
      outcomes.add(
          call.handle((reply, failure) -> {
            completions.incrementAndGet(id);
            return failure != null || reply.asLong() == id;
          }));
      if (random.nextInt(5) == 0) {
        call.cancel(false);
      } else if (random.nextInt(200) == 0) {
        relay.closeAllSockets();
      }
    }

    assertThat(outcomes).allMatch(CompletableFuture::join);
    waitUntilAsserted(() -> assertThat(client.diagnostics().pendingCommands()).isZero());
    client.closeAndWait();
    assertThat(IntStream.range(0, completions.length()).map(completions::get)).containsOnly(1);
  }
}
