package io.keyway.redis.extension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.client.DirectConnection;
import io.keyway.redis.config.Settings;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ResourceScope;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.HeldLock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExtensionContextTest {
  private final RedisServer server = RedisServer.start();
  private final RedisClient factory = RedisClient.create(server.url());
  private final Settings settings = Settings.fromUrl(server.url());
  private final ClientRegistry registry = new ClientRegistry();
  private final List<Client> borrowedClients = new CopyOnWriteArrayList<>();

  /** Its pool retains no client between borrows. */
  private final FactoryScope pooledScope =
      FactoryScope.createRoot(factory, this::borrowConnection, settings, registry);

  private DirectConnection borrowConnection() {
    DirectConnection connection = DirectConnection.open(registry, settings);
    borrowedClients.add(connection.client());
    return connection;
  }

  @AfterEach
  void closeAll() {
    registry.closeAndWait(Duration.ofMinutes(1));
    factory.closeAndWait();
    server.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cacheMissAndHitEachBorrowOnce(boolean near) {
    CacheOptions options = CacheOptions.ttl(Duration.ofHours(1));
    Cache<String> cache =
        pooledScope.toolkit().cache("names", Codec.STRING, near ? options.near() : options);

    cache.get("a", _ -> "cached");
    assertThat(borrowedClients).hasSize(1);

    assertThat(cache.get("a", _ -> "reloaded")).isEqualTo("cached");
    assertThat(borrowedClients).hasSize(2);
  }

  @Test
  void callerRemainsUsableAfterItsIdleClientCloses() {
    server.call("SET", "key", "value");
    CallerContext caller = pooledScope.resolveCaller();
    await().atMost(Duration.ofMinutes(1)).until(borrowedClients.getFirst()::isClosed);

    assertThat(
            caller.readThroughNearCache(Command.named("GET").key("key").returning(Reply::asString)))
        .isEqualTo("value");
    try (RedisConnection connection = caller.openConnection()) {
      assertThat(connection.get("key")).isEqualTo("value");
    }
  }

  @Test
  void nearCacheReadRejectsWriteCommand() {
    CallerContext caller = pooledScope.resolveCaller();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> caller.readThroughNearCache(Command.of("DEL", "key")));
  }

  @Test
  void closingScopeStopsOnlyLocksOfItsFactoryView() {
    ResourceScope scope = ExtensionContext.of(factory).openScope();
    try (HeldLock scopedLock = scope.factory().toolkit().lock("scoped").acquire(Duration.ZERO);
        HeldLock rootLock = factory.toolkit().lock("root").acquire(Duration.ZERO)) {
      scope.close();

      assertThat(scopedLock.isHeld()).isFalse();
      assertThat(rootLock.isHeld()).isTrue();
    }
  }

  @Test
  void closingFactoryNotifiesNestedScopesAndRejectsNewResources() {
    ResourceScope scope = ExtensionContext.of(factory).openScope().openScope();
    AtomicInteger notificationCount = new AtomicInteger();
    ExtensionContext.Resource resource = notificationCount::incrementAndGet;
    scope.register(resource);

    factory.close();
    assertThat(notificationCount).hasValue(1);

    assertThat(catchThrowableOfType(RedisException.class, () -> scope.register(resource)).reason())
        .isEqualTo(Reason.CLOSED);
    assertThat(notificationCount).hasValue(2);
  }
}
