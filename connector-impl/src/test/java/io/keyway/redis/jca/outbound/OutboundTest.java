package io.keyway.redis.jca.outbound;

import static io.keyway.redis.RedisException.Reason.CLOSED;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.CONNECT_FAILED;
import static io.keyway.redis.RedisException.Reason.POOL_EXHAUSTED;
import static jakarta.resource.spi.ConnectionEvent.CONNECTION_CLOSED;
import static jakarta.resource.spi.ConnectionEvent.CONNECTION_ERROR_OCCURRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.FakeContainer;
import io.keyway.redis.jca.RedisResourceAdapter;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import jakarta.resource.spi.security.PasswordCredential;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.security.auth.Subject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Calls the SPI in the ways that containers do, against a real Redis. */
@Timeout(60)
class OutboundTest {
  /** A container without a pool. */
  private static final ConnectionManager UNPOOLED =
      (factory, request) ->
          factory.createManagedConnection(null, request).getConnection(null, request);

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FaultRelay relay = FaultRelay.to(server);
  @AutoClose private final FakeContainer container = new FakeContainer();
  private final RedisResourceAdapter adapter = container.start(new RedisResourceAdapter());
  private final RedisManagedConnectionFactory factory = new RedisManagedConnectionFactory();
  private final List<ConnectionEvent> events = new ArrayList<>();

  @BeforeEach
  void configure() throws ResourceException {
    factory.setUrl(relay.url());
    factory.setResourceAdapter(adapter);
  }

  @AfterEach
  void stop() {
    adapter.stop();
  }

  @Test
  void eachHandleFiresItsCloseEventOnceHoweverItIsClosed() throws Exception {
    ManagedConnection managed = createManagedConnection();
    RedisConnection first = openHandle(managed);
    RedisConnection second = openHandle(managed);

    first.close();
    first.close();
    assertThat(second.incr("n")).isEqualTo(1);
    second.discardConnection();

    assertThat(events)
        .extracting(ConnectionEvent::getId, ConnectionEvent::getConnectionHandle)
        .containsExactly(tuple(CONNECTION_CLOSED, first), tuple(CONNECTION_CLOSED, second));
  }

  @Test
  void cleanupResetsHeldLeasesWithoutWaitingAndTheirHandlesFireNoEvent() throws Exception {
    ManagedConnection managed = createManagedConnection();
    RedisConnection leaked = openHandle(managed);
    leaked.execute("SELECT", "2").orThrow();
    relay.holdReplies();

    managed.cleanup();

    assertThat(factory.diagnostics().resets()).isZero();
    relay.releaseReplies();
    await().until(() -> factory.diagnostics().resets() == 1);
    assertThat(catchFailure(() -> leaked.get("key")).reason()).isEqualTo(CLOSED);
    leaked.close();
    assertThat(events).isEmpty();
  }

  @Test
  void theCountsOfALoginOutliveItsConnectionsAndItsClient() throws Exception {
    ManagedConnection managed = createManagedConnection();
    openHandle(managed).execute("SELECT", "2").orThrow();
    managed.cleanup();
    await().until(() -> factory.diagnostics().resets() == 1);

    managed.destroy();

    assertThat(factory.diagnostics().resets()).isOne();
    await().until(() -> relay.openSocketCount() == 0);
    assertThat(factory.diagnostics().resets()).isOne();
    createManagedConnection();
    assertThat(factory.diagnostics().resets()).isOne();
  }

  @Test
  void aHandleTakesItsLeaseToAnotherManagedConnection() throws Exception {
    ManagedConnection from = createManagedConnection();
    ManagedConnection to = createManagedConnection();
    RedisConnection handle = openHandle(from);
    handle.execute("SELECT", "2").orThrow();

    to.associateConnection(handle);
    from.destroy();

    assertThat(handle.execute("CLIENT", "INFO").asString()).contains(" db=2 ");
    handle.close();
    assertThat(events).extracting(ConnectionEvent::getSource).containsExactly(to);
  }

  @Test
  void aHandleCannotMoveToAnotherLogin() throws Exception {
    RedisConnection handle = openHandle(createManagedConnection());
    ManagedConnection other = factory.createManagedConnection(null, createUser("ann"));

    assertThatThrownBy(() -> other.associateConnection(handle)).hasMessageContaining("login");
    assertThatThrownBy(() -> openHandle(other)).hasMessageContaining("login");
  }

