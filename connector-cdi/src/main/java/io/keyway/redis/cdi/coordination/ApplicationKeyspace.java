package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Toolkit;

/** One application's keys in one factory. They start with {@code NAMESPACE:APPLICATION:}. */
record ApplicationKeyspace(RedisConnectionFactory factory, String applicationName) {
  ExtensionContext getContext() {
    return ExtensionContext.of(factory);
  }

  String getNamespace() {
    return getContext().namespace() + ":" + applicationName;
  }

  Toolkit getToolkit() {
    return factory.toolkit().namespace(getNamespace());
  }
}
