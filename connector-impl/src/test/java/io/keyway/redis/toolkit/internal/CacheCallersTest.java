package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.LONG_LIVED;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Settings;
import io.keyway.redis.extension.FactoryScope;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.Caching.SlowLoad;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Cache-aside behind a pool like a container's, which chooses the login and responds to interrupts.
 */
class CacheCallersTest {
  private final RedisServer server = RedisServer.start();
  private final RedisClient factory = RedisClient.create(server.url());
  private final Settings settings = Settings.fromUrl(server.url());
  private final ClientRegistry clients = new ClientRegistry();

  private final AtomicInteger borrowCount = new AtomicInteger();
  private volatile Settings login = settings;

  private final Cache<String> cache =
      FactoryScope.createRoot(factory, this::borrow, settings, clients)
          .toolkit()
          .cache("names", Codec.STRING, LONG_LIVED);

  private ClientConnection borrow() {
    borrowCount.incrementAndGet();
    if (Thread.currentThread().isInterrupted()) {
      throw new RedisException(Reason.INTERRUPTED, false, "the server's pool gave no connection");
    }
    return new ClientConnection(clients.acquire(login));
  }

  @AfterEach
  void stop() {
    clients.closeAndWait(Duration.ofMinutes(1));
    factory.closeAndWait();
    server.close();
  }

  @Test
  void aLoginThatRedisRefusesIsNotGivenAnothersLoad() {
    server.call("ACL", "SETUSER", "guest", "on", ">pw", "~guest:*", "+@all");
    SlowLoad privileged = SlowLoad.start(cache, "a");
    login = settings.withLogin("guest", "pw");
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    var guest =
        ConcurrentCallers.runInBackground(() -> {
          thread.complete(Thread.currentThread());
          return cache.get("a", key -> "the guest's own");
        });
    waitUntilAsserted(() -> assertThat(cache.counts().failures()).isOne());
    waitUntilAsserted(
        () -> assertThat(thread.join().getState()).isNotEqualTo(Thread.State.RUNNABLE));

    login = settings;
    privileged.finish("private");

    assertThat(guest.join()).isEqualTo("the guest's own");
  }

  @Test
  void aHitIsOneBorrowAndOnePlainRead() {
    cache.put("a", "Ada");
    cache.put("none", null);
    server.call("CONFIG", "RESETSTAT");
    borrowCount.set(0);

    assertThat(cache.get("a", Caching.NO_LOAD)).isEqualTo("Ada");
    assertThat(cache.get("none", Caching.NO_LOAD)).isNull();

    assertThat(borrowCount).hasValue(2);
    assertThat(server.info("commandstats").keySet())
        .filteredOn(name -> !name.contains("config"))
        .containsExactly("cmdstat_hmget");
    assertThat(server.countCommandCalls("hmget")).isEqualTo(2);
  }

  @Test
  void aCacheHasAnMBeanWhileAScopeUsesIt() throws Exception {
    MBeanServer mbeans = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("io.keyway.redis:type=Cache,name=monitored");
    try (Toolkit.Scope scope = factory.toolkit().openScope()) {
      Cache<String> monitored = scope.cache("monitored", Codec.STRING, LONG_LIVED);
      monitored.get("a", key -> "Ada");
      scope.cache("monitored", Codec.STRING, LONG_LIVED).get("a", Caching.NO_LOAD);

      for (String attribute : List.of("Hits", "Misses", "Loads")) {
        assertThat(mbeans.getAttribute(name, attribute)).isEqualTo(1L);
      }
      assertThat(ExtensionContext.of(factory).getCacheCounts())
          .isEqualTo(Map.of("monitored", monitored.counts()));
      mbeans.invoke(name, "clear", null, null);
      assertThat(monitored.getIfPresent("a")).isNull();
    }
    assertThat(mbeans.isRegistered(name)).isFalse();
  }

  @Test
  void anInterruptedThreadStillEvicts() {
    cache.get("a", key -> "old");

    Thread.currentThread().interrupt();
    try {
      cache.evict("a");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(cache.get("a", key -> "new")).isEqualTo("new");
  }
}
