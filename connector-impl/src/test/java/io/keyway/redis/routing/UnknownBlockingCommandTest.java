package io.keyway.redis.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands that commands.txt lacks, made by renaming known ones on the server. */
class UnknownBlockingCommandTest {
  private static final String[] RENAMES = {
    "--rename-command", "BLPOP", "NEWPOP", "--rename-command", "GET", "NEWGET"
  };
  private static final String TIMEOUT = "commandTimeout=1s";
  private static final String[] POP_PAST_TIMEOUT = {"NEWPOP", "list", "1.3"};

  @AutoClose static final RedisServer server = RedisServer.start(RENAMES);

  @AutoClose
  static final RedisCluster cluster =
      RedisCluster.builder().withoutReplicas().arguments(RENAMES).start();

  @AutoClose final RedisClient client = RedisClient.create(server.url() + "?" + TIMEOUT);

  @ParameterizedTest
  @CsvSource({"false, sync", "false, async", "false, pipeline", "true, sync", "true, async"})
  void theFirstCallWaitsPastCommandTimeout(boolean clustered, String form) {
    try (RedisClient newClient = createClient(clustered);
        RedisConnection connection = newClient.getConnection()) {
      assertThat(executePop(connection, form, POP_PAST_TIMEOUT).isNull()).isTrue();
    }
  }

  /** Returns a client that has connected. */
  private static RedisClient createClient(boolean clustered) {
    String url = clustered ? cluster.url() + "&" : server.url() + "?";
    RedisClient newClient = RedisClient.create(url + TIMEOUT);
    await().ignoreExceptions().until(() -> newClient.redis().llen("list") == 0);
    return newClient;
  }

  private static Reply executePop(RedisConnection connection, String form, String... command) {
    return switch (form) {
      case "sync" -> connection.execute(command);
      case "async" -> connection.executeAsync(command).join();
      default -> executeInPipeline(connection, command);
    };
  }

  private static Reply executeInPipeline(RedisConnection connection, String... command) {
    try (Pipeline pipeline = connection.pipeline()) {
      Pending<Reply> reply = pipeline.execute(command);
      pipeline.sync();
      return reply.get();
    }
  }

  @Test
  void theLaterChunksOfAPipelineAlsoWaitPastCommandTimeout() {
    try (RedisClient newClient = createClient(false);
        Pipeline pipeline = newClient.getConnection().pipeline()) {
      pipeline.execute(POP_PAST_TIMEOUT);
      IntStream.range(0, 600).forEach(_ -> pipeline.exists("list"));
      Pending<Reply> delayedReply = pipeline.execute("BRPOP", "list", "0.1");
      pipeline.sync();

      assertThat(delayedReply.get().isNull()).isTrue();
    }
  }

  @Test
  void anExplicitTimeoutIsTheWholeDeadline() {
    RedisConnection connection = client.getConnection().withTimeout(Duration.ofMillis(300));

    assertThatThrownBy(() -> connection.execute("NEWPOP", "list", "0"))
        .hasMessageContaining("timed out after 300ms");
  }

  @ParameterizedTest
  @CsvSource({"false, sync", "false, async", "false, pipeline", "true, sync", "true, async"})
  void anExplicitTimeoutThatEqualsCommandTimeoutApplies(boolean clustered, String form) {
    try (RedisClient newClient = createClient(clustered);
        RedisConnection connection = newClient.getConnection()) {
      RedisConnection view = connection.withTimeout(Duration.ofSeconds(1)).immediately();

      assertThatThrownBy(() -> executePop(view, form, "NEWPOP", "list", "5"))
          .hasMessageContaining("timed out after 1s");
    }
  }

  @Test
  void cancellingClosesTheSocket() {
    try (RedisClient slowToDrain = RedisClient.create(server.url() + "?drainTimeout=10m")) {
      RedisConnection connection = slowToDrain.getConnection();
      connection.execute("NEWPOP", "list", "0.01");
      connection.withTimeout(Duration.ofSeconds(30)).execute("NEWPOP", "list", "0.2");
      CompletableFuture<Reply> pop = connection.executeAsync("NEWPOP", "list", "0");
      awaitBlockedClients("1");

      pop.cancel(true);

      awaitBlockedClients("0");
    }
  }

  private static void awaitBlockedClients(String count) {
    await().until(() -> server.info("clients").get("blocked_clients").equals(count));
  }

  @Test
  void aCommandThatDoesNotBlockKeepsCommandTimeout() {
    RedisConnection connection = client.getConnection();
    connection.withTimeout(Duration.ofSeconds(30)).execute("NEWGET", "key");
    server.suspend();
    try {
      assertThatThrownBy(() -> connection.execute("NEWGET", "key"))
          .hasMessageContaining("timed out after 1s");
    } finally {
      server.resume();
    }
  }
}