  @Test
  void aLostSocketIsNoErrorEventAndOtherHandlesStillWork() throws Exception {
    ManagedConnection managed = createManagedConnection();
    RedisConnection failing = openHandle(managed);
    RedisConnection other = openHandle(managed);
    relay.disconnectOnNextReply();

    assertThat(catchFailure(() -> failing.incr("n")).reason()).isEqualTo(CONNECTION_LOST);

    assertThat(other.incr("n")).isEqualTo(2);
    assertThat(events).isEmpty();
  }

  @Test
  void stopWithPoolsAliveFinishesCallbacksAndClosesEverything() throws Exception {
    RedisConnectionFactory connections = createConnectionFactory(UNPOOLED);
    ManagedConnection managed = createManagedConnection();
    CompletableFuture<?> inFlight = openHandle(managed).executeAsync("BLPOP", "empty", "60");

    adapter.stop();

    assertThat(inFlight).isCompletedExceptionally();
    await().until(() -> server.clients().isEmpty());
    assertThat(catchFailure(connections::getConnection).reason()).isEqualTo(CLOSED);
    assertThat(factory.matchManagedConnections(Set.of(managed), null, null)).isNull();
    assertThatThrownBy(() -> openHandle(managed)).isInstanceOf(ResourceException.class);
    assertThat(events)
        .extracting(ConnectionEvent::getId)
        .containsExactly(CONNECTION_ERROR_OCCURRED);
    managed.destroy();
  }

  @Test
  void theSharedSocketClosesAfterTheLastManagedConnection() throws Exception {
    ManagedConnection first = createManagedConnection();
    ManagedConnection second = createManagedConnection();
    assertThat(factory.diagnostics().sharedSockets()).isEqualTo(1);

    first.destroy();
    first.destroy();
    assertThat(openHandle(second).incr("n")).isEqualTo(1);
    second.destroy();

    await().until(() -> server.clients().isEmpty());
    assertThat(relay.acceptedSocketCount()).isEqualTo(1);
  }

  @Test
  void aCredentialThatOnlyRepeatsThePropertiesDoesNotOverrideTheUrlsPassword() throws Exception {
    factory.setUrl(relay.url().replace("//", "//ann:" + createUser("ann").password() + "@"));

    for (String username : List.of("", "ann")) {
      factory.setUsername(username);
      Subject madeByGlassFish = new Subject();
      madeByGlassFish.getPrivateCredentials().add(new PasswordCredential(username, new char[0]));

      RedisConnection connection =
          openHandle(factory.createManagedConnection(madeByGlassFish, null));

      assertThat(connection.execute("ACL", "WHOAMI").asString()).isEqualTo("ann");
    }
  }

  @Test
  void theCallersLoginComesBeforeTheContainersAndEachHasItsOwnSocket() throws Exception {
    Login ann = createUser("ann");
    Subject bob = new Subject();
    bob.getPrivateCredentials()
        .add(new PasswordCredential("bob", createUser("bob").password().toCharArray()));
    ManagedConnection configured = createManagedConnection();
    ManagedConnection asAnn = factory.createManagedConnection(bob, ann);
    ManagedConnection asBob = factory.createManagedConnection(bob, Login.CONFIGURED);
    Set<ManagedConnection> pool = Set.of(configured, asAnn, asBob);

    assertThat(server.clients())
        .extracting(client -> client.get("user"))
        .containsExactlyInAnyOrder("default", "ann", "bob");
    assertThat(factory.matchManagedConnections(pool, null, ann)).isSameAs(asAnn);
    assertThat(factory.matchManagedConnections(pool, bob, null)).isSameAs(asBob);
    assertThat(factory.matchManagedConnections(pool, new Subject(), null)).isSameAs(configured);
    assertThat(factory.matchManagedConnections(pool, null, new Login("ann", "guess"))).isNull();
  }

