package io.keyway.redis.jca.outbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.FakeContainer;
import io.keyway.redis.jca.RedisResourceAdapter;
import io.keyway.redis.serialization.SerializationCodec;
import io.keyway.redis.spi.ApplicationLifecycle;
import jakarta.resource.ResourceException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ApplicationTrackerTest {
  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FakeContainer container = new FakeContainer();

  @AutoClose("stop")
  private final RedisResourceAdapter adapter = container.start(new RedisResourceAdapter());

  @Test
  void closingALifecycleClosesOnlyItsHandlesAndRejectsNewSubscriptions() throws Exception {
    RedisConnectionFactory factory = createFactory(adapter, "");
    ClassLoader application = new ClassLoader() {};
    var lifecycle = ApplicationLifecycle.open(application);
    RedisConnection leaked = callWithLoader(application, factory::getConnection);

    try (RedisConnection other = factory.getConnection()) {
      assertThat(leaked.incr("n")).isOne();
      lifecycle.close();

      assertThatThrownBy(() -> leaked.incr("n")).isInstanceOf(RedisException.class);
      assertThat(other.incr("n")).isEqualTo(2);
    }
    assertThatThrownBy(() -> callWithLoader(application, () -> factory.subscribe("news", _ -> {})))
        .hasMessageContaining("application or factory has stopped");
  }

  @Test
  void aFactoryWithoutANameResolvesToTheOnlyOneWithItsSettings() throws Exception {
    var codec = SerializationCodec.of(RedisConnectionFactory.class);
    RedisResourceAdapter previous = container.start(new RedisResourceAdapter());
    byte[] stored = codec.encode(createFactory(previous, "/3"));
    previous.stop();
    RedisConnectionFactory unrelated = createFactory(adapter, "/4");

    RedisConnectionFactory restored = codec.decode(stored);
    assertThatThrownBy(restored::redis).hasMessageContaining("exactly one");
    RedisConnectionFactory successor = createFactory(adapter, "/3");
    restored.redis().set("key", "value");

    assertThat(successor.redis().get("key")).isEqualTo("value");
    assertThat(unrelated.redis().get("key")).isNull();
    RedisConnectionFactory duplicate = createFactory(adapter, "/3");
    assertThatThrownBy(codec.decode(stored)::redis).hasMessageContaining("exactly one");
    assertThat(duplicate.redis().get("key")).isEqualTo(successor.redis().get("key"));
  }

  private RedisConnectionFactory createFactory(RedisResourceAdapter owner, String database)
      throws ResourceException {
    var managed = new RedisManagedConnectionFactory();
    managed.setUrl(server.url() + database);
    managed.setResourceAdapter(owner);
    return (RedisConnectionFactory)
        managed.createConnectionFactory(FakeContainer.newSingleConnectionPool());
  }

  private static <T> T callWithLoader(ClassLoader loader, Supplier<T> action) {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return action.get();
    } finally {
      thread.setContextClassLoader(previous);
    }
  }
}
