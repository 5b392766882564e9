package io.keyway.redis.it.transactions;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Subscription;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.app.Factories;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The injected toolkit beside the server's transactions, logins and threads. Runs inside it. */
@ArquillianTest
@Tag("portable")
public class ToolkitIT {
  @Inject Toolkit toolkit;
  @Inject @Any Instance<Toolkit> toolkits;
  @Inject RedisConnectionFactory factory;
  @Inject Redis redis;
  @Inject UserTransaction transaction;

  private final String name = UUID.randomUUID().toString();
  private final String lockKey = "keyway:lock:{" + name + "}";

  @Deployment
  public static WebArchive deployment() {
    return Archives.testWar("toolkit", TransactionLevelFactories.class);
  }

  @Test
  public void anInjectedToolkitIsTheFactorysAndCanBePassivated() throws Exception {
    try (HeldLock held = toolkit.lock(name).acquire(ofSeconds(5))) {
      assertThat(redis.get(lockKey)).contains(" " + held.fencingToken() + " ");
      assertThat(factory.toolkit().lock(name).tryAcquire()).isEmpty();
    }
    assertThat(toolkit).isInstanceOf(Serializable.class);
    try (var out = new ObjectOutputStream(new ByteArrayOutputStream())) {
      out.writeObject(toolkit);
    }
  }

  /** The other servers still allocate connections to a transaction that must roll back. */
  @Test
  @Tag("wildfly")
  public void atEachLevelItRunsAtOnceAndOutlastsARollback() throws Exception {
    for (String level : List.of("none", "local", "xa")) {
      Toolkit atLevel = selectToolkit(TransactionLevelFactories.PREFIX + level).namespace(level);
      RateLimiter limiter = atLevel.slidingWindow(name, 1, ofHours(1));
      OnceGuard guard = atLevel.onceGuard(name, ofHours(1));

      transaction.begin();
      try {
        HeldLock held = atLevel.lock(name).acquire(ofSeconds(5));
        OnceGuard.Claim releasedClaim = guard.claim("given up");
        assertThat(guard.claim("kept").isFirst()).isTrue();
        assertThat(limiter.tryAcquire("ann").allowed()).isTrue();
        assertThat(redis.exists(level + ":window:{" + name + ":ann}")).isTrue();

        transaction.setRollbackOnly();
        assertThat(held.release()).isTrue();
        assertThat(releasedClaim.release()).isTrue();
        assertThat(limiter.tryAcquire("bob").allowed()).isTrue();
      } finally {
        transaction.rollback();
      }

      assertThat(limiter.tryAcquire("ann").allowed()).isFalse();
      assertThat(guard.claim("kept").isFirst()).isFalse();
      assertThat(guard.claim("given up").isFirst()).isTrue();
      assertThat(atLevel.lock(name).tryAcquire().orElseThrow().release()).isTrue();
    }
  }

  @Test
  public void renewalsAndWakeUpsGoOnWhileTheApplicationBlocksAllItsCallbacks() {
    CompletableFuture<Void> unblock = new CompletableFuture<>();
    AtomicInteger blocked = new AtomicInteger();
    var subscriptions = new ArrayList<Subscription>();
    try {
      for (int i = 0; i < 9; i++) {
        subscriptions.add(
            factory.subscribe(
                name,
                message -> {
                  blocked.incrementAndGet();
                  unblock.join();
                }));
      }
      redis.execute("PUBLISH", name, "");
      await().until(() -> blocked.get() >= 8);

      HeldLock renewed = toolkit.lock(name + "-short", ofSeconds(2)).acquire(ofSeconds(5));
      long firstExpiryMillis = readExpiryMillis(name + "-short");
      // Only a renewal that ran after the first expiry time can move the expiry this far.
      await().until(() -> readExpiryMillis(name + "-short") > firstExpiryMillis + 2_000);
      assertThat(renewed.release()).isTrue();

      HeldLock held = toolkit.lock(name, ofHours(1)).acquire(ofSeconds(5));
      var lock = toolkit.lock(name);
      var waiter =
          CompletableFuture.supplyAsync(
              () -> lock.acquire(ofSeconds(30)).release(), task -> new Thread(task).start());
      await().until(() -> redis.get(lockKey).endsWith(" wanted"));
      held.close();
      assertThat(waiter.join()).isTrue();
      assertThat(blocked).hasValue(8);
    } finally {
      unblock.complete(null);
      subscriptions.forEach(Subscription::close);
    }
  }

  @Test
  public void itUsesTheLoginThatTheContainerChooses() {
    String user = Factories.CONTAINER_USER;
    String password = ">" + Factories.CONTAINER_PASSWORD;
    redis.execute("ACL", "SETUSER", user, "reset", "on", password, "~mine:*", "+@all").orThrow();
    try {
      Toolkit restricted = selectToolkit(Factories.CONTAINER_LOGIN);

      assertThat(restricted.namespace("mine").lock(name).acquire(ofSeconds(5)).release()).isTrue();
      assertThat(catchThrowable(restricted.lock(name)::tryAcquire)).hasMessageContaining("NOPERM");
    } finally {
      redis.execute("ACL", "DELUSER", user);
    }
  }

  /** Returns the expiry time in the header of the lock's value. */
  private long readExpiryMillis(String lockName) {
    String value = redis.get("keyway:lock:{" + lockName + "}");
    return Long.parseLong(value.substring(1, value.indexOf(' ')));
  }

  private Toolkit selectToolkit(String jndiName) {
    return toolkits.select(RedisFactory.Literal.of(jndiName)).get();
  }
}
