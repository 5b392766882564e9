package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Credentials;
import io.keyway.redis.CredentialsSupplier;
import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.Response;
import io.keyway.redis.fixtures.ScriptedServer;
import io.keyway.redis.toolkit.NearCache;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each token here is a separate ACL user. Deleting the user closes every socket that is still
 * logged in with it, as a hosted service does when a token expires.
 */
class CredentialsSupplierTest extends ContractTestBase {
  private static final String FREQUENT_CHECKS = "secretsCheckInterval=20ms";

  private final LogCapture log = closeAfter(new LogCapture());
  private volatile Credentials current = issueToken(0);

  public static final class NamedSupplier implements CredentialsSupplier {
    @Override
    public Credentials get() {
      return new Credentials(null, "token-0");
    }
  }

  private Credentials issueToken(int number) {
    server.call("ACL", "SETUSER", "user" + number, "on", ">token-" + number, "~*", "&*", "+@all");
    return new Credentials("user" + number, "token-" + number);
  }

  private RedisClient createSuppliedClient(CredentialsSupplier supplier, String... settings) {
    return closeAndWaitAfter(
        RedisClient.create(withLongTimeouts(server.url(), settings), supplier));
  }

  private void awaitUsers(String... users) {
    waitUntilAsserted(
        () -> assertThat(server.clients()).map(client -> client.get("user")).containsOnly(users));
  }

  private void rotateTo(int number) {
    current = issueToken(number);
    awaitUsers("user" + number);
    server.call("ACL", "DELUSER", "user" + (number - 1));
  }

