package io.keyway.redis.standalone;

import io.keyway.redis.CredentialsSupplier;
import io.keyway.redis.RedisClient;
import io.keyway.redis.config.Settings;
import io.keyway.redis.spi.RedisClientProvider;
import java.util.Map;

/** The service that {@link RedisClient#create} finds. */
public final class StandaloneProvider implements RedisClientProvider {
  @Override
  public RedisClient create(Map<?, ?> settings) {
    return new StandaloneClient(Settings.of(settings));
  }

  @Override
  public RedisClient create(Map<?, ?> settings, CredentialsSupplier credentials) {
    return new StandaloneClient(Settings.of(settings).withSupplier(credentials));
  }
}