  @Test
  void validationPingsAtMostOnceASecondAndFiresNoEvent() throws Exception {
    ManagedConnection first = createManagedConnection();
    Set<ManagedConnection> pool = Set.of(first, createManagedConnection());
    long pings = server.countCommandCalls("ping");
    long start = System.nanoTime();

    for (int i = 0; i < 100; i++) {
      assertThat(factory.getInvalidConnections(pool)).isEmpty();
    }

    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    assertThat(server.countCommandCalls("ping") - pings).isLessThanOrEqualTo(seconds + 1);
    server.stop();
    await().until(() -> factory.getInvalidConnections(pool).equals(pool));
    assertThat(events).isEmpty();
  }

  @Test
  void theServersOwnTestMatchesOnlyAfterAFreshPingAndABorrowerWithoutOne() throws Exception {
    ManagedConnection managed = createManagedConnection();
    Set<ManagedConnection> pool = Set.of(managed);
    long pings = server.countCommandCalls("ping");

    assertThat(factory.matchManagedConnections(pool, null, null)).isSameAs(managed);
    assertThat(factory.matchManagedConnections(pool, null, Login.CONFIGURED)).isSameAs(managed);

    assertThat(server.countCommandCalls("ping")).isEqualTo(pings + 1);
    server.stop();
    assertThat(factory.matchManagedConnections(pool, null, null)).isNull();
    assertThat(factory.matchManagedConnections(pool, null, Login.CONFIGURED)).isSameAs(managed);
  }

  @Test
  void withAnEmptyPoolAndAnUnresponsiveServerOneCallerProbesAndTheOthersFailAtOnce()
      throws Exception {
    factory.setConnectTimeout("2s");
    RedisConnectionFactory connections = createConnectionFactory(UNPOOLED);
    relay.holdReplies();
    assertThat(catchFailure(connections::getConnection).reason()).isEqualTo(CONNECT_FAILED);
    CompletableFuture<?> probe = CompletableFuture.supplyAsync(connections::getConnection);
    await().until(() -> relay.acceptedSocketCount() == 2);

    RedisException failure = catchFailure(connections::getConnection);

    assertThat(probe).isNotDone();
    assertThat(failure.reason()).isEqualTo(CONNECT_FAILED);
    assertThat(failure.mayHaveRun()).isFalse();
    assertThat(failure).hasMessageContaining(":" + relay.port());
  }

  @Test
  void aFailureOfTheContainersOwnKeepsItsMessage() throws Exception {
    RedisConnectionFactory connections =
        createConnectionFactory((managed, request) -> {
          throw new ResourceException("no connection", new ResourceException("pool is full"));
        });

    RedisException failure = catchFailure(connections::getConnection);

    assertThat(failure.reason()).isEqualTo(POOL_EXHAUSTED);
    assertThat(failure).hasMessageContaining("no connection: pool is full");
  }

  @Test
  void metaDataNamesTheServerAndTheUser() throws Exception {
    ManagedConnectionMetaData data =
        factory.createManagedConnection(null, createUser("ann")).getMetaData();

    Map<String, String> info = server.info("server");
    assertThat(data.getEISProductName()).isEqualTo(server.isValkey() ? "Valkey" : "Redis");
    assertThat(data.getEISProductVersion())
        .isEqualTo(info.get(server.isValkey() ? "valkey_version" : "redis_version"));
    assertThat(data.getUserName()).isEqualTo("ann");
  }

  private ManagedConnection createManagedConnection() throws ResourceException {
    ManagedConnection managed = factory.createManagedConnection(null, null);
    managed.addConnectionEventListener(
        (ConnectionEventListener)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConnectionEventListener.class},
                (self, method, arguments) -> events.add((ConnectionEvent) arguments[0])));
    return managed;
  }

  private RedisConnectionFactory createConnectionFactory(ConnectionManager manager)
      throws ResourceException {
    return (RedisConnectionFactory) factory.createConnectionFactory(manager);
  }

  private Login createUser(String name) {
    server.call("ACL", "SETUSER", name, "on", ">s3cret", "~*", "+@all");
    return new Login(name, "s3cret");
  }

  private static RedisConnection openHandle(ManagedConnection managed) throws ResourceException {
    return (RedisConnection) managed.getConnection(null, null);
  }

  private static RedisException catchFailure(Runnable call) {
    return catchThrowableOfType(RedisException.class, call::run);
  }
}
