package io.keyway.redis.it.jpa;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.LoaderReporter;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.JvmInspector;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The second-level cache on one WildFly, set up as the manual says. */
@ArquillianTest
@RunAsClient
class SecondLevelCacheIT {
  private static final String MEMBERS_KEY = "keyway:region-members:{items/items}";

  @Test
  void entitiesAreCachedInRedisAndUndeployEndsTheMembership() throws Exception {
    WebArchive war = ItemArchive.buildWithKeyway(ItemArchive.DATA_SOURCE);
    try (Application items = Application.deploy(ItemArchive.addSnapshotDatabase(war))) {
      items.get("insert/1/0");
      long revision = 0;
      for (String operation : List.of("update", "hql", "sql")) {
        awaitHits(items);
        items.get(operation + "/1/" + ++revision);
        assertRevision(items, revision);
      }
      assertThat(items.get("rollback/1/-1")).as("reads its own write").isEqualTo("-1");
      assertRevision(items, revision);
      awaitHits(items);
      assertThat(items.get("late-session/1/7")).as("the older snapshot").isEqualTo("" + revision);
      assertRevision(items, 7);
      awaitHits(items);
      assertThat((List<?>) redis().call("KEYS", "keyway:region:{items/*Item}:entry:1")).hasSize(1);
      assertThat(redis().call("HLEN", MEMBERS_KEY)).isEqualTo(2L);
    }
    assertThat(redis().call("HKEYS", MEMBERS_KEY)).isEqualTo(List.of("epoch"));
  }

  @Test
  @Tag("crashes")
  void theApplicationStartsWithoutRedisAndItsClassLoaderIsCollected() throws Exception {
    // A bundled JDBC driver would keep the class loader itself.
    WebArchive war = ItemArchive.buildWithKeyway("java:comp/DefaultDataSource");
    try (RedisServer lateRedis = RedisServer.start();
        Application inspector = JvmInspector.deploy()) {
      lateRedis.stop();
      ServerEnvironment.redeployAdapter(lateRedis.url());
      try (Application items = Application.deploy(war.addClass(LoaderReporter.class))) {
        inspector.get("watch-application?name=" + LoaderReporter.PROPERTY);
        items.get("insert/1/0");
        items.get("update/1/1");
        assertRevision(items, 1);
        lateRedis.restart();
        awaitHits(items);
        assertThat(inspector.get("retained")).isEqualTo("1");
      }
      JvmInspector.awaitCollection(inspector);
    } finally {
      ServerEnvironment.redeployAdapter(redis().url());
    }
  }

  private static void assertRevision(Application items, long expected) throws Exception {
    assertThat(items.get("find/1/0")).isEqualTo("" + expected);
    assertThat(items.get("query/1/0")).isEqualTo("" + expected);
  }

  private static void awaitHits(Application items) {
    Map.of("find/1/0", "entity-hits/0/0", "query/1/0", "query-hits/0/0")
        .forEach((read, counter) ->
            await()
                .atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> {
                  String hitCount = items.get(counter);
                  items.get(read);
                  return !items.get(counter).equals(hitCount);
                }));
  }
}
