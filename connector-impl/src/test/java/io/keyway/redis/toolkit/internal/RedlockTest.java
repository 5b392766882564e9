package io.keyway.redis.toolkit.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.Toolkit;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedlockTest {
  private static final Duration LEASE_TIME = Duration.ofSeconds(30);
  private static final Duration SHORT_LEASE_TIME = Duration.ofMillis(1500);
  private static final Duration WAIT = Duration.ofSeconds(20);
  private static final String KEY = "keyway:lock:{report}";

  private final List<RedisServer> servers =
      IntStream.range(0, 5).parallel().mapToObj(_ -> RedisServer.start()).toList();
  private final List<RedisClient> clients =
      servers.stream()
          .map(server -> RedisClient.create(server.url() + "?commandTimeout=30s"))
          .toList();
  private final Toolkit toolkit = clients.getFirst().toolkit();
  private final DistributedLock lock = toolkit.redlock("report", LEASE_TIME, clients);

  @AfterEach
  void closeClientsAndServers() {
    clients.forEach(RedisClient::close);
    servers.forEach(RedisServer::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "killed", "suspended"})
  void holdersNeverOverlapAndTokensIncreaseWhenTwoServersFail(String fault) throws Exception {
    AtomicInteger holderCount = new AtomicInteger();
    List<Long> tokens = new CopyOnWriteArrayList<>();
    Callable<Void> contender =
        () -> {
          for (int i = 0; i < 15; i++) {
            try (HeldLock held = lock.acquire(WAIT)) {
              assertThat(holderCount.incrementAndGet()).isOne();
              tokens.add(held.fencingToken());
              if (tokens.size() == 10 && !fault.equals("none")) {
                servers
                    .subList(0, 2)
                    .forEach(fault.equals("killed") ? RedisServer::stop : RedisServer::suspend);
              }
              holderCount.decrementAndGet();
            }
          }
          return null;
        };
    try (ExecutorService executor = Executors.newFixedThreadPool(4)) {
      for (Future<Void> result : executor.invokeAll(Collections.nCopies(4, contender))) {
        result.get();
      }
    }
    assertThat(tokens).hasSize(60).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void serversThatHangFromTheStartDoNotDelayTheAcquire() {
    servers.subList(0, 2).forEach(RedisServer::suspend);

    // Waiting for either server would take commandTimeout, by when the lease has expired.
    HeldLock held = lock.tryAcquire().orElseThrow();

    assertThat(lock.tryAcquire()).isEmpty();
    assertThat(held.release()).isTrue();
    servers.subList(0, 2).forEach(RedisServer::resume);
    await()
        .until(() ->
            servers.stream()
                .allMatch(server ->
                    server.call("GET", KEY) instanceof String value && !value.contains(" ")));
  }

  @Test
  void aLockIsRenewedWithAMajorityAndLostWithoutOne() {
    HeldLock held = toolkit.redlock("report", SHORT_LEASE_TIME, clients).acquire(WAIT);
    CompletableFuture<Void> loss = new CompletableFuture<>();
    held.onLost(() -> loss.complete(null));
    awaitOwnedOnAllServers();
    servers.get(0).suspend();
    servers.get(1).stop();

    assertThat(lock.tryAcquire(SHORT_LEASE_TIME.plusMillis(200))).isEmpty();
    assertThat(held.isHeld()).isTrue();

    servers.get(2).suspend();
    assertThat(loss).succeedsWithin(WAIT);
    assertThat(held.isHeld()).isFalse();
  }

  @Test
  void aLockIsLostWhenAMajorityHasLostItsKey() {
    HeldLock held = toolkit.redlock("report", SHORT_LEASE_TIME, clients).acquire(WAIT);
    awaitOwnedOnAllServers();

    servers.subList(0, 3).forEach(server -> server.call("SET", KEY, "1 other"));

    await().until(() -> !held.isHeld());
    assertThat(held.release()).isFalse();
    assertThat(servers.getFirst().call("GET", KEY)).isEqualTo("1 other");
  }

  @Test
  void aLockWithABareMajorityExtendsToServersThatBecomeFree() {
    servers.subList(0, 2).forEach(server -> server.call("SET", KEY, "1 other"));
    HeldLock held = toolkit.redlock("report", SHORT_LEASE_TIME, clients).acquire(WAIT);

    servers.subList(0, 2).forEach(server -> server.call("DEL", KEY));

    awaitOwnedOnAllServers();
    assertThat(held.isHeld()).isTrue();
  }

  @Test
  void aFailedAttemptReleasesItsGrants() {
    servers.subList(0, 3).forEach(server -> server.call("SET", KEY, "1 other"));

    assertThat(lock.tryAcquire()).isEmpty();

    await()
        .until(() ->
            servers.subList(3, 5).stream()
                .allMatch(server ->
                    server.call("GET", KEY) instanceof String value && !value.contains(" ")));
  }

  @Test
  void tokensIncreaseAfterTheServerWithTheFastestClockHasFailed() {
    long futureMicros = (System.currentTimeMillis() + 3_600_000) * 1000;
    servers.getFirst().call("SET", KEY, Long.toString(futureMicros));
    servers.subList(3, 5).forEach(RedisServer::stop);
    try (HeldLock held = lock.acquire(WAIT)) {
      assertThat(held.fencingToken()).isEqualTo(futureMicros + 1);
    }
    servers.subList(3, 5).forEach(RedisServer::restart);
    await()
        .ignoreExceptions()
        .until(() -> clients.stream().allMatch(client -> client.redis().get("absent") == null));
    servers.subList(0, 2).forEach(RedisServer::stop);

    assertThat(lock.acquire(WAIT).fencingToken()).isGreaterThan(futureMicros + 1);
  }

  @Test
  void anAcquireFailsWithoutAMajorityOfUsableServers() {
    servers
        .subList(0, 3)
        .forEach(server -> server.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru"));
    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(RedisException.class)
        .hasMessageContainingAll("3 of its 5 servers failed", "allkeys-lru");

    servers.subList(0, 3).forEach(RedisServer::stop);
    assertThatThrownBy(() -> lock.acquire(WAIT)).hasMessageContaining("3 of its 5 servers failed");
  }

  @Test
  void anInterruptedAcquireHoldsNothing() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> lock.acquire(WAIT)).hasMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();

    assertThat(lock.tryAcquire(WAIT)).isPresent();
  }

  @Test
  void closingTheScopeLosesTheLock() {
    Toolkit.Scope scope = toolkit.openScope();
    HeldLock held = scope.redlock("report", LEASE_TIME, clients).acquire(WAIT);

    scope.close();

    assertThat(held.isHeld()).isFalse();
  }

  @Test
  void theFactoriesMustBeAnOddNumberOfDistinctServers() {
    for (int count : new int[] {0, 1, 2, 4}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> toolkit.redlock("report", LEASE_TIME, clients.subList(0, count)))
          .withMessageEndingWith("but has " + count);
    }
    try (RedisClient duplicate = RedisClient.create(servers.getFirst().url() + "/1")) {
      List<RedisClient> factories = List.of(clients.get(0), clients.get(1), duplicate);
      assertThatIllegalArgumentException()
          .isThrownBy(toolkit.redlock("report", LEASE_TIME, factories)::tryAcquire)
          .withMessageContaining(servers.getFirst().address());
    }
  }

  @Test
  void undiscoveredPrimariesOfDifferentSentinelsMayHaveOneName() {
    servers.subList(0, 2).forEach(RedisServer::suspend);
    String query = "?topology=sentinel&sentinelMaster=mymaster";
    try (RedisClient first = RedisClient.create(servers.get(0).url() + query);
        RedisClient second = RedisClient.create(servers.get(1).url() + query)) {
      List<RedisClient> factories =
          List.of(first, second, clients.get(2), clients.get(3), clients.get(4));

      assertThat(toolkit.redlock("report", LEASE_TIME, factories).acquire(WAIT).release()).isTrue();
    }
  }

  /** A value that the test has set has no expiry header. */
  private void awaitOwnedOnAllServers() {
    await()
        .atMost(WAIT)
        .until(() ->
            servers.stream()
                .allMatch(server -> String.valueOf(server.call("GET", KEY)).startsWith("@")));
  }
}
