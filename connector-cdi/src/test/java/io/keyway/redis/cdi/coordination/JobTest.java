package io.keyway.redis.cdi.coordination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.ejb.NoMoreTimeoutsException;
import jakarta.ejb.ScheduleExpression;
import jakarta.ejb.Timer;
import jakarta.interceptor.InvocationContext;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each {@link Job} is one node. The test supplies the timeouts that its container would. */
@SuppressWarnings("JavaUtilDate")
class JobTest {
  private static final long HOUR = 3_600_000;
  private static final long INTERVAL_MILLIS = 500;
  private static final Duration SHORT_LEASE_TIME = Duration.ofSeconds(2);
  private static final String KEY = "keyway:shop:job:report";
  private static final ScheduleExpression HOURLY =
      new ScheduleExpression().hour("*").timezone("Asia/Kathmandu");

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final RedisClient client = RedisClient.create(server.url());
  private final Job first = createJob(client);
  private final Job second = createJob(client);
  private final long now = System.currentTimeMillis();

  @Test
  void aTickRunsOnceAlsoWhenItIsLateOrRetried() throws Exception {
    assertThat(fireHourly(first, -5)).isTrue();
    assertThat(fireHourly(first, -5)).isFalse();
    assertThat(fireHourly(second, -4)).isTrue();
    assertThat(fireHourly(second, -5)).isFalse();
    assertThat(fireHourly(first, -4)).isFalse();
    assertThat(fireHourly(first, 1)).isTrue();
  }

  @Test
  void aSlowNodeFillsTheGapThatAFastOneLeft() throws Exception {
    assertThat(fireHourly(first, 1)).isTrue();
    assertThat(fireHourly(second, 3)).isTrue();

    assertThat(fireHourly(first, 2)).isTrue();
    assertThat(fireHourly(first, 3)).isFalse();
  }

  @Test
  void aBacklogOfMissedTimeoutsDoesNotRunAgain() throws Exception {
    for (Job node : List.of(first, second)) {
      for (int hour = -100; hour <= 1; hour++) {
        assertThat(fireHourly(node, hour)).isEqualTo(node.equals(first));
      }
    }
  }

  @Test
  void aClockThatWasFarAheadDoesNotStopTheSchedule() throws Exception {
    for (int hour = 1000; hour < 1100; hour++) {
      fireHourly(first, hour);
    }
    assertThat(fireHourly(second, 1)).isFalse();

    // The fast node has missed its next tick by an hour.
    String field = listTimerFields().getFirst();
    client
        .redis()
        .hset(
            KEY, field, client.redis().hget(KEY, field).replaceFirst(" \\d+", " " + (now - HOUR)));

    assertThat(fireHourly(second, 1)).isTrue();
    assertThat(fireHourly(first, 1)).isFalse();
    assertThat(fireHourly(first, 2)).isTrue();
  }

  @Test
  void anIntervalJobStaysOnItsNodeWhateverTheOtherNodesPhase() throws Exception {
    assertThat(fire(first, createTimer(null, now + HOUR, null))).isTrue();
    assertThat(fire(first, createTimer(null, now + HOUR, null))).isFalse();
    assertThat(fire(second, createTimer(null, now + HOUR + 1, null))).isFalse();
    assertThat(fire(first, createTimer(null, now + 2 * HOUR, null))).isTrue();
  }

  @Test
  void anIntervalJobMovesOnlyWithATickThatIsScheduledAfterAMissedOne() throws Exception {
    // Both timers are hourly. A tick's scheduled time is the next time that its predecessor gave.
    assertThat(fire(first, createTimer(null, now + HOUR / 2, null))).isTrue();
    assertThat(fire(second, createTimer(null, now + HOUR / 4, null))).isFalse();

    // The first node misses its tick at HOUR / 2. The second's are at HOUR / 4 and an hour later.
    assertThat(fire(second, createTimer(null, now + HOUR / 4 + HOUR, null))).isFalse();
    assertThat(fire(second, createTimer(null, now + HOUR / 4 + 2 * HOUR, null))).isTrue();
    assertThat(fire(first, createTimer(null, now + HOUR / 2 + HOUR, null))).isFalse();
  }

