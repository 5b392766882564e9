package io.keyway.redis.toolkit.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.ManualPage;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/toolkit.md. */
class ToolkitManualTest {
  private final List<Long> reports = new ArrayList<>();
  private final CompletableFuture<Void> work = new CompletableFuture<>();
  private Toolkit toolkit;
  private int charges;

  @Test
  void thePageShowsTheseExamples() {
    assertThat(ManualPage.readJavaBlocks("toolkit.md"))
        .isEqualTo(ManualPage.readExamples(ToolkitManualTest.class));
  }

  @Test
  void examplesWorkWithOnlyTheDocumentedAclPermissions() throws IOException {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create("redis://app:pw@" + server.address())) {
      createUser(server);
      toolkit = client.toolkit();

      report();
      report();
      assertThat(reports).hasSize(2).isSorted();
      assertThat(work).isNotCancelled();

      List<String> answers = Stream.generate(() -> logIn("ann")).limit(6).toList();
      assertThat(answers.subList(0, 5)).containsOnly("welcome");
      assertThat(answers.get(5)).startsWith("try again in ");

      assertThat(List.of(pay("17"), pay("17"))).containsOnly("receipt 1");

      try (HeldLock held = toolkit.lock("busy").tryAcquire().orElseThrow()) {
        assertThat(toolkit.lock("busy").tryAcquire(Duration.ofMillis(100))).isEmpty();
        assertThat(held.release()).isTrue();
      }
      assertThat(server.call("ACL", "LOG")).isEqualTo(List.of());
    }
  }

  private static void createUser(RedisServer server) throws IOException {
    String page = Files.readString(Path.of("../docs/toolkit.md"));
    server.call("ACL", "SETUSER", "app", "on", ">pw", "~keyway:*", "resetchannels", "&keyway:*");
    Pattern.compile("[A-Z]{3,}")
        .matcher(page.substring(page.lastIndexOf("It also needs")))
        .results()
        .forEach(command -> server.call("ACL", "SETUSER", "app", "+" + command.group()));
  }

  private void report() {
    // example
    try (HeldLock held = toolkit.lock("report").acquire(Duration.ofSeconds(10))) {
      held.onLost(() -> work.cancel(true));
      rebuildReport(held.fencingToken());
    }
    // end
  }

  private String logIn(String userId) {
    // example
    RateLimiter logins = toolkit.slidingWindow("logins", 5, Duration.ofMinutes(15));

    RateLimiter.Decision decision = logins.tryAcquire(userId);
    if (!decision.allowed()) {
      return "try again in " + decision.retryAfter();
    }
    // end
    return "welcome";
  }

  private String pay(String formId) {
    // example
    OnceGuard payments = toolkit.onceGuard("payments", Duration.ofDays(1));

    OnceGuard.Claim claim = payments.claim(formId);
    if (!claim.isFirst()) {
      return claim.earlierResult().orElse("still in progress");
    }
    String receipt = chargeCard();
    claim.complete(receipt);
    // end
    return receipt;
  }

  private void rebuildReport(long fencingToken) {
    reports.add(fencingToken);
  }

  private String chargeCard() {
    return "receipt " + ++charges;
  }
}
