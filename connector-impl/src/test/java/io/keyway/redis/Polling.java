package io.keyway.redis;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** The tests' shared Awaitility configuration. */
public final class Polling {
  /** Below the 60s timeouts that tests configure, so that their expiry cannot satisfy a wait. */
  private static final Duration TIMEOUT = Duration.ofSeconds(50);

  private Polling() {}

  /** Polls on the calling thread, so tests that count threads see no extra one. */
  public static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(TIMEOUT);
  }

  public static void waitUntil(Callable<Boolean> condition) {
    await().until(condition);
  }

  public static void waitUntilAsserted(ThrowingRunnable assertion) {
    await().untilAsserted(assertion);
  }
}
