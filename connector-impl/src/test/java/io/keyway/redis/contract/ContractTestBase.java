package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.NearCache;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a real server, a relay in front of it, and clients that are closed after it. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ContractTestBase {
  /** A timeout that never expires in a passing test, even under load. */
  static final Duration LONG = Duration.ofSeconds(60);

  /** A timeout that the test expects to expire. */
  static final Duration SHORT = Duration.ofMillis(100);

  private static final List<String> TIMEOUT_SETTINGS =
      List.of(
          "connectTimeout",
          "commandTimeout",
          "drainTimeout",
          "acquireTimeout",
          "resetTimeout",
          "slowCallThreshold");

  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  final RedisServer server = closeAfter(RedisServer.start());
  final FaultRelay relay = closeAfter(FaultRelay.to(server));

  @AfterEach
  final void closeNewestFirst() throws Exception {
    for (AutoCloseable each : resources) {
      each.close();
    }
  }

  final <T extends AutoCloseable> T closeAfter(T resource) {
    resources.push(resource);
    return resource;
  }

  /** A client behind the relay. Each setting is {@code name=value}. */
  final RedisClient client(String... settings) {
    return createClientFor(relay.url(), settings);
  }

  /** A client whose timeouts are {@link #LONG}, except those in {@code settings}. */
  final RedisClient createClientFor(String url, String... settings) {
    return closeAndWaitAfter(RedisClient.create(withLongTimeouts(url, settings)));
  }

  static String withLongTimeouts(String url, String... settings) {
    Stream<String> defaults =
        TIMEOUT_SETTINGS.stream()
            .filter(name -> Stream.of(settings).noneMatch(given -> given.startsWith(name)))
            .map(name -> name + "=" + LONG);
    String query = Stream.concat(Stream.of(settings), defaults).collect(joining("&"));
    return url + (url.contains("?") ? "&" : "?") + query;
  }

  final RedisClient closeAndWaitAfter(RedisClient client) {
    resources.push(client::closeAndWait);
    return client;
  }

  /** A connection whose shared socket is open already. */
  static RedisConnection openConnection(RedisClient client) {
    RedisConnection connection = client.getConnection();
    connection.withTimeout(LONG).execute("PING");
    return connection;
  }

  final void addUser(String name, String password) {
    server.call("ACL", "SETUSER", name, "on", ">" + password, "~*", "+@all");
  }

  /** Sends INCR on an open socket, and returns once it has run and the relay holds its reply. */
  final CompletableFuture<Long> sendIncrAndHoldReply(RedisConnection connection, String key) {
    relay.holdReplies();
    CompletableFuture<Long> reply = connection.async().incr(key);
    awaitValue(key, "1");
    return reply;
  }

  final void awaitValue(String key, String value) {
    waitUntilAsserted(() -> assertThat(server.call("GET", key)).isEqualTo(value));
  }

  final void awaitBlockedClients(int count) {
    waitUntilAsserted(
        () -> assertThat(server.info("clients")).containsEntry("blocked_clients", "" + count));
  }

  final void awaitOpenSockets(int count) {
    waitUntilAsserted(() -> assertThat(relay.openSocketCount()).isEqualTo(count));
  }

  static void awaitIdleLeases(RedisClient client, int count) {
    waitUntilAsserted(() -> assertThat(client.diagnostics().idle()).isEqualTo(count));
  }

  /** Reads "key" until the near cache returns {@code value} as a hit. */
  static void awaitHit(NearCache cache, String value) {
    waitUntilAsserted(() -> {
      long hits = cache.counts().hits();
      assertThat(cache.get("key")).isEqualTo(value);
      assertThat(cache.counts().hits()).isGreaterThan(hits);
    });
  }

  static long getClientId(RedisConnection connection) {
    return connection.execute("CLIENT", "ID").asLong();
  }

  /** The settings of a connection's socket, as CLIENT INFO gives them. */
  static Map<String, String> getClientInfo(RedisConnection connection) {
    return Stream.of(connection.execute("CLIENT", "INFO").asString().strip().split(" ", -1))
        .map(field -> field.split("=", 2))
        .collect(toMap(field -> field[0], field -> field[1]));
  }
}
