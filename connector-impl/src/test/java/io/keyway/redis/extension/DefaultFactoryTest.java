package io.keyway.redis.extension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.DefaultFactory;
import io.keyway.redis.spi.ResourceScope;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DefaultFactoryTest {
  private static final AtomicInteger LOOKUP_COUNT = new AtomicInteger();

  @AutoClose private static final RedisServer SERVER = RedisServer.start();

  @AutoClose
  private static final RedisClient BOUND_FACTORY =
      RedisClient.create(SERVER.url() + "?namespace=container");

  /** Has no binding until the third lookup. */
  public static final class LateBinding implements InitialContextFactory {
    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
      return new InitialContext(true) {
        @Override
        public Object lookup(String name) throws NameNotFoundException {
          if (LOOKUP_COUNT.incrementAndGet() < 3) {
            throw new NameNotFoundException(name);
          }
          return BOUND_FACTORY;
        }
      };
    }
  }

  /** Fails every lookup. */
  public static final class FailingLookup implements InitialContextFactory {
    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
      throw new NamingException("simulated");
    }
  }

  private static ResourceScope openScope(Map<String, String> settings) {
    return DefaultFactory.openScope(
        ApplicationSettings.of(DefaultFactoryTest.class.getClassLoader()).withOverrides(settings));
  }

  @AfterEach
  void removeNamingProvider() {
    System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
  }

  /** The same system property gives the container's default factory its URL. */
  @Test
  void aContainersFactoryIsAwaitedAlthoughRedisUrlIsSet() {
    System.setProperty(Context.INITIAL_CONTEXT_FACTORY, LateBinding.class.getName());

    try (ResourceScope scope = openScope(Map.of("redis.url", SERVER.url()))) {
      assertThat(scope.namespace()).isEqualTo("container");
    }
  }

  @Test
  void inAContainerAFailedLookupDoesNotFallBackToAStandaloneClient() {
    System.setProperty(Context.INITIAL_CONTEXT_FACTORY, FailingLookup.class.getName());

    assertThatThrownBy(() -> openScope(Map.of("redis.url", SERVER.url())))
        .isInstanceOf(RedisException.class)
        .hasMessageContainingAll("eis/redis", "redis.rar");
  }

  @Test
  void withoutAContainerRedisUrlIsRequired() {
    try (ResourceScope scope = openScope(Map.of("redis.url", SERVER.url() + "?namespace=own"))) {
      assertThat(scope.namespace()).isEqualTo("own");
    }
    assertThatThrownBy(() -> openScope(Map.of("redis.url", "")))
        .isInstanceOf(RedisException.class)
        .hasMessageContainingAll("eis/redis", "redis.url");
  }
}
