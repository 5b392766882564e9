package io.keyway.redis.it.transactions;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.cdi.RedisCache;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.it.app.Passivation;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.TypedCache;
import io.keyway.redis.toolkit.WriteBehindCache;
import jakarta.annotation.Resource;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Fills and evictions under the server's transaction manager, at each level. Runs inside it. */
@ArquillianTest
@Tag("portable")
public class CacheIT {
  private static final CacheOptions LONG_LOAD_TIMEOUT =
      CacheOptions.ttl(Duration.ofHours(1)).loadTimeout(Duration.ofMinutes(1));

  @Inject Ledger ledger;
  @Inject Redis redis;
  @Inject @Any Instance<RedisConnectionFactory> factories;
  @Inject UserTransaction transaction;

  @Inject
  @RedisCache("products")
  TypedCache<Long, List<Product>> products;

  @Inject
  @RedisCache("titles")
  Cache<String> titles;

  @Inject
  @RedisCache("titles")
  TypedCache<String, String> typedTitles;

  @Resource(lookup = "java:comp/TransactionSynchronizationRegistry")
  TransactionSynchronizationRegistry registry;

  private RedisConnectionFactory factory;
  private String name;
  private Cache<String> cache;

  public record Product(String name, int grams) {}

  private interface Scenario {
    void run() throws Exception;
  }

  @Deployment
  public static WebArchive deployment() {
    WebArchive war =
        Archives.testWar("cache", Ledger.class, TransactionLevelFactories.class, Passivation.class)
            .addAsWebInfResource("ledger-ds.xml");
    // GlassFish 8.0.0-M12 cannot start its MicroProfile Config, and rejects an archive with this
    // file.
    return System.getProperty("keyway.server.home").endsWith("glassfish8")
        ? war
        : war.addAsResource(
            new StringAsset("keyway.cache.titles.ttl=2h\nkeyway.cache.titles.jitter=0"),
            "META-INF/microprofile-config.properties");
  }