  private static String getUser(RedisConnection connection) {
    return connection.execute("ACL", "WHOAMI").asString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3", "ioThreads=3&database=2"})
  void busySocketsOutliveTheirTokensWithoutAFailedCall(String settings) {
    RedisClient client = createSuppliedClient(() -> current, FREQUENT_CHECKS, settings);
    try (Traffic traffic = new Traffic(client)) {
      for (int token = 1; token <= 5; token++) {
        rotateTo(token);
        traffic.awaitProgress();
      }
    }
    assertThat(log.findContaining("WARNING")).isEmpty();
  }

  @Test
  void idleSocketsOutliveTheirTokenAndAHeldLeaseKeepsItsState() {
    RedisClient client = createSuppliedClient(() -> current, FREQUENT_CHECKS);
    RedisConnection held = closeAfter(client.lease());
    held.execute("SELECT", "3");
    held.execute("WATCH", "watched");
    client.lease().close();
    client.redis().incr("n");
    List<String> sockets = server.clients().stream().map(each -> each.get("id")).toList();

    rotateTo(1);

    assertThat(server.clients()).map(each -> each.get("id")).hasSize(3).containsAll(sockets);
    server.call("SELECT", "3");
    server.call("SET", "watched", "changed");
    held.execute("MULTI");
    assertThat(held.execute("EXEC").isNull()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"EXEC", "DISCARD"})
  void aLeaseInsideMultiGetsItsLoginAfterwards(String end) {
    RedisClient client = createSuppliedClient(() -> current, FREQUENT_CHECKS);
    RedisConnection held = closeAfter(client.lease());
    held.execute("MULTI");
    client.redis().incr("n");

    current = issueToken(1);
    waitUntilAsserted(() -> assertThat(log.findContaining("now uses the new login")).isNotEmpty());
    awaitUsers("user0", "user1");

    assertThat(held.execute("INCR", "n").asString()).isEqualTo("QUEUED");
    assertThat(server.clients()).filteredOn(each -> "1".equals(each.get("multi"))).hasSize(1);
    assertThat(held.execute(end).isError()).isFalse();
    assertThat(getUser(held)).isEqualTo("user1");
  }

  @Test
  void aBlockedLeaseGetsItsLoginAfterwardsAndItsCommandsKeepTheirOrder() {
    RedisClient client = createSuppliedClient(() -> current, FREQUENT_CHECKS);
    RedisConnection held = client.lease();
    CompletableFuture<Reply> popped = held.executeAsync("BLPOP", "list", "0");
    awaitBlockedClients(1);

    current = issueToken(1);
    waitUntilAsserted(() -> assertThat(log.findContaining("now uses the new login")).isNotEmpty());
    CompletableFuture<Reply> selected = held.executeAsync("SELECT", "5");
    CompletableFuture<Reply> user = held.executeAsync("ACL", "WHOAMI");
    held.close();
    server.call("LPUSH", "list", "x");

    assertThat(popped.join().asList()).hasSize(2);
    assertThat(selected.join().asString()).isEqualTo("OK");
    assertThat(user.join().asString()).isIn("user0", "user1");
    awaitIdleLeases(client, 1);
    assertThat(getClientInfo(closeAfter(client.lease())))
        .containsEntry("db", "0")
        .containsEntry("user", "user1");
  }

  @Test
  void aBorrowersOwnLoginIsKeptUntilTheReturn() {
    addUser("bob", "own");
    RedisClient client = createSuppliedClient(() -> current, FREQUENT_CHECKS);
    RedisConnection held = client.lease();
    held.execute("AUTH", "bob", "own");
    client.redis().incr("n");

    current = issueToken(1);

    awaitUsers("bob", "user1");
    assertThat(getUser(held)).isEqualTo("bob");
    held.close();
    awaitUsers("user1");
  }

  @Test
  void aSocketWhoseAuthIsRejectedStaysUsableUntilReplaced() {
    RedisServer restricted = closeAfter(RedisServer.start(RedisServer.argumentsToDisable("AUTH")));
    for (String user : List.of("user0", "user1")) {
      restricted.call("ACL", "SETUSER", user, "on", "nopass", "~*", "+@all");
    }
    RedisClient client =
        closeAndWaitAfter(
            RedisClient.create(withLongTimeouts(restricted.url(), FREQUENT_CHECKS), () -> current));
    RedisConnection held = client.lease();

    current = issueToken(1);

    waitUntilAsserted(() -> assertThat(restricted.info("errorstats")).containsKey("errorstat_ERR"));
    assertThat(getUser(held)).isEqualTo("user0");
    held.close();
    assertThat(getUser(closeAfter(client.lease()))).isEqualTo("user1");
  }

  @Test
  void nothingIsWrittenAfterAnUnansweredAuth() {
    ScriptedServer silent = closeAfter(ScriptedServer.start()).on("AUTH", Response.noReply());
    String url = withLongTimeouts(silent.url(), FREQUENT_CHECKS, "commandTimeout=500ms");
    RedisConnection held = closeAndWaitAfter(RedisClient.create(url, () -> current)).lease();
    current = issueToken(1);
    waitUntilAsserted(() -> assertThat(silent.commandNames()).contains("AUTH"));

    assertNotRun(CONNECTION_LOST, () -> held.withTimeout(LONG).incr("n"))
        .hasMessageContaining("no reply to AUTH within commandTimeout=");

    assertThat(silent.commandNames()).doesNotContain("INCR");
  }

  private List<String> subscribe(RedisClient client) {
    List<String> received = new CopyOnWriteArrayList<>();
    closeAfter(
        client.subscribe(
            "news",
            new MessageListener<>() {
              @Override
              public void onMessage(Message<String> message) {
                received.add(message.value());
              }

              @Override
              public void onGap(Gap cause) {
                received.add(cause.name());
              }
            }));
    return received;
  }

  @Test
  void aSubscriptionOutlivesItsTokensAndMissesNothing() {
    List<String> received = subscribe(createSuppliedClient(() -> current, FREQUENT_CHECKS));
    List<String> sent = IntStream.range(0, 2000).mapToObj(String::valueOf).toList();

    CompletableFuture<Void> publisher =
        CompletableFuture.runAsync(() -> sent.forEach(n -> server.call("PUBLISH", "news", n)));
    IntStream.rangeClosed(1, 3).forEach(this::rotateTo);
    publisher.join();
    server.call("PUBLISH", "news", "last");

    waitUntilAsserted(() -> assertThat(received).endsWith("last"));
    assertThat(received.subList(0, received.size() - 1)).isEqualTo(sent);
  }

  @Test
  void aResp2SubscriptionReconnectsWithItsNewTokenAndReportsAGap() {
    List<String> received =
        subscribe(createSuppliedClient(() -> current, FREQUENT_CHECKS, "protocol=resp2"));

    current = issueToken(1);
    waitUntilAsserted(() -> assertThat(received).containsExactly("RECONNECTED"));
    server.call("ACL", "DELUSER", "user0");
    server.call("PUBLISH", "news", "after");

    waitUntilAsserted(() -> assertThat(received).containsExactly("RECONNECTED", "after"));
  }

  @ParameterizedTest
  @CsvSource({"resp3, 0", "resp2, 1"})
  void theNearCacheKeepsTrackingWithANewToken(String protocol, int clears) {
    server.call("SET", "key", "old");
    NearCache cache =
        createSuppliedClient(() -> current, FREQUENT_CHECKS, "protocol=" + protocol)
            .toolkit()
            .nearCache();
    awaitHit(cache, "old");

    rotateTo(1);

    awaitHit(cache, "old");
    assertThat(cache.counts().clears()).isEqualTo(clears);
    server.call("SET", "key", "new");
    awaitHit(cache, "new");
  }

  @Test
  void aTokenIsRenewedBeforeExpiryAndOffTheIoThread() {
    List<String> threads = new CopyOnWriteArrayList<>();
    AtomicInteger calls = new AtomicInteger();
    CredentialsSupplier supplier =
        () -> {
          threads.add(Thread.currentThread().getName());
          int number = calls.incrementAndGet();
          Credentials token = issueToken(number);
          Instant end = Instant.now().plusSeconds(number == 1 ? 1 : 3600);
          return new Credentials(token.username(), token.secret(), end);
        };
    RedisClient client = createSuppliedClient(supplier, "secretsCheckInterval=1h");

    client.redis().incr("n");

    awaitUsers("user2");
    assertThat(getUser(closeAfter(client.lease()))).isEqualTo("user2");
    assertThat(threads).hasSize(2).allMatch(name -> name.endsWith("-secrets"));
  }

  @Test
  void aFailingSupplierFailsNoCallWhileItsLastTokenLasts() {
    AtomicInteger calls = new AtomicInteger();
    CredentialsSupplier supplier =
        () -> {
          if (calls.getAndIncrement() > 0) {
            throw new IOException("the token service is away");
          }
          return current;
        };
    RedisClient client = createSuppliedClient(supplier, FREQUENT_CHECKS);
    client.redis().incr("n");

    waitUntilAsserted(() -> assertThat(calls).hasValueGreaterThan(3));

    assertThat(getUser(closeAfter(client.lease()))).isEqualTo("user0");
    assertThat(log.findContaining("the token service is away")).hasSize(1);
  }

  @Test
  void aRevokedTokenIsReplacedBeforeItsScheduledRenewal() {
    Instant tomorrow = Instant.now().plusSeconds(86_400);
    RedisClient client =
        createSuppliedClient(() -> new Credentials(current.username(), current.secret(), tomorrow));
    client.redis().incr("n");

    current = issueToken(1);
    server.call("ACL", "DELUSER", "user0");

    waitUntilAsserted(
        () -> assertThat(client.redis().async().get("n")).succeedsWithin(LONG).isEqualTo("1"));
  }

  @Test
  void aSupplierWithoutUsableCredentialsFailsTheCallWithTheCause() {
    Instant past = Instant.now().minusSeconds(1);
    assertNotRun(AUTHENTICATION, createSuppliedClient(() -> null)::lease)
        .hasMessageContaining("no secret");
    assertNotRun(AUTHENTICATION, createSuppliedClient(() -> new Credentials("a", "b", past))::lease)
        .hasMessageContaining("expired at " + past);
    assertNotRun(
            AUTHENTICATION, createSuppliedClient(() -> new Credentials("user0", "hunter2"))::lease)
        .hasMessageContaining("credentialsSupplier")
        .hasMessageNotContaining("hunter2");
    CredentialsSupplier missingLibrary =
        () -> {
          throw new NoClassDefFoundError("com/example/Cloud");
        };
    assertNotRun(AUTHENTICATION, createSuppliedClient(missingLibrary)::lease)
        .hasMessageContaining("com/example/Cloud");
  }

  private static CredentialsSupplier blockUntilInterrupted(AtomicInteger inside) {
    return () -> {
      inside.incrementAndGet();
      try {
        new CountDownLatch(1).await();
        return null;
      } finally {
        inside.decrementAndGet();
      }
    };
  }

  @Test
  void aSupplierThatHangsIsInterruptedAtConnectTimeout() {
    AtomicInteger inside = new AtomicInteger();
    RedisClient client =
        createSuppliedClient(blockUntilInterrupted(inside), "connectTimeout=100ms");

    assertThat(catchFailure(client::lease))
        .hasMessageContainingAll("connectTimeout", "credentialsSupplier");

    waitUntilAsserted(() -> assertThat(inside).hasValue(0));
  }

  @Test
  void aSlowRenewalDelaysNoConnect() {
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger calls = new AtomicInteger();
    CredentialsSupplier supplier =
        () -> calls.getAndIncrement() == 0 ? current : blockUntilInterrupted(inside).get();
    RedisClient client = createSuppliedClient(supplier, FREQUENT_CHECKS, "connectTimeout=1h");
    client.redis().incr("n");
    waitUntilAsserted(() -> assertThat(inside).hasValue(1));

    assertThat(getUser(closeAfter(client.lease()))).isEqualTo("user0");
  }

  @Test
  void closingInterruptsTheSupplierAndLeavesNoThread() {
    AtomicInteger inside = new AtomicInteger();
    RedisClient client = createSuppliedClient(blockUntilInterrupted(inside), "connectTimeout=1h");
    CompletableFuture<Long> call = client.redis().async().incr("n");
    waitUntilAsserted(() -> assertThat(inside).hasValue(1));

    client.closeAndWait();

    assertThat(call).isCompletedExceptionally();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().endsWith("-secrets"));
  }

  @Test
  void aSupplierCanBeNamedAndLeaveTheUserToTheSettings() {
    RedisClient client =
        client("username=user0", "credentialsSupplier=" + NamedSupplier.class.getName());

    assertThat(getUser(closeAfter(client.lease()))).isEqualTo("user0");
    assertThat(current.toString()).contains("user0").doesNotContain("token-0");
  }

  @Test
  void aSupplierThatCannotBeUsedIsRefusedAtStart() {
    assertNotRun(INVALID_SETTINGS, () -> client("credentialsSupplier=com.example.Absent"))
        .hasMessageContaining("add its jar to redis.rar");
    assertNotRun(INVALID_SETTINGS, () -> client("credentialsSupplier=java.lang.String"))
        .hasMessageContaining("implements io.keyway.redis.CredentialsSupplier");
    assertNotRun(INVALID_SETTINGS, () -> createSuppliedClient(() -> current, "password=x"))
        .hasMessageContaining("password and credentialsSupplier are both set");
  }
}
