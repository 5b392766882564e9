package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.toolkit.internal.LockContender.ITERATIONS;
import static io.keyway.redis.toolkit.internal.LockContender.LIMIT;
import static io.keyway.redis.toolkit.internal.LockContender.PERIOD;
import static io.keyway.redis.toolkit.internal.LockContender.THREADS;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

/** This JVM and a second one, in contention. */
@Tag("crashes")
class TwoJvmsTest {
  private static final long PERIOD_MICROS = PERIOD.toNanos() / 1000;

  /** A permit was taken at some moment between these two readings of the server's clock. */
  private record Permit(long before, long after) {}

  @AutoClose private final OtherJvm other = new OtherJvm();

  @InEach
  void holdersNeverOverlap(Deployment deployment) throws Exception {
    runInBothJvms(deployment, "count");

    int holds = 2 * THREADS * ITERATIONS;
    assertThat(deployment.executeOnKey("GET", "count").asLong()).isEqualTo(holds);
    assertThat(list(deployment, "tokens").stream().map(Long::valueOf).toList())
        .hasSize(holds)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @InEach
  void aFrozenHoldersLateWriteIsRejectedByItsToken(Deployment deployment) throws Exception {
    LockContender local = new LockContender(deployment.client(), deployment.namespace());
    other.start(LockContender.class, deployment, "write-late");
    local.awaitSignal("holding");
    signalOther("STOP");

    try (HeldLock held = deployment.toolkit().lock("job").acquire(ofMinutes(1))) {
      assertThat(local.write(held, "fresh")).isTrue();
      local.signal("write");
      signalOther("CONT");
      other.awaitSuccess();

      assertThat(list(deployment, "report"))
          .containsExactly("held: false", "written: false", "released: false");
      assertThat(deployment.client().redis().hget(local.key("store"), "value")).isEqualTo("fresh");
      assertThat(held.release()).isTrue();
    }
  }

  @InEach
  void noWindowExceedsTheLimit(Deployment deployment) throws Exception {
    runInBothJvms(deployment, "window");

    assertWithinBound(deployment, span -> LIMIT * (1 + span / PERIOD_MICROS));
  }

  @InEach
  void noIntervalExceedsTheBucketCapacityPlusRefill(Deployment deployment) throws Exception {
    runInBothJvms(deployment, "bucket");

    assertWithinBound(deployment, span -> LIMIT + LIMIT * span / PERIOD_MICROS);
  }

  /** Checks each interval from a permit's first reading to another's second. */
  private static void assertWithinBound(
      Deployment deployment, LongUnaryOperator maxPermitsInMicros) {
    List<Permit> permits =
        list(deployment, "permits").stream()
            .map(noted -> noted.split(" ", -1))
            .map(times -> new Permit(Long.parseLong(times[0]), Long.parseLong(times[1])))
            .sorted(Comparator.comparingLong(Permit::after))
            .toList();
    assertThat(permits).hasSizeGreaterThanOrEqualTo(LockContender.PERMITS);
    assertThat(deployment.executeOnKey("GET", "refusals").asLong()).isPositive();
    for (Permit first : permits) {
      long within = 0;
      for (Permit last : permits) {
        if (last.before() >= first.before()) {
          within++;
          assertThat(within)
              .isLessThanOrEqualTo(maxPermitsInMicros.applyAsLong(last.after() - first.before()));
        }
      }
    }
  }

  private static List<String> list(Deployment deployment, String name) {
    return deployment.client().redis().lrange(deployment.namespace() + ":" + name, 0, -1);
  }

  private void runInBothJvms(Deployment deployment, String scenario) throws Exception {
    other.start(LockContender.class, deployment, scenario);
    new LockContender(deployment.client(), deployment.namespace()).runScenario(scenario);
    other.awaitSuccess();
  }

  private void signalOther(String name) throws Exception {
    var kill = new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, "" + other.pid());
    assertThat(kill.start().waitFor()).isZero();
  }
}
