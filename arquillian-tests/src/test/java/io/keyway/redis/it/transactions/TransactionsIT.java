package io.keyway.redis.it.transactions;

import static io.keyway.redis.RedisException.Reason.REFUSED;
import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Pending;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.app.Factories;
import io.keyway.redis.it.harness.Archives;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import javax.naming.InitialContext;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An EJB that writes to H2 and Redis, under the server's transaction manager. Runs inside it. */
@ArquillianTest
@Tag("portable")
public class TransactionsIT {
  @Inject Ledger ledger;
  @Inject Redis redis;
  @Inject @Any Instance<RedisConnectionFactory> factories;
  @Inject UserTransaction transaction;

  @Resource(lookup = "java:comp/TransactionSynchronizationRegistry")
  TransactionSynchronizationRegistry registry;

  @Resource(lookup = "java:comp/DefaultDataSource")
  DataSource withoutXa;

  @Resource(lookup = "java:comp/DefaultManagedExecutorService")
  ManagedExecutorService executor;

  private final String book = UUID.randomUUID().toString();

  @Deployment
  public static WebArchive deployment() {
    return Archives.testWar(
            "transactions", Ledger.class, TransactionLevelFactories.class, BlockingXaResource.class)
        .addAsWebInfResource("ledger-ds.xml");
  }

  @BeforeEach
  public void createTable() throws Exception {
    ledger.createTable();
  }

