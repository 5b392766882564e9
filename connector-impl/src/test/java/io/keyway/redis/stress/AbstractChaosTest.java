package io.keyway.redis.stress;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the {@link ChaosWorkload} while this JVM injects network and server faults. */
abstract class AbstractChaosTest {
  private final int total;

  @AutoClose("shutdownNow")
  final ScheduledExecutorService saboteur = Executors.newScheduledThreadPool(1);

  AbstractChaosTest(int usualCalls) {
    this.total = Integer.getInteger("chaos.calls", usualCalls);
  }

  abstract String url();

  abstract List<RedisServer> primaries();

  /** Strikes once. Some strikes must cut sockets. */
  abstract void sabotage();

  @Test
  @Timeout(600)
  void eachCallEndsOnceWithItsOwnReplyAndThePoolEndsWhole() throws Exception {
    String heapOption = "-Xmx" + (48 + total / 10_000) + "m";
    try (ChildJvm jvm = new ChildJvm(List.of(heapOption), ChaosWorkload.class, url(), "" + total)) {
      jvm.awaitOutput(ChaosWorkload.CONNECTED);
      Future<?> strikes = saboteur.scheduleWithFixedDelay(this::sabotage, 200, 200, MILLISECONDS);
      jvm.awaitOutput(ChaosWorkload.CALLS_FINISHED);
      if (strikes.isDone()) {
        strikes.get(); // Throws what ended them.
      }
      saboteur.shutdown();
      await().until(saboteur::isTerminated);
      jvm.awaitSuccess();
    }
    primaries().forEach(node -> assertThat(node.info("keyspace").keySet()).isSubsetOf("db0"));
  }
}
