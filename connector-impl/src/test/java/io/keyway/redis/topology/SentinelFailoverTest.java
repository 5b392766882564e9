package io.keyway.redis.topology;

import static io.keyway.redis.Polling.await;
import static io.keyway.redis.Polling.waitUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SentinelFailoverTest {

  /** Longer than the tests wait, so that no timeout can unblock a caller. */
  private static final String LONG_TIMEOUTS = "&commandTimeout=5m&connectTimeout=5m";

  @ParameterizedTest(name = "frozen={0} secured={1}")
  @CsvSource({"false, true", "true, false"})
  void writersFollowAFailoverAndNoWriteRunsTwice(boolean frozen, boolean secured) throws Exception {
    try (SentinelGroup group =
            secured ? SentinelGroup.builder().tls().acl().start() : SentinelGroup.start();
        RedisClient client = RedisClient.create(group.url() + LONG_TIMEOUTS);
        Writers writers = new Writers(client)) {
      RedisServer oldPrimary = group.primary();
      Queue<String> messages = new ConcurrentLinkedQueue<>();
      var _ = client.subscribe("news", message -> messages.add(message.value()));
      waitUntil(() -> writers.haveAllWrittenSince(Instant.EPOCH));

      Runnable fault = frozen ? oldPrimary::suspend : oldPrimary::stop;
      fault.run();
      RedisServer promoted = group.awaitPrimaryOtherThan(oldPrimary);
      Instant promotion = findFirstLogTime(Stream.of(promoted), "(MASTER|PRIMARY) MODE enabled");
      waitUntil(() -> writers.haveAllWrittenSince(promotion));
      writers.stop();

      List<String> stored = client.redis().lrange("log", 0, -1);
      assertThat(promoted.call("LLEN", "log")).isEqualTo((long) stored.size());
      assertThat(stored.stream().distinct().count()).as("distinct writes").isEqualTo(stored.size());
      assertThat(writers.notRun).noneMatch(Set.copyOf(stored)::contains);
      assertThat(stored).containsAll(writers.confirmedSince(promotion).map(Write::id).toList());

      waitUntil(() -> promoted.call("PUBLISH", "news", "moved").equals(1L));
      waitUntil(() -> messages.contains("moved"));

      Instant first = writers.confirmedSince(promotion).findFirst().orElseThrow().at();
      Instant announced = findFirstLogTime(group.sentinels().stream(), "\\+promoted-slave");
      System.out.printf(
          "Sentinel, primary %s: first write %d ms after the first sentinel knew of the promotion, %d ms after the replica changed its role%n",
          frozen ? "frozen" : "killed",
          Duration.between(announced, first).toMillis(),
          Duration.between(promotion, first).toMillis());
    }
  }

  @Test
  void leasesOfAPrimaryThatStillTakesWritesAreRetired() {
    try (SentinelGroup group = SentinelGroup.start();
        RedisClient client = RedisClient.create(group.url() + LONG_TIMEOUTS + "&clientName=shop");
        RedisConnection held = client.lease();
        RedisConnection blocked = client.lease()) {
      RedisServer oldPrimary = group.primary();
      CompletableFuture<Reply> pop = blocked.executeAsync("BLPOP", "jobs", "0");
      client.lease().close();
      client.redis().set("key", "old");
      // Otherwise the sentinels would close the client's sockets with CLIENT KILL.
      oldPrimary.call("ACL", "SETUSER", "default", "-slaveof", "-replicaof");

      RedisServer promoted = group.failOver();

      waitUntil(
          () -> oldPrimary.clients().stream().noneMatch(each -> "shop".equals(each.get("name"))));
      assertThat(oldPrimary.info("replication")).containsEntry("role", "master");
      assertThat(pop)
          .failsWithin(60, SECONDS)
          .withThrowableThat()
          .withMessageContaining("has replaced it");
      assertThatThrownBy(() -> held.set("key", "lost"))
          .isInstanceOfSatisfying(
              RedisException.class,
              e -> {
                assertThat(e.reason()).isEqualTo(Reason.CONNECTION_LOST);
                assertThat(e.mayHaveRun()).isFalse();
              });
      try (RedisConnection fresh = client.lease()) {
        fresh.set("key", "new");
      }
      assertThat(promoted.call("GET", "key")).isEqualTo("new");
    }
  }

  @Test
  void aFailoverIsFollowedWithoutEventsAndWithTheFirstSentinelFrozen() {
    try (SentinelGroup group = SentinelGroup.builder().acl().start()) {
      group.sentinels().forEach(each -> each.call("ACL", "SETUSER", "watcher", "-subscribe"));
      group.sentinels().get(0).suspend();
      try (RedisClient client =
          RedisClient.create(group.url() + LONG_TIMEOUTS + "&protocol=resp2&ioThreads=3")) {
        RedisServer oldPrimary = group.primary();
        client.redis().set("key", "old");

        RedisServer promoted = group.failOver();
        oldPrimary.call("REPLICAOF", "127.0.0.1", "" + promoted.port());

        await()
            .ignoreExceptionsInstanceOf(RedisException.class)
            .until(() -> client.redis().incr("n") > 0);
        assertThat(promoted.call("GET", "n")).isEqualTo("1");
      }
    }
  }

  @Test
  void aStaleSentinelDoesNotRevertToTheOldPrimary() {
    try (SentinelGroup group = SentinelGroup.start();
        ScriptedServer stale = ScriptedServer.start()) {
      RedisServer oldPrimary = group.primary();
      oldPrimary.call("ACL", "SETUSER", "default", "-slaveof", "-replicaof");
      stale
          .on("SENTINEL MASTER", encodeArray("config-epoch", "0", "flags", "master"))
          .on("SENTINEL GET-MASTER-ADDR-BY-NAME", encodeArray("127.0.0.1", "" + oldPrimary.port()));
      String url = group.url().replace("//", "//127.0.0.1:" + stale.port() + ",");
      RedisServer promoted = group.failOver();

      try (RedisClient client = RedisClient.create(url + "&protocol=resp2")) {
        await()
            .ignoreExceptionsInstanceOf(RedisException.class)
            .until(() -> client.redis().incr("probe") > 0 && promoted.call("GET", "probe") != null);
        group.sentinels().forEach(RedisServer::stop);
        int commandCount = stale.commandNames().size();
        waitUntil(() -> stale.commandNames().size() >= commandCount + 6);

        client.redis().set("key", "new");
        assertThat(promoted.call("GET", "key")).isEqualTo("new");
      }
    }
  }

  private static Response encodeArray(String... values) {
    String elements =
        Stream.of(values)
            .map(value -> "$" + value.length() + "\r\n" + value + "\r\n")
            .collect(joining());
    return Response.raw("*" + values.length + "\r\n" + elements);
  }

  private static Instant findFirstLogTime(Stream<RedisServer> servers, String event) {
    Pattern line = Pattern.compile("(?m)^\\S+ (.+?\\.\\d{3}) . " + event);
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern("dd MMM yyyy HH:mm:ss.SSS", Locale.ENGLISH);
    return servers
        .flatMap(server -> line.matcher(server.log()).results())
        .map(found ->
            LocalDateTime.parse(found.group(1), format).atZone(ZoneId.systemDefault()).toInstant())
        .min(Instant::compareTo)
        .orElseThrow();
  }

  private record Write(int writer, String id, Instant at) {}

  /** Threads that append unique ids to a list, half of them on leases, for two minutes at most. */
  private static final class Writers implements AutoCloseable {
    private static final int COUNT = 4;

    final Queue<String> notRun = new ConcurrentLinkedQueue<>();
    private final Queue<Write> confirmed = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(COUNT);
    private final List<Future<?>> running = new ArrayList<>();
    private volatile Instant end = Instant.now().plusSeconds(120);

    Writers(RedisClient client) {
      for (int i = 0; i < COUNT; i++) {
        int writer = i;
        running.add(threads.submit(() -> write(client, writer)));
      }
    }

    private void write(RedisClient client, int writer) {
      for (int n = 0; Instant.now().isBefore(end); n++) {
        String id = writer + ":" + n;
        try (RedisConnection connection =
            writer % 2 == 0 ? client.getConnection() : client.lease()) {
          connection.rpush("log", id);
          confirmed.add(new Write(writer, id, Instant.now()));
        } catch (RedisException e) {
          if (!e.mayHaveRun()) {
            notRun.add(id);
          }
        }
        LockSupport.parkNanos(MILLISECONDS.toNanos(1));
      }
    }

    Stream<Write> confirmedSince(Instant since) {
      return confirmed.stream().filter(write -> write.at().isAfter(since));
    }

    boolean haveAllWrittenSince(Instant since) {
      return confirmedSince(since).map(Write::writer).distinct().count() == COUNT;
    }

    void stop() throws Exception {
      end = Instant.EPOCH;
      for (Future<?> writer : running) {
        writer.get(60, SECONDS);
      }
    }

    @Override
    public void close() {
      end = Instant.EPOCH;
      threads.shutdownNow();
    }
  }
}
