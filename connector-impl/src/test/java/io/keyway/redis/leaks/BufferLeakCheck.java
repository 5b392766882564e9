package io.keyway.redis.leaks;

import static io.keyway.redis.leaks.RecordingLeakDetector.REPORTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test class after which Netty finds a buffer that was never released. */
public final class BufferLeakCheck implements AfterAllCallback {
  @Override
  public void afterAll(ExtensionContext context) {
    if (ResourceLeakDetector.getLevel() != ResourceLeakDetector.Level.PARANOID) {
      return; // Not run through Maven.
    }
    // Leaks surface only after a collection. Once one made on purpose has, so have all before it.
    String canary = "canary " + UUID.randomUUID();
    ByteBufAllocator.DEFAULT.directBuffer(1).touch(canary);
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(30))
        .until(() -> {
          System.gc();
          ByteBufAllocator.DEFAULT.directBuffer(1).release();
          return REPORTS.removeIf(report -> report.contains(canary));
        });
    List<String> leaks = List.copyOf(REPORTS);
    REPORTS.clear();
    assertThat(leaks).as("leaked buffers").isEmpty();
  }
}
