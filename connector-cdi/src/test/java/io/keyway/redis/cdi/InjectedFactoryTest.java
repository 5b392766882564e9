package io.keyway.redis.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.ExtensionContext;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class InjectedFactoryTest {
  /** The factory's own Redis reports the missing URL through an asynchronous call's future. */
  @Test
  void tracedFactoryWithoutUrlReturnsTheFactorysRedis() {
    Redis redis = (Redis) createProxy((_, _, _) -> "stub", Redis.class);
    InvocationHandler handler =
        (_, method, _) ->
            switch (method.getName()) {
              case "redis" -> redis;
              case "hashCode" -> 0;
              default -> throw new RedisException(Reason.INVALID_SETTINGS, false, "no URL");
            };
    var factory =
        (RedisConnectionFactory)
            createProxy(handler, RedisConnectionFactory.class, ExtensionContext.Provider.class);

    var extension = new RedisExtension();
    extension.openLifecycle(null);
    var scopes = new ApplicationScopes();
    scopes.initLifecycle(extension);

    var injected =
        new InjectedFactory("eis/redis", new InjectedFactory.Binding(factory, scopes, true));

    assertThat(injected.redis()).isSameAs(redis);
  }

  private static Object createProxy(InvocationHandler handler, Class<?>... interfaces) {
    return Proxy.newProxyInstance(Redis.class.getClassLoader(), interfaces, handler);
  }
}
