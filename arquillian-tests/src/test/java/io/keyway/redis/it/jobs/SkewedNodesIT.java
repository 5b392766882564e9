package io.keyway.redis.it.jobs;

import static io.keyway.redis.it.jobs.JobsClient.sendGet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two servers whose clocks differ by more than the schedule's period. */
@Tag("crashes")
@Timeout(600)
class SkewedNodesIT {
  private static final int TICK_COUNT = 100;

  /** The slow node may still fill a gap among this many of the latest ticks. */
  private static final int UNSETTLED_TICK_COUNT = 3;

  private static final long FAST_SKEW_MILLIS = 1200;
  private static final long SLOW_SKEW_MILLIS = -1100;
  private static final String LOCK_KEY = "keyway:jobs:lock:{job:calendar}";

  @AutoClose private final RedisServer redis = RedisServer.start();
  @TempDir private Path directory;

  @Test
  void eachTickRunsOnceWhileANodeIsKilledAndRestartedAndALimitHoldsAcrossBoth() {
    JobsClient.createArchive("jobs")
        .as(ZipExporter.class)
        .exportTo(directory.resolve("jobs.war").toFile());
    ShrinkWrap.create(JavaArchive.class)
        .addClass(ClockSkewAgent.class)
        .setManifest(
            new StringAsset(
                "Premain-Class: "
                    + ClockSkewAgent.class.getName()
                    + "\nCan-Retransform-Classes: true\n"))
        .as(ZipExporter.class)
        .exportTo(directory.resolve("agent.jar").toFile());

    try (WildFly slowNode = startNode(SLOW_SKEW_MILLIS);
        WildFly fastNode = startNode(FAST_SKEW_MILLIS)) {
      assertSkew(slowNode, SLOW_SKEW_MILLIS);
      assertSkew(fastNode, FAST_SKEW_MILLIS);
      assertThat(
              Stream.of(slowNode, fastNode, slowNode, fastNode)
                  .map(node -> sendGet(node.url() + "/jobs/limited/address").statusCode()))
          .containsExactly(200, 200, 429, 429);

      awaitTickCount(readTicks().size() + 10);
      // The fast node runs every tick by now, and has most of a second until its next one.
      await()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(5))
          .until(() -> !String.valueOf(redis.call("GET", LOCK_KEY)).contains(" "));
      Object killedNodeName = redis.call("HGET", "keyway:jobs:job:calendar", "node");
      fastNode.kill();
      int intervalRunCount = JobsClient.readTicks(redis, "interval").size();
      awaitTickCount(readTicks().size() + 5);
      assertThat(redis.call("HGET", "keyway:jobs:job:calendar", "node"))
          .isNotEqualTo(killedNodeName);
      assertThat(JobsClient.readTicks(redis, "interval")).hasSizeGreaterThan(intervalRunCount);
      fastNode.restart();
      awaitTickCount(Math.max(TICK_COUNT, readTicks().size() + 5) + UNSETTLED_TICK_COUNT);

      List<Long> ticks =
          readTicks().stream().sorted().limit(readTicks().size() - UNSETTLED_TICK_COUNT).toList();
      assertThat(ticks)
          .isEqualTo(
              LongStream.range(0, ticks.size())
                  .mapToObj(index -> ticks.getFirst() + 1000 * index)
                  .toList());
    }
  }

  private WildFly startNode(long skewMillis) {
    return WildFly.at(Path.of(System.getProperty("keyway.server.home")))
        .deploy(ServerEnvironment.adapterFile(), directory.resolve("jobs.war"))
        .property("redis.url", redis.url())
        .javaOptions(
            "-XX:TieredStopAtLevel=1",
            "-javaagent:" + directory.resolve("agent.jar") + "=" + skewMillis)
        .start();
  }

  private static void assertSkew(WildFly node, long skewMillis) {
    sendGet(node.url() + "/jobs/control/clock"); // The first request is slow.
    long startMillis = System.currentTimeMillis();
    long nodeMillis = Long.parseLong(sendGet(node.url() + "/jobs/control/clock").body());
    assertThat(nodeMillis - skewMillis).isBetween(startMillis, System.currentTimeMillis());
  }

  private List<Long> readTicks() {
    return JobsClient.readTicks(redis, "calendar");
  }

  private void awaitTickCount(int count) {
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> readTicks().size() >= count);
  }
}