  @AfterEach
  public void rollBackOpenTransaction() throws Exception {
    transaction.setTransactionTimeout(0);
    if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
      transaction.rollback();
    }
  }

  /** Not parameterized, since Arquillian would run each level once for each level. */
  private void runAtEachLevel(Scenario scenario) throws Exception {
    for (String level : List.of("none", "local", "xa")) {
      factory =
          factories.select(RedisFactory.Literal.of(TransactionLevelFactories.PREFIX + level)).get();
      name = level + "-" + UUID.randomUUID();
      cache = factory.toolkit().cache(name, Codec.STRING, LONG_LOAD_TIMEOUT);
      scenario.run();
      assertThat(cache.counts().failures() + cache.counts().failedEvictions()).as(level).isZero();
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  public void anInjectedCacheHasItsTypesCodecSurvivesPassivationAndHasAnMBean() throws Exception {
    List<Product> tea = List.of(new Product("緑茶", 100));
    products.put(17L, tea);
    titles.put("a", "plain text");

    assertThat(Passivation.passivateAndActivate(products, TypedCache.class).getIfPresent(17L))
        .isEqualTo(tea);
    assertThat(Passivation.passivateAndActivate(titles, Cache.class).getIfPresent("a"))
        .isEqualTo("plain text");
    assertThat(typedTitles.getIfPresent("a")).isEqualTo("plain text");
    assertThat(redis.hget("keyway:cache:{products:17}", "value")).startsWith("[{\"grams\":100,");

    MBeanServer mbeans = ManagementFactory.getPlatformMBeanServer();
    ObjectName mbean = new ObjectName("io.keyway.redis:type=Cache,name=products");
    assertThat(mbeans.getAttribute(mbean, "Hits")).isEqualTo(1L);
    // As from a JMX client's thread, which belongs to no application.
    var clear = new FutureTask<>(() -> mbeans.invoke(mbean, "clear", null, null));
    Thread thread = Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(clear);
    thread.setContextClassLoader(null);
    thread.start();
    clear.get(1, MINUTES);
    assertThat(products.getIfPresent(17L)).isNull();
  }

  /** Those test servers have no MicroProfile Config. */
  @Test
  @Tag("not-liberty")
  @Tag("not-glassfish")
  public void anInjectedCacheTakesItsOptionsFromTheApplicationsSettings() {
    titles.put("b", "title");

    assertThat(redis.execute("TTL", "keyway:cache:{titles:b}").asLong()).isBetween(7000L, 7200L);
  }

  @Test
  public void putsAndTheirWritesBehindWaitForTheCommit() throws Exception {
    runAtEachLevel(() -> {
      Map<String, String> database = new ConcurrentHashMap<>();
      try (WriteBehindCache<String, String> behind = cache.writeBehind(database::putAll)) {
        transaction.begin();
        behind.put("a", "rolled back");
        transaction.rollback();
        transaction.begin();
        behind.put("b", "committed");
        cache.put("c", "only cached");
        assertThat(readStoredValue("c")).isNull();
        assertThat(behind.countPendingWrites()).isZero();

        transaction.commit();

        assertThat(readStoredValue("c")).isEqualTo("only cached");
        await().pollInterval(Duration.ofMillis(5)).until(() -> !database.isEmpty());
        assertThat(database).isEqualTo(Map.of("b", "committed"));
      }
    });
  }

  @Test
  public void aFillWaitsForTheCommit() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      assertThat(cache.get("a", key -> "mine")).isEqualTo("mine");
      assertThat(cache.get("a", key -> "again")).isEqualTo("mine");
      assertThat(readStoredValue("a")).isNull();

      transaction.commit();

      assertThat(readStoredValue("a")).isEqualTo("mine");
    });
  }

  @Test
  public void aReaderDoesNotWaitForAnotherCallersTransaction() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      cache.get("a", key -> "uncommitted");

      FutureTask<String> reader = startWaitingThread(() -> cache.get("a", key -> "theirs"));

      assertThat(reader.get(30, SECONDS)).isEqualTo("theirs");
      transaction.commit();
      assertThat(readStoredValue("a")).isEqualTo("theirs");
    });
  }

  @Test
  @Tag("not-liberty")
  public void aTransactionThatBeganBeforeAnEvictionStoresNothing() throws Exception {
    runAtEachLevel(() -> assertOldTransactionStoresNothing(() -> {}));
  }

  @Test
  public void aTransactionThatUsedACacheBeforeAnEvictionStoresNothing() throws Exception {
    runAtEachLevel(() -> assertOldTransactionStoresNothing(() -> cache.get("other", key -> "x")));
  }

  private void assertOldTransactionStoresNothing(Runnable firstStep) throws Exception {
    transaction.begin();
    firstStep.run();
    ledger.inNewTransaction(() -> {
      factory.redis().immediately().blpop(Duration.ofMillis(25), List.of(name)); // A slow update.
      cache.evict("a");
      return null;
    });

    assertThat(cache.get("a", key -> "from the old snapshot")).isEqualTo("from the old snapshot");
    transaction.commit();

    assertThat(readStoredValue("a")).isNull();
    await()
        .pollInSameThread()
        .until(() ->
            ledger
                .inNewTransaction(() -> cache.get("a", key -> "new"))
                .equals(readStoredValue("a")));
  }

  @Test
  public void aRollbackPublishesNothingAndReleasesWaiters() throws Exception {
    runAtEachLevel(() -> {
      cache.get("kept", key -> "old");
      transaction.begin();
      cache.get("a", key -> "uncommitted");
      cache.evict("kept");
      FutureTask<String> waiter = startWaitingThread(() -> cache.get("a", key -> "theirs"));

      transaction.rollback();

      assertThat(waiter.get()).isEqualTo("theirs");
      assertThat(readStoredValue("kept")).isEqualTo("old");
    });
  }

  @Test
  @Tag("wildfly")
  public void aTimeoutOnAnotherThreadPublishesNothingAndReleasesWaiters() throws Exception {
    transaction.setTransactionTimeout(1);
    runAtEachLevel(() -> {
      transaction.begin();
      cache.get("a", key -> "uncommitted");
      await().pollInSameThread().until(() -> transaction.getStatus() == Status.STATUS_ROLLEDBACK);

      assertThat(startWaitingThread(() -> cache.get("a", key -> "theirs")).get())
          .isEqualTo("theirs");
      assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
      assertThat(readStoredValue("a")).isEqualTo("theirs");
    });
  }

  @Test
  public void anEvictionWaitsForTheCommitWhileItsTransactionBypassesTheKey() throws Exception {
    runAtEachLevel(() -> {
      cache.get("a", key -> "old");
      transaction.begin();
      cache.evict("a");

      assertThat(cache.get("a", key -> "new")).isEqualTo("new");
      assertThat(cache.get("a", key -> "newer")).isEqualTo("newer");
      assertThat(ledger.inNewTransaction(() -> cache.get("a", key -> null))).isEqualTo("old");
      transaction.commit();

      assertThat(readStoredValue("a")).isNull();
    });
  }

  @Test
  public void aFillIsDroppedIfThisTransactionOrAnotherEvictsItsKey() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      cache.get("own", key -> "before the change");
      cache.get("other", key -> "before the change");
      cache.evict("own");
      ledger.inNewTransaction(() -> {
        cache.evict("other");
        return null;
      });
      transaction.commit();

      assertThat(cache.get("own", key -> "after")).isEqualTo("after");
      assertThat(cache.get("other", key -> "after")).isEqualTo("after");
    });
  }

  @Test
  public void anEvictionDuringTheFlushCounts() throws Exception {
    runAtEachLevel(() -> {
      cache.get("a", key -> "old");
      transaction.begin();
      registry.registerInterposedSynchronization(
          new Synchronization() {
            @Override
            public void beforeCompletion() {
              cache.evict("a");
            }

            @Override
            public void afterCompletion(int status) {}
          });
      transaction.commit();

      assertThat(readStoredValue("a")).isNull();
    });
  }

  @Test
  public void aRollbackOnlyTransactionBypassesTheCacheAndReleasesItsLoadPermit() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      assertThatThrownBy(() ->
              cache.get(
                  "a",
                  key -> {
                    registry.setRollbackOnly();
                    throw new IllegalStateException("no such table");
                  }))
          .hasMessage("no such table");
      assertThat(cache.get("a", key -> "doomed")).isEqualTo("doomed");
      cache.evict("a");
      transaction.rollback();

      assertThat(factory.redis().execute("EXISTS", toRedisKey("a")).asLong()).isZero();
    });
  }

  @Test
  public void anInnerTransactionDoesNotWaitForTheOuterOne() throws Exception {
    runAtEachLevel(() -> {
      transaction.begin();
      cache.get("a", key -> "outer");

      assertThat(ledger.inNewTransaction(() -> cache.get("a", key -> "inner"))).isEqualTo("inner");

      transaction.commit();
    });
  }

  @Test
  public void theNearCacheShowsACommitAtOnce() throws Exception {
    runAtEachLevel(() -> {
      NearCache near = factory.toolkit().nearCache();
      near.set(name, "old");
      long hits = near.counts().hits();
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(5))
          .until(() -> near.get(name) != null && near.counts().hits() > hits);
      transaction.begin();
      factory.redis().onCommit().set(name, "new");
      assertThat(near.get(name)).isEqualTo("old");
      transaction.commit();

      assertThat(near.get(name)).isEqualTo("new");
    });
  }

  private String toRedisKey(String key) {
    return "keyway:cache:{" + name + ":" + key + "}";
  }

  private String readStoredValue(String key) {
    return factory.redis().hget(toRedisKey(key), "value");
  }

  /** Returns once another thread, which has no transaction, is waiting for a load. */
  private static FutureTask<String> startWaitingThread(Callable<String> call) {
    FutureTask<String> task = new FutureTask<>(call);
    Thread thread = new Thread(task);
    thread.start();
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(() ->
            task.isDone() || List.of(thread.getStackTrace()).toString().contains("awaitFill"));
    return task;
  }
}