  @Test
  void aSlowCallDoesNotMakeAnIntervalTickDue() throws Exception {
    assertThat(fire(first, createTimer(null, now + HOUR, null))).isTrue();
    assertThat(fireInterval(second)).isFalse();
    assertThat(
            fire(first, createTimer(null, System.currentTimeMillis() + 2 * INTERVAL_MILLIS, null)))
        .isTrue();

    // The tick is scheduled before the first node's next one, but reaches Redis after that.
    server.call("CLIENT", "PAUSE", Long.toString(3 * INTERVAL_MILLIS));

    assertThat(fire(second, createTimer(null, now + HOUR, null))).isFalse();
  }

  @Test
  void aLateFirstTickAndItsRepeatDoNotTakeAnIntervalJobOver() throws Exception {
    assertThat(fire(first, createTimer(null, now + HOUR, null))).isTrue();

    // The first node's hourly tick is a minute overdue. The second's was scheduled 30 minutes ago.
    String times = " %s %s".formatted(now - 60_000, now - 60_000 - HOUR);
    client
        .redis()
        .hset(
            KEY, "timer::", client.redis().hget(KEY, "timer::").replaceFirst(" \\d+ \\d+", times));

    assertThat(fire(second, createTimer(null, now + HOUR / 2, null))).isFalse();
    assertThat(fire(second, createTimer(null, now + HOUR / 2, null))).isFalse();
    assertThat(fire(createJob(client), createTimer(null, now + HOUR, null))).isTrue();
  }

  @Test
  void aTimerWhoseNextTimeoutHasPassedRunsOnce() throws Exception {
    assertThat(fire(first, createTimer(null, now - 2000, "single"))).isTrue();
    assertThat(fire(second, createTimer(null, now - 1000, "single"))).isFalse();

    assertThat(fire(first, createTimer(null, now + HOUR, "interval"))).isTrue();
    assertThat(fire(second, createTimer(null, now - HOUR, "interval"))).isFalse();
  }

  @Test
  void timersWithDifferentInfosOrSchedulesAreIndependent() throws Exception {
    assertThat(fire(first, createTimer(HOURLY, now + HOUR, "north"))).isTrue();
    assertThat(fire(first, createTimer(HOURLY, now + HOUR, "south"))).isTrue();
    assertThat(fire(first, createTimer(new ScheduleExpression(), now + HOUR, "south"))).isTrue();
    assertThat(fire(second, createTimer(HOURLY, now + HOUR, "south"))).isFalse();
  }

  @Test
  void aFinalTimeoutRunsOnce() throws Exception {
    for (Job node : List.of(first, second)) {
      assertThat(fire(node, createTimer(null, null, 17L))).isEqualTo(node.equals(first));
      assertThat(fire(node, createTimer(HOURLY, null, null))).isEqualTo(node.equals(first));
    }
    assertThatThrownBy(() -> fire(first, createTimer(null, null, null)))
        .hasMessageContaining("needs an info");
    assertThatThrownBy(() -> fire(first, createTimer(null, null, new int[0])))
        .hasMessageContaining("info must be");
  }

  @Test
  void aTickIsSkippedWhileAnEarlierRunLasts() throws Exception {
    first.runIfDue(
        createInvocation(
            createTimer(HOURLY, now, null),
            () -> {
              assertThat(second.getLastResult()).isEqualTo("RUNNING");
              assertThat(second.getLastEndTime()).isNull();
              assertThat(fireHourly(second, 1)).isFalse();
              assertThatThrownBy(() -> second.runUnscheduled(createInvocation(null, () -> true)))
                  .hasMessageContaining("not acquired");
              return null;
            }));

    assertThat(second.getLastResult()).isEqualTo("SUCCEEDED");
    assertThat(fireHourly(second, 2)).isTrue();
  }

  @Test
  void theScheduleContinuesAfterAFailedRunAndAfterACrash() throws Exception {
    assertThatThrownBy(() ->
            first.runIfDue(
                createInvocation(
                    createTimer(HOURLY, now, null),
                    () -> {
                      throw new IOException("secret");
                    })))
        .isInstanceOf(IOException.class);
    assertThat(second.getLastResult()).isEqualTo("FAILED: java.io.IOException");
    assertThat(fireHourly(first, 0)).isFalse();

    RedisClient crashing = RedisClient.create(server.url());
    createJob(crashing, SHORT_LEASE_TIME)
        .runIfDue(
            createInvocation(
                createTimer(HOURLY, now + HOUR, null),
                () -> {
                  crashing.closeAndWait();
                  return null;
                }));

    await().until(() -> fireHourly(second, 2));
    assertThat(fireHourly(second, 1)).isFalse();
  }

