package io.keyway.redis.it.jobs;

import static io.keyway.redis.it.jobs.JobsClient.sendGet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.ManualPage;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.ApplicationServer;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two deployments with one application name, which are two nodes as far as Redis can tell. */
@ArquillianTest
@Tag("portable")
public class AnnotationsIT {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final List<Application> NODES = new ArrayList<>();

  private final RedisServer redis = ServerEnvironment.redis();

  @BeforeAll
  public static void deployTwoNodes() {
    ApplicationServer server = ServerEnvironment.server();
    NODES.add(Application.deploy(JobsClient.createArchive("jobs")));
    server.setSystemProperty("keyway.application.name", "jobs");
    try {
      NODES.add(Application.deploy(JobsClient.createArchive("jobs2")));
      sendGet(buildUrl(1, "control/clock")); // Liberty starts a web module at its first request.
    } finally {
      server.setSystemProperty("keyway.application.name", null);
    }
  }

  @AfterAll
  public static void undeployNodes() {
    NODES.forEach(Application::close);
  }

  @Test
  public void theManualShowsTheseExamples() {
    assertThat(ManualPage.readJavaBlocks("jobs.md"))
        .isEqualTo(ManualPage.readExamples(Invoices.class, LimitedResource.class, Accounts.class));
  }

  @Test
  public void eachScheduledTimeRunsOnOneNode() {
    int initialCount = JobsClient.readTicks(redis, "calendar").size();
    await()
        .atMost(TIMEOUT)
        .until(() -> JobsClient.readTicks(redis, "calendar").size() > initialCount + 1);
    await()
        .atMost(TIMEOUT)
        .until(() ->
            JobsClient.readTicks(redis, "failing").size() > 3
                && JobsClient.readTicks(redis, "interval").size() > 1);

    assertThat(JobsClient.readTicks(redis, "calendar")).doesNotHaveDuplicates();
    assertThat(JobsClient.readTicks(redis, "failing")).doesNotHaveDuplicates();
  }

  @Test
  public void aSingleActionOrIntervalTimerThatFiresOnBothNodesRunsOnOne() {
    for (String info : List.of("single", "daily")) {
      await()
          .atMost(TIMEOUT)
          .until(() -> JobsClient.readTicks(redis, "delivered-" + info).size() >= NODES.size());

      assertThat(JobsClient.readTicks(redis, info)).as(info).hasSize(1);
    }
  }

  @Test
  public void anMBeanShowsTheLastRun() {
    await()
        .atMost(TIMEOUT)
        .until(() ->
            sendGet(buildUrl(0, "control/job?attribute=LastResult")).body().equals("SUCCEEDED"));

    assertThat(sendGet(buildUrl(0, "control/job?attribute=LastNode")).body()).matches("\\d+@.+");
    assertThat(Instant.parse(sendGet(buildUrl(0, "control/job?attribute=LastStartTime")).body()))
        .isBefore(Instant.now());
  }

  @Test
  public void aLockLosesNoUpdateAcrossNodesAndIsReentrant() {
    try (ExecutorService executor = Executors.newFixedThreadPool(6)) {
      for (int i = 0; i < 24; i++) {
        String url = buildUrl(i % 2, "control/deposit?nested=" + (i % 3 == 0));
        executor.execute(() -> sendGet(url));
      }
    }

    assertThat(redis.call("GET", "balance:7")).isEqualTo("24");
  }

  @Test
  public void aLockIsHeldUntilItsTransactionEndsAndOnlyForItsKey() {
    assertThat(sendGet(buildUrl(0, "control/inspect?id=8")).body()).isEqualTo("TIMEOUT");
    assertThat(sendGet(buildUrl(0, "control/inspect?id=9")).body()).isEqualTo("inspected 9");
  }

  @Test
  public void aLimitHoldsAcrossNodesAndReportsTheRemainingPermits() {
    List<HttpResponse<String>> responses =
        IntStream.range(0, 3)
            .mapToObj(i -> sendGet(buildUrl(i % 2, "limited/caller"), "User", "ann"))
            .toList();

    assertThat(responses).extracting(HttpResponse::statusCode).containsExactly(200, 200, 429);
    assertThat(responses)
        .extracting(
            response -> response.headers().firstValue("X-RateLimit-Remaining").orElseThrow())
        .containsExactly("1", "0", "0");
    assertThat(responses.getLast().headers().firstValueAsLong("Retry-After").orElseThrow())
        .isBetween(3500L, 3600L);
    assertThat(sendGet(buildUrl(0, "limited/caller"), "User", "bob").statusCode()).isEqualTo(200);
    assertThat(sendGet(buildUrl(0, "limited/caller")).statusCode()).isEqualTo(200);
    assertThat(
            redis.call(
                "EXISTS",
                "keyway:jobs:window:{caller:caller:ann}",
                "keyway:jobs:window:{caller:address:127.0.0.1}"))
        .isEqualTo(2L);
  }

  @Test
  public void aLimitPerAddressIgnoresForwardingHeaders() {
    assertThat(collectStatuses("address", "X-Forwarded-For", "192.0.2.1", "192.0.2.2", "192.0.2.3"))
        .containsExactly(200, 200, 429);
  }

  @Test
  public void aLimitUsesTheApplicationsKeyOrComesFromTheClass() {
    assertThat(collectStatuses("tenant", "Tenant", "a", "a", "b".repeat(2000), "a"))
        .containsExactly(200, 200, 200, 429);
    assertThat(collectStatuses("inherited", "User", "ann", "bob", "eve"))
        .containsExactly(200, 200, 429);
  }

  @Test
  public void theAnnotationDecidesWhetherRequestsPassWhileRedisHangs() {
    redis.suspend();
    try {
      HttpResponse<String> admitted = sendGet(buildUrl(0, "limited/search?q=key"));
      assertThat(admitted.body()).isEqualTo("no key");
      assertThat(admitted.headers().firstValue("X-RateLimit-Remaining")).isEmpty();
      assertThat(sendGet(buildUrl(0, "limited/closed")).statusCode()).isEqualTo(503);
    } finally {
      redis.resume();
    }
    await().atMost(TIMEOUT).until(() -> sendGet(buildUrl(0, "limited/closed")).statusCode() == 200);
  }

  @Test
  public void anInvalidSettingFailsTheDeploymentByName() {
    ServerEnvironment.server().setSystemProperty("keyway.locked.account.maxWait", "10");
    try {
      assertThatThrownBy(
              () -> Application.deploy(Archives.war("invalid-setting", Accounts.class)).close())
          .hasMessageContaining(
              "Accounts.deposit: keyway.locked.account.maxWait must be a positive duration");
    } finally {
      ServerEnvironment.server().setSystemProperty("keyway.locked.account.maxWait", null);
    }
  }

  @Test
  @Tag("wildfly")
  public void aLockOnAnInterfaceMethodFailsTheDeployment() {
    assertThatThrownBy(() ->
            Application.deploy(
                    Archives.war("locked-interface", Transfers.class, TransfersEjb.class))
                .close())
        .hasMessageContainingAll("@Locked on", "TransfersEjb.transfer", "is not inherited");
  }

  private static List<Integer> collectStatuses(String path, String header, String... values) {
    return IntStream.range(0, values.length)
        .mapToObj(i -> sendGet(buildUrl(i % 2, "limited/" + path), header, values[i]).statusCode())
        .toList();
  }

  private static String buildUrl(int nodeIndex, String path) {
    return ServerEnvironment.server().address() + (nodeIndex == 0 ? "jobs/" : "jobs2/") + path;
  }
}
