package io.keyway.redis.it;

import static io.keyway.redis.RedisException.Reason.AUTHENTICATION;
import static io.keyway.redis.RedisException.Reason.CLOSED;
import static io.keyway.redis.RedisException.Reason.POOL_EXHAUSTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.app.CounterBean;
import io.keyway.redis.it.app.Factories;
import io.keyway.redis.it.app.KeyValueEjb;
import io.keyway.redis.it.harness.Archives;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an application sees of the container's pool. Runs inside the server. */
@ArquillianTest
@Tag("portable")
public class BorrowingIT {
  @Inject KeyValueEjb keyValueEjb;
  @Inject CounterBean counterBean;
  @Inject RedisConnectionFactory factory;

  @Inject
  @RedisFactory(Factories.ONE_LEASE)
  RedisConnectionFactory oneLease;

  @Inject
  @RedisFactory(Factories.UNSHARED)
  RedisConnectionFactory unshared;

  @Inject
  @RedisFactory(Factories.CONTAINER_LOGIN)
  RedisConnectionFactory containerLogin;

  @Deployment
  public static WebArchive deployment() {
    return Archives.testWar("borrowing", KeyValueEjb.class, CounterBean.class);
  }

  /** RESETs run in the background, and the server counts them all in one statistic. */
  @BeforeEach
  public void awaitEarlierResets() {
    for (RedisConnectionFactory each : List.of(factory, oneLease, unshared)) {
      await()
          .pollDelay(Duration.ZERO)
          .until(each::diagnostics, now -> now.idle() == now.pooledSockets());
    }
  }

  @Test
  public void anEjbReadsAndWrites() {
    keyValueEjb.write("note", "grüß dich");

    assertThat(keyValueEjb.read("note")).isEqualTo("grüß dich");
  }

  @Test
  public void aCdiBeanReadsAndWrites() {
    counterBean.add("tally");

    assertThat(counterBean.add("tally")).isEqualTo(2);
    assertThat(counterBean.read("tally")).isEqualTo("2");
  }

  @Test
  public void aSelectedDatabaseDoesNotReachTheNextBorrower() {
    checkNextBorrowerAfter(
        List.of("SELECT", "3"),
        next -> assertThat(next.execute("CLIENT", "INFO").asString()).contains(" db=0 "));
  }

  @Test
  public void anOpenMultiDoesNotReachTheNextBorrower() {
    checkNextBorrowerAfter(
        List.of("MULTI"), next -> assertThat(next.execute("PING").asString()).isEqualTo("PONG"));
  }

  @Test
  public void aWatchDoesNotReachTheNextBorrower() {
    checkNextBorrowerAfter(
        List.of("WATCH", "watched"),
        next -> {
          keyValueEjb.write("watched", "changed");
          next.execute("MULTI").orThrow();
          next.execute("PING").orThrow();
          assertThat(next.execute("EXEC").isNull()).isFalse();
        });
  }

  @Test
  public void anotherLoginDoesNotReachTheNextBorrower() {
    createUser("visitor", "visitor-s3cret");

    checkNextBorrowerAfter(
        List.of("AUTH", "visitor", "visitor-s3cret"),
        next -> assertThat(getUser(next)).isEqualTo("default"));
  }

  @Test
  public void withoutSharingEveryReturnRunsReset() {
    long before;
    try (RedisConnection first = unshared.getConnection()) {
      before = countResets(first);
    }
    for (int i = 0; i < 9; i++) {
      unshared.getConnection().close();
    }

    try (RedisConnection last = unshared.getConnection()) {
      assertThat(countResets(last)).isEqualTo(before + 10);
    }
  }

  @Test
  public void aClosedConnectionCannotReachTheNextBorrower() {
    RedisConnection first = oneLease.lease();
    first.close();

    try (RedisConnection next = oneLease.lease()) {
      first.close();
      first.discardConnection();

      assertThat(catchRedisException(() -> first.get("key")).reason()).isEqualTo(CLOSED);
      assertThat(next.execute("PING").asString()).isEqualTo("PONG");
    }
  }

  @Test
  public void aDiscardedSocketIsNotReused() {
    RedisConnection first = oneLease.lease();
    long clientId = getClientId(first);
    first.discardConnection();

    try (RedisConnection next = oneLease.lease()) {
      assertThat(getClientId(next)).isNotEqualTo(clientId);
    }
  }

  @Test
  public void aLeaseTimeoutLeaksNoManagedConnection() {
    try (RedisConnection holder = oneLease.lease()) {
      // More often than the container's pool is large.
      for (int i = 0; i < 60; i++) {
        RedisException failure = catchRedisException(() -> oneLease.lease(Duration.ofMillis(1)));

        assertThat(failure.reason()).isEqualTo(POOL_EXHAUSTED);
        assertThat(failure).hasMessageContaining("maxLeases");
      }
    }
  }

