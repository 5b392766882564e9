package io.keyway.redis.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.RedisServer;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class VirtualThreadsTest {
  private static final int THREADS = 10_000;
  private static final int CALLS = 20;

  @Test
  void tenThousandVirtualThreadsAllMakeProgress() throws Exception {
    ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    // The timeouts allow for a loaded machine. The queue keeps its default size, a tenth of the
    // callers.
    String settings = "?commandTimeout=60s&acquireTimeout=60s";
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url() + settings)) {
      CountDownLatch allStarted = new CountDownLatch(THREADS);
      Callable<Void> caller =
          () -> {
            allStarted.countDown();
            allStarted.await();
            for (int i = 0; i < CALLS; i++) {
              if (client.redis().incr("calls") % 200 == 0) {
                try (RedisConnection leased = client.lease()) {
                  leased.incr("leases");
                }
              }
            }
            return null;
          };

      for (Future<Void> each : threads.invokeAll(Collections.nCopies(THREADS, caller))) {
        each.get();
      }

      assertThat(server.call("GET", "calls")).isEqualTo("" + THREADS * CALLS);
      assertThat(server.call("GET", "leases")).isEqualTo("" + THREADS * CALLS / 200);
    } finally {
      threads.shutdownNow();
    }
  }
}
