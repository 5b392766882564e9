package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntil;
import static io.keyway.redis.fixtures.RedisServer.argumentsToDisable;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keyway.redis.Command;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks, claims and delayed messages under each {@code maxmemory-policy}. */
class MemoryPressureTest {
  private static final Duration LONG = ofHours(1);
  private static final DelayedMessages<String> REMINDERS = DelayedMessages.to("reminders");
  private static final Command<Boolean> SCHEDULE = REMINDERS.schedule("a", LONG, Map.of("f", "v"));

  @ParameterizedTest
  @ValueSource(strings = {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"})
  void locksAndClaimsSurviveTheEvictionOfEveryVolatileKey(String policy) {
    try (RedisServer server = RedisServer.start("--maxmemory-policy", policy);
        RedisClient client = RedisClient.create(server.url())) {
      OnceGuard guard = client.toolkit().onceGuard("pay", LONG);
      DistributedLock lock = client.toolkit().lock("job", LONG);
      HeldLock held = lock.acquire(LONG);
      guard.claim("pending");
      guard.claim("done").complete("receipt");
      server.call("SET", "cached", "value", "EX", "86400");

      server.call("CONFIG", "SET", "maxmemory", "1");
      waitUntil(
          () -> !server.info("keyspace").getOrDefault("db0", "").matches(".*expires=[1-9].*"));
      server.call("CONFIG", "SET", "maxmemory", "0");

      assertThat(server.call("GET", "cached")).isNull();
      assertThat(lock.tryAcquire()).isEmpty();
      assertThat(guard.claim("pending").isFirst()).isFalse();
      assertThat(guard.claim("done").earlierResult()).contains("receipt");
      assertThat(held.release()).isTrue();
    }
  }

  @Test
  void aFullServerRenewsReleasesAndCompletes() {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      OnceGuard guard = client.toolkit().onceGuard("pay", LONG);
      OnceGuard.Claim completed = guard.claim("completed");
      OnceGuard.Claim released = guard.claim("released");
      HeldLock held = client.toolkit().lock("job", ofSeconds(3)).acquire(LONG);

      server.call("CONFIG", "SET", "maxmemory", "1");
      Object beforeRenewal = server.call("GET", "keyway:lock:{job}");
      assertThatThrownBy(() -> guard.claim("new")).hasMessageContaining("OOM");
      assertThat(completed.complete("receipt")).isTrue();
      assertThat(released.release()).isTrue();
      waitUntil(() -> !beforeRenewal.equals(server.call("GET", "keyway:lock:{job}")));
      assertThat(held.release()).isTrue();
      server.call("CONFIG", "SET", "maxmemory", "0");

      assertThat(client.toolkit().lock("job").tryAcquire()).isPresent();
      assertThat(guard.claim("completed").earlierResult()).contains("receipt");
      assertThat(guard.claim("released").isFirst()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"RESET", "INFO", "CONFIG"})
  void allKeysPoliciesAreRefusedWhicheverCommandReportsThem(String disabledCommand) {
    try (RedisServer server = startAllKeysServer(disabledCommand);
        RedisClient client = RedisClient.create(server.url());
        RedisConnection connection = client.getConnection()) {
      assertRefused(client.toolkit().lock("job")::tryAcquire);
      assertRefused(() -> client.toolkit().onceGuard("pay", LONG).claim("17"));
      assertRefused(() -> connection.execute(SCHEDULE));
      assertRefused(() -> connection.pipeline().execute(SCHEDULE));
      assertRefused(() -> connection.multi().execute(SCHEDULE));
      assertRefused(() -> connection.onCommitOrNow().execute(SCHEDULE));
      assertThatThrownBy(connection.async().execute(SCHEDULE)::join)
          .hasMessageContaining("allkeys-lru");

      assertThat(server.call("DBSIZE")).isEqualTo(0L);
      assertThat(connection.execute(REMINDERS.cancel("a"))).isFalse();
      assertThat(client.toolkit().tokenBucket("api", 1, LONG).tryAcquire("a").allowed()).isTrue();
    }
  }

  @Test
  void anAsynchronousFirstCallIsRefusedAndStoresNothing() {
    try (RedisServer server = startAllKeysServer("CONFIG");
        RedisClient client = RedisClient.create(server.url())) {
      Throwable failure = catchThrowable(client.redis().async().execute(SCHEDULE)::join);

      assertRefused(() -> {
        throw failure.getCause();
      });
      assertThat(server.call("DBSIZE")).isEqualTo(0L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"RESET", "INFO"})
  void anAsynchronousFirstCallIsStoredUnderAnAcceptedPolicy(String disabledCommand) {
    try (RedisServer server =
            RedisServer.builder().arguments(argumentsToDisable(disabledCommand)).start();
        RedisClient client = RedisClient.create(server.url())) {
      assertThat(client.redis().async().execute(SCHEDULE).join()).isTrue();
      assertThat(client.redis().execute(REMINDERS.cancel("a"))).isTrue();
    }
  }

  @Test
  void theSettingAcceptsTheRisk() {
    try (RedisServer server = startAllKeysServer("CONFIG");
        RedisClient client = RedisClient.create(server.url() + "?acceptEvictionRisk=true")) {
      assertAccepted(client);
    }
  }

  @Test
  void aServerThatHidesItsPolicyIsAccepted() {
    try (RedisServer server = startAllKeysServer("INFO CONFIG");
        RedisClient client = RedisClient.create(server.url())) {
      assertAccepted(client);
    }
  }

  @Test
  void aChangedPolicyIsDetected() {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      DistributedLock lock = client.toolkit().lock("job");
      HeldLock held = lock.acquire(LONG);

      server.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
      waitUntil(() -> catchThrowable(lock::tryAcquire) != null);
      assertRefused(lock::tryAcquire);
      assertThat(held.release()).isTrue();

      server.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
      assertThat(lock.tryAcquire()).isPresent();
    }
  }

  @Test
  void inAClusterThePolicyOfTheKeysPrimaryApplies() {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start();
        RedisClient client = RedisClient.create(cluster.url())) {
      RedisServer evicting = cluster.primaries().getLast();
      evicting.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");

      for (String name : IntStream.range(0, 12).mapToObj(i -> "job" + i).toList()) {
        DistributedLock lock = client.toolkit().lock(name);
        if (cluster.findSlotOwner(cluster.slotOf(name)).equals(evicting)) {
          assertRefused(lock::tryAcquire);
        } else {
          assertThat(lock.tryAcquire()).isPresent();
        }
      }
      assertThat(evicting.call("KEYS", "*")).isEqualTo(List.of());
    }
  }

  private static RedisServer startAllKeysServer(String disabledCommands) {
    return RedisServer.builder()
        .arguments(argumentsToDisable(disabledCommands))
        .arguments("--maxmemory-policy", "allkeys-lru")
        .start();
  }

  private static void assertAccepted(RedisClient client) {
    assertThat(client.toolkit().lock("job").acquire(LONG).release()).isTrue();
    assertThat(client.toolkit().onceGuard("pay", LONG).claim("17").isFirst()).isTrue();
    assertThat(client.redis().execute(SCHEDULE)).isTrue();
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatExceptionOfType(RedisException.class)
        .isThrownBy(call)
        .withMessageContainingAll("allkeys-lru", "acceptEvictionRisk")
        .matches(e -> e.reason() == Reason.REFUSED && !e.mayHaveRun());
  }
}
