package io.keyway.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The main paths, end to end. */
class ClientTest {
  @AutoClose static final RedisServer server = RedisServer.start();

  @AutoClose("closeAndWait")
  final RedisClient client = RedisClient.create(server.url());

  @BeforeEach
  void flushServer() {
    server.call("FLUSHALL");
  }

  @Test
  void manyThreadsShareOneSocketAndEachGetsItsOwnReplies() throws Exception {
    List<Callable<Void>> callers = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      String key = "counter:" + i;
      long step = i + 1L;
      callers.add(() -> {
        for (long n = 1; n <= 300; n++) {
          assertThat(client.redis().incrby(key, step)).isEqualTo(n * step);
        }
        return null;
      });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Void> caller : threads.invokeAll(callers)) {
        caller.get();
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(client.diagnostics().sharedSockets()).isOne();
    assertThat(client.diagnostics().pooledSockets()).isZero();
  }

  @Test
  void aSingleCallerMixesBlockingAndAsynchronousCalls() {
    try (RedisConnection connection = client.getConnection()) {
      for (long n = 1; n <= 3000; n++) {
        long result = n % 37 == 0 ? connection.async().incr("n").join() : connection.incr("n");
        assertThat(result).isEqualTo(n);
      }
    }
  }

  @Test
  void theNextBorrowerGetsTheSameSocketAfterReset() {
    long clientId;
    try (RedisConnection first = client.getConnection()) {
      first.execute("SELECT", "3");
      first.set("where", "three");
      clientId = first.execute("CLIENT", "ID").asLong();
      first.execute("MULTI");
    }
    await().until(() -> client.diagnostics().resets() == 1);
    try (RedisConnection second = client.lease()) {
      assertThat(second.execute("CLIENT", "ID").asLong()).isEqualTo(clientId);
      assertThat(second.get("where")).isNull();
    }
  }

  @Test
  void aLongPipelineKeepsItsOrder() {
    List<Pending<Long>> results = new ArrayList<>();
    try (RedisConnection connection = client.getConnection();
        Pipeline pipeline = connection.pipeline()) {
      for (int i = 0; i < 5000; i++) {
        results.add(pipeline.incr("n"));
      }
    }
    for (int i = 0; i < results.size(); i++) {
      assertThat(results.get(i).get()).isEqualTo(i + 1);
    }
  }

  @Test
  void aLargeValueRoundTrips() {
    byte[] value = new byte[5_000_001];
    new Random(1).nextBytes(value);
    var bytes = client.redis().with(Codec.BYTES);

    bytes.set("large", value);

    assertThat(bytes.get("large")).isEqualTo(value);
  }

  @Test
  void closingLeavesNoSocket() {
    client.lease().set("a", "1");
    client.redis().set("b", "2");

    client.closeAndWait();

    await().until(() -> server.clients().isEmpty());
    assertThatThrownBy(client::getConnection).hasMessageContaining("closed");
  }
}
