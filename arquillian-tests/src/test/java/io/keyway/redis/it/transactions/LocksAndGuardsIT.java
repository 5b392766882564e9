package io.keyway.redis.it.transactions;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.OnceGuard.Claim;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Locks and guards under the server's transaction manager, with a database. Runs inside it. */
@ArquillianTest
@Tag("portable")
public class LocksAndGuardsIT {
  @Inject BoxOffice boxOffice;
  @Inject Ledger ledger;
  @Inject Redis redis;
  @Inject @Any Instance<RedisConnectionFactory> factories;
  @Inject UserTransaction transaction;

  @Resource(lookup = "java:comp/DefaultManagedExecutorService")
  ManagedExecutorService executor;

  @Resource(lookup = "java:comp/TransactionSynchronizationRegistry")
  TransactionSynchronizationRegistry registry;

  private String name = UUID.randomUUID().toString();
  private RedisConnectionFactory factory;
  private DistributedLock lock;
  private OnceGuard guard;

  private interface Scenario {
    void run() throws Exception;
  }

  @Deployment
  public static WebArchive deployment() {
    return Archives.testWar("locks", BoxOffice.class, Ledger.class, TransactionLevelFactories.class)
        .addAsWebInfResource("ledger-ds.xml");
  }

  @AfterEach
  public void rollBackOpenTransaction() throws Exception {
    transaction.setTransactionTimeout(0);
    if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
      transaction.rollback();
    }
  }

  @Test
  public void noSeatIsSoldTwice() throws Exception {
    ledger.createTable();
    Runnable roundTripBeforeCommit = () -> redis.get(name);
    Callable<Void> buyer =
        () -> {
          boxOffice.sellNextSeat(name, roundTripBeforeCommit);
          return null;
        };

    for (Future<Void> sale : executor.invokeAll(Collections.nCopies(30, buyer))) {
      sale.get();
    }

    assertThat(ledger.ids(name)).hasSize(30).doesNotHaveDuplicates();
  }

  @Test
  public void onlyACommittedPaymentHasAReceipt() throws Exception {
    ledger.createTable();
    Runnable fail =
        () -> {
          throw new IllegalStateException("the payment fails before the commit");
        };

    assertThatThrownBy(() -> boxOffice.submitPayment(name, 1, fail))
        .isInstanceOf(EJBException.class);
    boxOffice.submitPayment(name, 2, () -> {});

    assertThat(boxOffice.submitPayment(name, 1, fail)).isEqualTo("still in progress");
    assertThat(boxOffice.submitPayment(name, 2, fail)).isEqualTo("receipt 2");
    assertThat(ledger.ids(name)).containsExactly("2");
  }

  @Test
  public void aReleasedLockIsHeldUntilCompletionAndOnlyItsTransactionReacquiresIt()
      throws Exception {
    runAtEachLevel(() -> {
      for (Scenario completion : List.<Scenario>of(transaction::commit, transaction::rollback)) {
        transaction.begin();
        HeldLock first = lock.acquire(ofSeconds(5));
        assertThat(first.release()).isTrue();
        assertThat(first.release()).isFalse();
        assertThat(isLockFree()).isFalse();
        assertThat(ledger.<Boolean>inNewTransaction(() -> lock.tryAcquire().isEmpty())).isTrue();
        try (HeldLock second = lock.tryAcquire().orElseThrow()) {
          assertThat(second.isHeld()).isTrue();
          assertThat(second.fencingToken()).isEqualTo(first.fencingToken());
          assertThat(lock.tryAcquire()).isEmpty();
        }
        assertThat(isLockFree()).isFalse();

        completion.run();

        assertThat(isLockFree()).isTrue();
      }
    });
  }

  @Test
  public void anOpenLockOutlivesTheTransaction() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      lock.acquire(ofSeconds(5)).close();
      HeldLock held = lock.acquire(ofSeconds(5));
      transaction.commit();

      assertThat(isLockFree()).isFalse();
      assertThat(held.release()).isTrue();
      assertThat(isLockFree()).isTrue();
    });
  }

  @Test
  public void releaseNowDoesNotWaitForTheTransaction() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      try (HeldLock held = lock.acquire(ofSeconds(5))) {
        assertThat(held.releaseNow()).isTrue();
      }
      HeldLock successor = callOutsideTransaction(() -> lock.tryAcquire().orElseThrow());
      assertThat(lock.tryAcquire()).isEmpty();
      transaction.commit();

      assertThat(successor.release()).isTrue();
    });
  }

  @Test
  public void aLockIsReleasedAfterTheTransactionsRedisWrites() throws Exception {
    runAtEachLevel(() -> {
      List<String> observations = new ArrayList<>();
      Runnable observe =
          () ->
              observations.add(callOutsideTransaction(() -> isLockFree() + " " + redis.get(name)));
      transaction.begin();
      // Another factory writes. Servers notify in either order, so both orders are tested.
      redis.onCommit().set(name, "written");
      registerCompletionAction(observe);
      lock.acquire(ofSeconds(5)).close();
      transaction.commit();
      redis.del(name);
      transaction.begin();
      lock.acquire(ofSeconds(5)).close();
      registerCompletionAction(observe);
      redis.onCommit().set(name, "written");
      transaction.commit();

      assertThat(observations).hasSize(2).doesNotContain("true null");
    });
  }

  @Test
  public void aResultIsInvisibleUntilTheCommit() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      Claim claim = guard.claim("17");
      claim.releaseOnRollback();
      assertThat(claim.complete("receipt")).isTrue();
      assertThat(claim.complete("another")).isFalse();
      assertThat(claim.release()).isFalse();
      Claim repeat = callOutsideTransaction(() -> guard.claim("17"));
      assertThat(repeat.isFirst()).isFalse();
      assertThat(repeat.earlierResult()).isEmpty();

      transaction.commit();

      assertThat(guard.claim("17").earlierResult()).contains("receipt");
    });
  }

  @Test
  public void aRollbackReleasesOnlyTheClaimsThatAskedForIt() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      Claim kept = guard.claim("kept");
      Claim released = guard.claim("released");
      Claim late = guard.claim("late");
      released.releaseOnRollback();
      released.complete("receipt");
      transaction.setRollbackOnly();
      kept.complete("receipt");
      late.releaseOnRollback();
      transaction.rollback();

      assertThat(guard.claim("kept").isFirst()).isFalse();
      assertThat(guard.claim("kept").earlierResult()).isEmpty();
      assertThat(guard.claim("released").isFirst()).isTrue();
      assertThat(guard.claim("late").isFirst()).isTrue();
      assertThat(kept.release()).isTrue();
    });
  }

  @Test
  @Tag("wildfly")
  public void aTimeoutReleasesClosedLocksAndStoresNoResult() throws Exception {
    selectLevel("none");
    transaction.setTransactionTimeout(2);
    transaction.begin();
    Claim claim = guard.claim("17");
    Claim released = guard.claim("18");
    HeldLock open = factory.toolkit().lock(name + "-open").acquire(ofSeconds(5));
    lock.acquire(ofSeconds(5)).close();

    await().atMost(ofSeconds(30)).until(this::isLockFree);

    assertThat(claim.complete("receipt")).isFalse();
    released.releaseOnRollback();
    assertThat(open.release()).isTrue();
    transaction.rollback();
    assertThat(guard.claim("17").earlierResult()).isEmpty();
    assertThat(guard.claim("18").isFirst()).isTrue();
    assertThat(factory.toolkit().lock(name + "-open").acquire(ofSeconds(5)).release()).isTrue();
  }

  @Test
  public void aDelayedMessageIsRefusedBeforeTheCommitUnderAnAllKeysPolicy() throws Exception {
    selectLevel("none");
    var schedule = DelayedMessages.to(name).schedule("a", ofHours(1), Map.of("f", "v"));
    redis.execute("CONFIG", "SET", "maxmemory-policy", "allkeys-lru").orThrow();
    try {
      await()
          .untilAsserted(() ->
              assertThatThrownBy(() -> factory.redis().execute(schedule))
                  .hasMessageContaining("allkeys-lru"));
      transaction.begin();

      assertThatThrownBy(() -> factory.redis().onCommit().execute(schedule))
          .hasMessageContaining("allkeys-lru");
    } finally {
      redis.execute("CONFIG", "SET", "maxmemory-policy", "noeviction").orThrow();
    }
  }

  private void runAtEachLevel(Scenario scenario) throws Exception {
    for (String level : List.of("none", "local", "xa")) {
      selectLevel(level);
      scenario.run();
    }
  }

  private void selectLevel(String level) {
    factory =
        factories.select(RedisFactory.Literal.of(TransactionLevelFactories.PREFIX + level)).get();
    name = level + "-" + UUID.randomUUID();
    lock = factory.toolkit().lock(name, ofHours(1));
    guard = factory.toolkit().onceGuard(name, ofHours(1));
  }

  private boolean isLockFree() {
    return callOutsideTransaction(() -> lock.tryAcquire().map(HeldLock::release).orElse(false));
  }

  private static <T> T callOutsideTransaction(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start()).join();
  }

  private void registerCompletionAction(Runnable action) {
    registry.registerInterposedSynchronization(
        new Synchronization() {
          @Override
          public void beforeCompletion() {}

          @Override
          public void afterCompletion(int status) {
            action.run();
          }
        });
  }
}
