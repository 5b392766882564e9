package io.keyway.redis.jcache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EntryListenerTest {
  @RegisterExtension static final RedisExtension REDIS = new RedisExtension();

  private static Cache<Object, Object> createCache(String url, Duration ttl) {
    return REDIS
        .openNode(url)
        .createCache(
            "events",
            new MutableConfiguration<>()
                .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(ttl)));
  }

  private static Cache<Object, Object> createCache() {
    return createCache(null, Duration.ETERNAL);
  }

  @Test
  void everyListenerReceivesEachChangeOnceAndInOrder() throws Exception {
    Cache<Object, Object> writer = createCache();
    Cache<Object, Object> other = createCache();
    List<RecordingListener> listeners =
        List.of(
            RecordingListener.register(writer, true),
            RecordingListener.register(writer, false),
            RecordingListener.register(other, true),
            RecordingListener.register(other, false));

    writer.put("{%7B é}", 1);
    writer.put("{%7B é}", 2);
    writer.remove("{%7B é}");
    writer.remove("absent");
    other.put(List.of(7), "last");

    for (RecordingListener listener : listeners.subList(0, 2)) {
      assertChanges(listener);
      assertThat(listener.awaitEvent()).isEqualTo("CREATED [7] null last");
    }
    assertChanges(listeners.getLast());
    List<String> events = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      events.add(listeners.get(2).awaitEvent());
    }
    assertThat(events).doesNotHaveDuplicates().contains("UPDATED {%7B é} 1 2");
  }

  private static void assertChanges(RecordingListener listener) throws InterruptedException {
    assertThat(listener.awaitEvent()).isEqualTo("CREATED {%7B é} null 1");
    assertThat(listener.awaitEvent()).isEqualTo("UPDATED {%7B é} 1 2");
    assertThat(listener.awaitEvent()).isEqualTo("REMOVED {%7B é} 2 2");
  }

  @Test
  void anExpiryIsReportedWithItsValue() throws Exception {
    RecordingListener listener = RecordingListener.register(createCache(), false);

    createCache(null, new Duration(MILLISECONDS, 50)).put("key", "value");

    assertThat(listener.awaitEvent()).isEqualTo("CREATED key null value");
    assertThat(listener.awaitEvent()).isEqualTo("EXPIRED key value value");
  }

  @Test
  void anEntryFromBeforeTheRegistrationExpiresWithAnEvent() throws Exception {
    Cache<Object, Object> cache = createCache(null, Duration.ONE_HOUR);
    cache.put("key", "value");
    String redisKey = "keyway:cache:{jcache/default/events:\"key\"}";
    REDIS.server.call("PEXPIRE", redisKey, "2000");

    assertThat(RecordingListener.register(cache, false).awaitEvent())
        .isEqualTo("EXPIRED key value value");
  }

  @Test
  void nothingIsPublishedWithoutAListenerAndDatabasesAreIsolated() throws Exception {
    RecordingListener listener = RecordingListener.register(createCache(), false);
    long publishCount = REDIS.server.countCommandCalls("publish");

    createCache(REDIS.server.url() + "/1", Duration.ETERNAL).put("key", "other database");
    assertThat(REDIS.server.countCommandCalls("publish")).isEqualTo(publishCount);
    createCache().put("key", "value");

    assertThat(listener.awaitEvent()).isEqualTo("CREATED key null value");
  }

  @Test
  void closingTheCacheEndsItsSubscription() {
    Cache<Object, Object> cache = createCache();
    RecordingListener.register(cache, false);

    cache.close();

    await().until(() -> REDIS.server.call("PUBSUB", "CHANNELS").equals(List.of()));
  }

  @Test
  @Tag("crashes")
  void aListenerReceivesTheChangesOfEveryClusterNode() throws Exception {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start()) {
      var listener =
          RecordingListener.register(createCache(cluster.url(), Duration.ETERNAL), false);
      Cache<Object, Object> writer = createCache(cluster.url(), Duration.ETERNAL);

      IntStream.range(0, 30).forEach(key -> writer.put(key, key));

      List<String> events = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        events.add(listener.awaitEvent());
      }
      assertThat(events).doesNotContainNull().doesNotHaveDuplicates();
    }
  }
}