  @Test
  public void theDefaultFactoryAllowsHundredsOfConnectionsAndSixtyFourLeases() {
    List<RedisConnection> open = new ArrayList<>();
    try {
      for (int i = 0; i < 300; i++) {
        open.add(i < 64 ? factory.lease() : factory.getConnection());
        open.get(i).incr("lent");
      }

      assertThat(factory.diagnostics().leased()).isEqualTo(64);
      assertThat(catchRedisException(() -> factory.lease(Duration.ofMillis(1))).reason())
          .isEqualTo(POOL_EXHAUSTED);
    } finally {
      open.forEach(RedisConnection::close);
    }
  }

  @Test
  public void borrowingFromThePoolMakesNoRoundTrip() {
    try (RedisConnection observer = factory.getConnection()) {
      factory.getConnection().close();
      long before = countCalls(observer, "ping");

      for (int i = 0; i < 100; i++) {
        factory.getConnection().close();
      }

      assertThat(countCalls(observer, "ping")).isEqualTo(before);
    }
  }

  @Test
  public void aConnectionOutlivesTheTransactionItWasBorrowedIn() {
    try (RedisConnection connection = keyValueEjb.borrow()) {
      assertThat(connection.incr("outlives")).isEqualTo(1);
    }
  }

  @Test
  public void loginsNeverShareASocket() {
    createUser("caller", "caller-s3cret");
    createUser(Factories.CONTAINER_USER, Factories.CONTAINER_PASSWORD);

    for (int round = 0; round < 3; round++) {
      assertThat(getSharedSocketUser(() -> factory.getConnection("caller", "caller-s3cret")))
          .isEqualTo("caller");
      assertThat(getSharedSocketUser(factory::getConnection)).isEqualTo("default");
      assertThat(getSharedSocketUser(containerLogin::getConnection))
          .isEqualTo(Factories.CONTAINER_USER);
    }
  }

  @Test
  public void aWrongPasswordFailsAsSuchEvenWhileTheRightOneIsPooled() {
    createUser("typist", "right-s3cret");
    factory.getConnection("typist", "right-s3cret").close();

    RedisException failure =
        catchRedisException(() -> factory.getConnection("typist", "wrong-s3cret"));

    assertThat(failure.reason()).isEqualTo(AUTHENTICATION);
    assertThat(failure.mayHaveRun()).isFalse();
    assertThat(failure).hasMessageContaining("WRONGPASS").hasMessageNotContaining("s3cret");
  }

  /** Leaves state on the only socket, and checks the borrower who gets that socket next. */
  private void checkNextBorrowerAfter(List<String> command, Consumer<RedisConnection> check) {
    long clientId;
    long resets;
    try (RedisConnection first = oneLease.lease()) {
      clientId = getClientId(first);
      resets = countResets(first);
      first.execute(command.toArray(String[]::new)).orThrow();
    }
    try (RedisConnection next = oneLease.lease()) {
      check.accept(next);
      assertThat(getClientId(next)).isEqualTo(clientId);
      assertThat(countResets(next)).isGreaterThan(resets);
    }
  }

  private void createUser(String name, String password) {
    try (RedisConnection admin = factory.getConnection()) {
      admin.execute("ACL", "SETUSER", name, "on", ">" + password, "~*", "+@all").orThrow();
    }
  }

  /**
   * Returns the ACL user of the shared socket, which CLIENT LIST identifies by its last command.
   */
  private String getSharedSocketUser(Supplier<RedisConnection> borrow) {
    try (RedisConnection connection = borrow.get();
        RedisConnection admin = factory.lease()) {
      connection.decrby("whose", 1);
      List<String> writers =
          admin
              .execute("CLIENT", "LIST")
              .asString()
              .lines()
              .filter(client -> client.contains(" cmd=decrby "))
              .map(client -> findFirstGroup(" user=(\\S+)", client))
              .toList();
      connection.get("whose");
      return String.join(",", writers);
    }
  }

  private static RedisException catchRedisException(Runnable call) {
    return catchThrowableOfType(RedisException.class, call::run);
  }

  private static long getClientId(RedisConnection connection) {
    return connection.execute("CLIENT", "ID").asLong();
  }

  private static String getUser(RedisConnection connection) {
    return connection.execute("ACL", "WHOAMI").asString();
  }

  private static long countResets(RedisConnection connection) {
    return countCalls(connection, "reset");
  }

  private static long countCalls(RedisConnection connection, String command) {
    String stats = connection.execute("INFO", "commandstats").asString();
    String calls = findFirstGroup("cmdstat_" + command + ":calls=(\\d+)", stats);
    return calls.isEmpty() ? 0 : Long.parseLong(calls);
  }

  private static String findFirstGroup(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(m -> m.group(1))
        .findFirst()
        .orElse("");
  }
}