  @Test
  void aClaimWhoseReplyWasLostStillRuns() throws Exception {
    try (FaultRelay relay = FaultRelay.to(server);
        RedisClient relayed = RedisClient.create(relay.url())) {
      Job node = createJob(relayed);
      fireHourly(node, 1);
      relay.disconnectOnReplyTo(first.getLastNode());

      assertThat(fireHourly(node, 2)).isTrue();
      assertThat(relay.droppedReplyCount()).isOne();
    }
  }

  @Test
  void anOutageSkipsTheTimeoutWithoutAnException() throws Exception {
    server.stop();

    assertThat(fireHourly(createJob(client, SHORT_LEASE_TIME), 1)).isFalse();
  }

  @Test
  void theStateHasNoTtlAndExpiredTimersAreDeleted() throws Exception {
    client.redis().hset(KEY, "timer::old", "1 1 1 scheduler run 0");

    fireHourly(first, 1);

    assertThat(server.call("PTTL", KEY)).isEqualTo(-1L);
    assertThat(listTimerFields()).containsExactly("timer:0 0 * * * * * Asia/Kathmandu:");
  }

  @Test
  void theDocumentedAclRightsSuffice() throws Exception {
    server.call("ACL", "SETUSER", "app", "on", ">pw", "~keyway:*", "resetchannels", "&keyway:*");
    grantCommands("toolkit.md", "It also needs");
    grantCommands("acl.md", "`@RunOnce` also needs");
    client.redis().hset(KEY, "timer::old", "1 1 1 scheduler run 0");

    try (RedisClient restricted = RedisClient.create("redis://app:pw@" + server.address())) {
      Job node = createJob(restricted);
      Toolkit toolkit = new ApplicationKeyspace(restricted, "shop").getToolkit();

      assertThat(fireHourly(node, 1)).isTrue();
      assertThat(fireHourly(node, 1)).isFalse();
      assertThat(node.getLastResult()).isEqualTo("SUCCEEDED");
      assertThat(listTimerFields()).doesNotContain("timer::old");
      assertThat(toolkit.lock("account:7").acquire(Duration.ZERO).release()).isTrue();
      Duration period = Duration.ofHours(1);
      assertThat(
              List.of(
                  toolkit.slidingWindow("search", 1, period),
                  toolkit.tokenBucket("search", 1, period)))
          .allMatch(limiter -> limiter.withTimeout(period).tryAcquire("all").allowed());
    }
  }

  /** Grants the commands that a page of the manual lists from {@code phrase} to the line's end. */
  private void grantCommands(String page, String phrase) throws IOException {
    String text = Files.readString(Path.of("..", "docs", page));
    Pattern.compile("[A-Z]{3,}")
        .matcher(text.substring(text.lastIndexOf(phrase)).lines().findFirst().orElseThrow())
        .results()
        .forEach(command -> server.call("ACL", "SETUSER", "app", "+" + command.group()));
  }

  private List<String> listTimerFields() {
    return client.redis().hgetall(KEY).keySet().stream()
        .filter(field -> field.startsWith("timer:"))
        .toList();
  }

  private static Job createJob(RedisClient client) {
    return createJob(client, Duration.ofSeconds(30));
  }

  private static Job createJob(RedisClient client, Duration leaseTime) {
    return new Job(
        new JobDefinition("report", leaseTime, ""), new ApplicationKeyspace(client, "shop"));
  }

  private static boolean fireInterval(Job node) throws Exception {
    return fire(node, createTimer(null, System.currentTimeMillis() + INTERVAL_MILLIS, null));
  }

  private boolean fireHourly(Job node, int hoursUntilNext) throws Exception {
    return fire(node, createTimer(HOURLY, now + hoursUntilNext * HOUR, null));
  }

  /** Returns whether the method ran. */
  private static boolean fire(Job node, Timer timer) throws Exception {
    return node.runIfDue(createInvocation(timer, () -> true)) != null;
  }

  private static Timer createTimer(ScheduleExpression schedule, Long nextMillis, Object info) {
    return createProxy(
        Timer.class,
        (_, method, _) ->
            switch (method.getName()) {
              case "getInfo" -> info;
              case "isCalendarTimer" -> schedule != null;
              case "getSchedule" -> schedule;
              default ->
                  new Date(
                      Optional.ofNullable(nextMillis).orElseThrow(NoMoreTimeoutsException::new));
            });
  }

  private static InvocationContext createInvocation(Timer timer, Callable<Object> body) {
    return createProxy(
        InvocationContext.class,
        (_, method, _) -> method.getName().equals("getTimer") ? timer : body.call());
  }

  private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