  @AfterEach
  public void rollBackOpenTransaction() throws Exception {
    transaction.setTransactionTimeout(0);
    if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
      transaction.rollback();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  public void aCommitReachesBothStores(String level) throws Exception {
    Pending<Long> balance = ledger.transfer(selectFactory(level), book, 7);

    assertThat(balance.get()).isEqualTo(7);
    assertBothHave("7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  public void aRollbackReachesNeither(String level) throws Exception {
    assertThatThrownBy(() ->
            ledger.inNewTransaction(() -> {
              ledger.transfer(selectFactory(level), book, 7);
              throw new IllegalStateException("out of stock");
            }))
        .isInstanceOf(EJBException.class)
        .hasRootCauseMessage("out of stock");

    assertBothHave();
  }

  /** Not parameterized: Arquillian would wait for every level's timeout once for each level. */
  @Test
  @Tag("wildfly")
  public void aTimeoutDropsTheWritesAndRefusesLaterOnesAtEachLevel() throws Exception {
    for (String level : List.of("none", "local", "xa")) {
      Pending<Long> balance = beginTransferWithShortTimeout(level);

      await().atMost(Duration.ofMinutes(1)).until(() -> catchReason(balance::get) != REFUSED);

      assertThat(catchReason(balance::get)).isEqualTo(ROLLED_BACK);
      assertThat(catchReason(() -> writeLateAt(level))).isEqualTo(ROLLED_BACK);
      assertNothingCommits();
    }
  }

  /** These servers only mark a transaction at its timeout, and leave the rollback to its thread. */
  @Test
  @Tag("not-wildfly")
  public void aTimeoutRefusesLaterWritesAndTheRollbackDropsTheEarlierOnes() throws Exception {
    Pending<Long> balance = beginTransferWithShortTimeout("xa");

    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(() -> transaction.getStatus() != Status.STATUS_ACTIVE);

    assertThat(catchReason(() -> writeLateAt("xa").get())).isEqualTo(ROLLED_BACK);
    assertNothingCommits();
    assertThat(catchReason(balance::get)).isEqualTo(ROLLED_BACK);
  }

  private Pending<Long> beginTransferWithShortTimeout(String level) throws Exception {
    transaction.setTransactionTimeout(0);
    ledger.transfer(selectFactory(level), "warm-up", 1);
    transaction.setTransactionTimeout(2);
    transaction.begin();
    return ledger.transfer(selectFactory(level), book, 7);
  }

  private Pending<Long> writeLateAt(String level) {
    return selectFactory(level).redis().onCommitOrNow().rpush(book + ":ids", "8");
  }

  private void assertNothingCommits() throws Exception {
    assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
    assertBothHave();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  public void requiresNewHasItsOwnWritesEvenOnTheOuterHandle(String level) throws Exception {
    transaction.begin();
    try (RedisConnection outer = selectFactory(level).getConnection()) {
      ledger.transfer(selectFactory(level), book, 1);
      ledger.inNewTransaction(() -> {
        outer.onCommit().set(book + ":inner", "yes");
        return ledger.transfer(selectFactory(level), book, 2);
      });
      outer.onCommit().set(book + ":outer", "yes");
    }
    transaction.rollback();

    assertBothHave("2");
    assertThat(redis.mget(book + ":inner", book + ":outer")).containsExactly("yes", null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  public void anInnerRollbackLeavesTheOuterWrites(String level) throws Exception {
    transaction.begin();
    ledger.transfer(selectFactory(level), book, 1);
    ledger.inNewTransaction(() -> {
      ledger.transfer(selectFactory(level), book, 2);
      registry.setRollbackOnly();
      return null;
    });
    ledger.transfer(selectFactory(level), book, 3);
    transaction.commit();

    assertBothHave("1", "3");
  }

  /** Liberty ends the handles of a transactional pool when a transaction begins. */
  @ParameterizedTest
  @Tag("not-liberty")
  @ValueSource(strings = {"none", "local", "xa"})
  public void severalHandlesShareOneBufferAndOneMayBeOlderThanTheTransaction(String level)
      throws Exception {
    try (RedisConnection older = selectFactory(level).getConnection()) {
      transaction.begin();
      older.onCommit().set(book + ":to", "100");
      Pending<Long> balance;
      try (RedisConnection newer = selectFactory(level).getConnection()) {
        ledger.transfer(selectFactory(level), book, 1);
        balance = newer.onCommit().incrby(book + ":to", 20);
        assertThat(newer.get(book + ":to")).isNull();
      }
      transaction.commit();

      assertThat(balance.get()).isEqualTo(121);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  public void aSynchronizationMayStillWriteBeforeCompletion(String level) throws Exception {
    transaction.begin();
    registry.registerInterposedSynchronization(
        new Synchronization() {
          @Override
          public void beforeCompletion() {
            selectFactory(level).redis().onCommit().incr(book);
          }

          @Override
          public void afterCompletion(int status) {}
        });
    transaction.commit();

    assertThat(redis.get(book)).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "xa"})
  public void anOrdinaryWriteIsRefusedUnlessItIsImmediate(String level) throws Exception {
    transaction.begin();

    assertThatThrownBy(() -> selectFactory(level).redis().incr(book))
        .hasMessageContainingAll("onCommit()", "immediately()");
    selectFactory(level).redis().immediately().incr(book);
    transaction.rollback();

    assertThat(redis.get(book)).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        RedisFactory.DEFAULT,
        Factories.ONE_LEASE,
        TransactionLevelFactories.PREFIX + "none"
      })
  public void aFactoryThatNamesNoLevelWritesAtOnceAndWorksBesideAnyDatasource(String name)
      throws Exception {
    assertUnenlisted(name);
  }

  /** Liberty refuses to make such a pool. */
  @Test
  @Tag("not-liberty")
  public void aFactoryWhosePoolAloneRequestsXaIsNotEnlisted() throws Exception {
    assertUnenlisted(TransactionLevelFactories.PREFIX + "xa-pool");
  }

  private void assertUnenlisted(String name) throws Exception {
    Redis cache = factories.select(RedisFactory.Literal.of(name)).get().redis();
    transaction.begin();
    try (Connection database = withoutXa.getConnection();
        Statement statement = database.createStatement()) {
      // Liberty enlists a connection at its first statement, and leaves auto-commit looking on.
      statement.execute("VALUES 1");
      assertThat(database.getAutoCommit()).isEqualTo(System.getProperty("wlp.install.dir") != null);
      assertThat(cache.incr(book)).isEqualTo(1);
      cache.onCommit().incr(book);
    }
    transaction.commit();

    assertThat(redis.get(book)).isEqualTo("2");
  }

  @Test
  public void aBlockThatRedisRefusesRollsTheDatabaseBackAtXa() throws Exception {
    assertARefusalRollsBackAt("xa", RollbackException.class);
  }

  /** When a one-phase resource fails to commit, GlassFish and Payara leave the others prepared. */
  @Test
  @Tag("wildfly")
  public void aBlockThatRedisRefusesRollsTheDatabaseBackAtLocal() throws Exception {
    assertARefusalRollsBackAt("local", RollbackException.class);
  }

  @Test
  @Tag("liberty")
  public void aRejectedLocalCommitIsAMixedHeuristicOnLiberty() throws Exception {
    assertARefusalRollsBackAt("local", HeuristicMixedException.class);
  }

  private void assertARefusalRollsBackAt(String level, Class<?> failure) throws Exception {
    transaction.begin();
    ledger.transfer(selectFactory(level), book, 7);
    selectFactory(level).redis().onCommit().execute("SET", "lacks-a-value");

    assertThatThrownBy(transaction::commit).isInstanceOf(failure);
    assertBothHave();
    assertThat(ledger.inDoubt()).isZero();
    assertThat(selectFactory(level).diagnostics().failedCommits()).isPositive();
  }

  @Test
  public void aCommandThatFailsAfterAnXaCommitIsOnItsResultAndCounted() throws Exception {
    redis.set(book + ":to", "not a number");
    long failuresBefore = selectFactory("xa").diagnostics().failedCommits();

    Pending<Long> balance = ledger.transfer(selectFactory("xa"), book, 7);

    assertThatThrownBy(balance::get).hasMessageContaining("not an integer");
    assertThat(selectFactory("xa").diagnostics().failedCommits()).isEqualTo(failuresBefore + 1);
    assertBothHave("7");
  }

  /** Redis enlists before the database, as it does when JPA flushes at the commit. */
  @Test
  public void atXaAMessageNeverArrivesBeforeItsRow() throws Exception {
    int messageCount = 100;
    Future<Integer> earlyMessageCount =
        executor.submit(() -> {
          int count = 0;
          for (int i = 0; i < messageCount; i++) {
            String id = redis.blpop(Duration.ofMinutes(1), List.of(book + ":queue")).value();
            count += ledger.ids(book).contains(id) ? 0 : 1;
          }
          return count;
        });
    for (int id = 1; id <= messageCount; id++) {
      transaction.begin();
      selectFactory("xa").redis().onCommit().rpush(book + ":queue", Integer.toString(id));
      ledger.transfer(selectFactory("xa"), book, id);
      transaction.commit();
    }

    assertThat(earlyMessageCount.get()).isZero();
  }

  @Test
  @Tag("wildfly")
  @SuppressWarnings("BanJNDI") // A constant name.
  public void atXaWritesWaitForASlowResourceThatEnlistedLater() throws Exception {
    TransactionManager manager = InitialContext.doLookup("java:/TransactionManager");
    RedisConnectionFactory factory = selectFactory("xa");
    BlockingXaResource slowResource = new BlockingXaResource(false);
    Future<Boolean> commit =
        executor.submit(() ->
            ledger.inNewTransaction(() -> {
              factory.redis().onCommit().incr(book + ":n");
              return manager.getTransaction().enlistResource(slowResource);
            }));

    slowResource.reached.get(1, MINUTES);
    String valueDuringCommit = redis.get(book + ":n");
    slowResource.released.complete(null);
    commit.get();

    assertThat(valueDuringCommit).isNull();
    assertThat(redis.get(book + ":n")).isEqualTo("1");
  }

  @Test
  public void theInjectedRedisHasTheSameViews() throws Exception {
    assertThat(catchReason(() -> redis.onCommit().incr(book))).isEqualTo(REFUSED);
    transaction.begin();
    redis.onCommitOrNow().incrby(book, 10);
    redis.immediately().incr(book);
    transaction.rollback();

    assertThat(redis.get(book)).isEqualTo("1");
  }

  private RedisConnectionFactory selectFactory(String level) {
    return factories
        .select(RedisFactory.Literal.of(TransactionLevelFactories.PREFIX + level))
        .get();
  }

  private void assertBothHave(String... ids) throws Exception {
    assertThat(ledger.ids(book)).isEqualTo(List.of(ids));
    assertThat(redis.lrange(book + ":ids", 0, -1)).isEqualTo(List.of(ids));
  }

  private static Reason catchReason(ThrowingCallable call) {
    return catchThrowableOfType(RedisException.class, call).reason();
  }
}
